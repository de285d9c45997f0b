#include "cli/hadoop/job_command.h"

#include <algorithm>
#include <array>

#include "base/log.h"
#include "cli/hadoop/shell.h"
#include "cli/hbase/tools.h"
#include "fs/find_files.h"
#include "fs/paths.h"
#include "mr/formats.h"

namespace tusk::cli {
namespace {

// A property that tusk can honour only with one of these values.
struct Limited {
  Text name;
  Text values;
};

constexpr Text kPlainTypes = "Text LongWritable";
constexpr std::array kLimited = {
    Limited{"mapred.combiner.class", ""},
    Limited{"mapred.map.runner.class", "MapRunner"},
    Limited{"mapred.mapper.class", "IdentityMapper"},
    Limited{"mapred.output.committer.class", "FileOutputCommitter"},
    Limited{"mapred.reducer.class", "IdentityReducer"},
    Limited{"mapreduce.input.linerecordreader.line.maxlength", "2147483647"},
    Limited{"mapreduce.input.pathFilter.class", ""},
    Limited{"mapreduce.job.combiner.group.comparator.class", ""},
    Limited{"mapreduce.job.output.group.comparator.class", ""},
    Limited{"mapreduce.job.output.key.class", kPlainTypes},
    Limited{"mapreduce.job.output.value.class", "Text"},
    Limited{"mapreduce.job.partitioner.class", "HashPartitioner"},
    Limited{"mapreduce.map.output.key.class", kPlainTypes},
    Limited{"mapreduce.map.output.value.class", "Text"},
    Limited{"mapreduce.map.skip.maxrecords", "0"},
    Limited{"mapreduce.reduce.skip.maxgroups", "0"},
    Limited{"mapreduce.terasort.simplepartitioner", "false"},
    Limited{"stream.io.identifier.resolver.class", "IdentifierResolver"},
    Limited{"stream.map.input", "text"},
    Limited{"stream.map.output", "text"},
    Limited{"stream.recordreader.class", ""},
    Limited{"stream.reduce.input", "text"},
    Limited{"stream.reduce.output", "text"},
};

void RefuseWhatCannotBeHonoured(const Config& config) {
  for (const auto& [name, values] : kLimited) {
    const std::string value = config.Get(name);
    if (value.empty() || ListHas(values, ' ', mr::StockClass(value))) continue;
    throw Error(ErrorCode::kUsage,
                Concat("tusk cannot honour this value of ", name, ", which would change the output",
                       values.empty() ? "" : Concat("; it has only: ", values)));
  }
}

// With its version, or a glob that the shell found nothing for.
bool IsJarNamed(Text path, std::initializer_list<Text> patterns) {
  return std::ranges::any_of(
      patterns, [&](Text pattern) { return MatchesGlob(pattern, std::string(BaseName(path)), 0); });
}

bool IsStreamingJar(Text path) { return IsJarNamed(path, {"hadoop*streaming*", "[*]streaming*"}); }
bool IsExamplesJar(Text path) { return IsJarNamed(path, {"hadoop*examples*", "[*]examples*"}); }

}  // namespace

int RunJar(Arguments arguments) {
  if (arguments.empty()) {
    Log("RunJar jarFile [mainClass] args...\n");
    return kHadoopUsageStatus;
  }
  if (IsStreamingJar(arguments[0])) return RunStreaming(arguments.subspan(1));
  if (IsExamplesJar(arguments[0])) return RunExample(arguments.subspan(1));
  if (IsJarNamed(arguments[0], {"hbase-{mapreduce,server}*"}) && arguments.size() > 1) {
    if (arguments[1] == "importtsv") return hbase::RunImportTsv(arguments.subspan(2));
    if (arguments[1] == "rowcounter") return hbase::RunRowCounter(arguments.subspan(2));
  }
  throw Error(ErrorCode::kUnsupported, "run", arguments[0],
              "tusk does not run Java. It has the Streaming jar and the examples jar built in; "
              "write any other job for Streaming, or in C++ for `tusk run`");
}

bool IsStandalone(const Config& config) {
  return config.Get(kDefaultFileSystem).starts_with("file:") || config.Get(kJobTracker) == "local";
}

mr::Arguments HadoopJob(Config config, Text rules, Arguments inputs, Text output) {
  RefuseWhatCannotBeHonoured(config);
  const Shell shell("", config);
  mr::Arguments job = {.config = std::move(config), .inputs = {}, .output = {}};
  std::vector<std::string> qualified;
  for (const std::string& typed : inputs) {
    if (mr::IsTable(typed)) {
      job.inputs.push_back(qualified.emplace_back(typed));
      continue;
    }
    const Location input = shell.AbsolutePattern(typed);
    job.inputs.push_back(input.file_system->Name(input.path));
    qualified.push_back(QualifiedName(input));
  }
  std::string qualified_output(output);
  job.output = output;
  if (!mr::IsTable(output)) {
    const Item folder = shell.Locate(output);
    job.output = folder.file_system->Name(folder.path);
    qualified_output = folder.Qualified();
  }

  const auto by_default = [&job](Text name, Text value) {
    job.config.Set(name, job.config.Get(name, value));
  };
  by_default(mr::property::kMaps, IsStandalone(job.config) ? "1" : "2");
  by_default(mr::property::kReducers, "1");
  by_default("mapreduce.job.user.name", HadoopUser());
  // Without a cluster, this process is all the YARN that there is.
  if ((!ClusterIsConfigured() || IsStandalone(job.config)) &&
      mr::RunnerName(job.config) == "yarn") {
    job.config.Set(mr::property::kRunner, "local");
  }
  job.config.Set(mr::property::kRules, rules)
      .Set("mapreduce.input.fileinputformat.inputdir", Join(qualified, ","))
      .Set("mapreduce.output.fileoutputformat.outputdir", qualified_output);
  return job;
}

std::vector<std::string> SplitPaths(Text list) {
  std::vector<std::string> paths(1);
  int depth = 0;
  for (const char byte : list) {
    depth += byte == '{' ? 1 : byte == '}' ? -1 : 0;
    if (byte == ',' && depth <= 0) {
      paths.emplace_back();
    } else {
      paths.back() += byte;
    }
  }
  return paths;
}

}  // namespace tusk::cli
