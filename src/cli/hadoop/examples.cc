// The command lines of Hadoop's examples jar.

#include <algorithm>
#include <array>

#include "base/log.h"
#include "base/strings.h"
#include "cli/hadoop/job_command.h"
#include "jobs/jobs.h"
#include "jobs/streaming/streaming.h"
#include "mr/command_line.h"
#include "mr/formats.h"

namespace tusk::cli {
namespace {

mr::Arguments JobOf(const Config& config, Arguments inputs, Text output) {
  for (const Text name : {streaming::property::kComparator, mr::property::kInputFormat}) {
    if (config.Has(name))
      throw Error(ErrorCode::kUsage, Concat("tusk's examples cannot honour ", name));
  }
  return HadoopJob(config, "mapreduce", inputs, output);
}

// For a program whose arguments are its inputs and then its output.
template <void (*kJob)(const mr::Arguments&)>
void RunOnPaths(const Config& config, Arguments words) {
  kJob(JobOf(config, words.first(words.size() - 1), words.back()));
}

void RunGrep(const Config& config, Arguments words) {
  const int64_t group = words.size() == 4 ? ParseInt(words[3]).value_or(-1) : 0;
  if (group < 0 || group > INT32_MAX)
    throw Error(ErrorCode::kUsage, "the group must be a number from 0 up");
  const mr::Arguments job = JobOf(config, SplitPaths(words[0]), words[1]);
  // It has two jobs, and only the second would find that the output exists.
  mr::NewOutputFormat(job.config, job.output)->Check(job.inputs);
  jobs::Grep(job, words[2], static_cast<uint32_t>(group));
}

void RunTeraGen(const Config& config, Arguments words) {
  Text count = words[0];
  const size_t unit = count.empty() ? Text::npos : Text("kmbt").find(count.back());
  if (unit != Text::npos) count.remove_suffix(1);
  const std::optional<int64_t> rows = ParseInt(Concat(count, std::string(3 * (unit + 1), '0')));
  if (count.empty() || rows.value_or(-1) < 0) {
    throw Error(ErrorCode::kUsage,
                Concat(Quote(words[0]), " is not a number of rows, such as 1000 or 10m"));
  }
  mr::Arguments job = JobOf(config, {}, words[1]);
  job.inputs = {std::to_string(*rows)};
  jobs::TeraGen(job);
}

struct Example {
  Text name;
  void (*run)(const Config& config, Arguments words);
  size_t least;
  size_t most;
  int usage_status;
  Text synopsis;
};

constexpr std::array kExamples = {
    Example{"grep", RunGrep, 3, SIZE_MAX, 2, "<inDir> <outDir> <regex> [<group>]"},
    Example{"teragen", RunTeraGen, 2, 2, 2, "<num rows> <output dir>"},
    Example{"terasort", RunOnPaths<jobs::TeraSort>, 2, 2, 2, "<in> <out>"},
    Example{"teravalidate", RunOnPaths<jobs::TeraValidate>, 2, 2, 1, "<out-dir> <report-dir>"},
    Example{"wordcount", RunOnPaths<jobs::CountWords>, 2, SIZE_MAX, 2, "<in> [<in>...] <out>"},
};

}  // namespace

int RunExample(Arguments arguments) {
  const Text name = arguments.empty() ? "" : Text(arguments[0]);
  const auto* const example = std::ranges::find(kExamples, name, &Example::name);
  if (example == kExamples.end()) {
    std::string text = name.empty() ? "An example program must be given as the first argument.\n"
                                    : Concat("Unknown program ", Quote(name), " chosen.\n");
    text += "tusk does not run Java, and has these built in:\n";
    for (const Example& known : kExamples)
      text += Concat("  ", known.name, " ", known.synopsis, "\n");
    mr::PrintText(text);
    return kHadoopUsageStatus;
  }
  try {
    arguments = arguments.subspan(1);
    const Config config = TakeGenericOptions(arguments);
    if (arguments.size() < example->least || arguments.size() > example->most) {
      Log(Concat("Usage: ", name, " ", example->synopsis, "\n"));
      return example->usage_status;
    }
    example->run(config, arguments);
    return 0;
  } catch (const Error& error) {
    LogAsHadoop(LogLevel::kError, "mapreduce.Job", error.what());
    return error.code() == ErrorCode::kJobFailed ? 1 : kHadoopUsageStatus;
  }
}

}  // namespace tusk::cli
