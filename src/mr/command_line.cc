// mr::Main: the command line that every job shares.

#include <getopt.h>

#include <algorithm>
#include <csignal>
#include <new>

#include "base/interrupt.h"
#include "base/log.h"
#include "base/strings.h"
#include "fs/site.h"
#include "mr/command_line.h"
#include "mr/running_job.h"
#include "mr/yarn/yarn.h"
#include "tusk/job.h"

namespace tusk::mr {
namespace {

constexpr int kFailureStatus = 1;
constexpr int kUsageStatus = 2;
constexpr int kSignalStatus = 128;

std::vector<Option> WithCommonOptions(std::vector<Option> options) {
  const auto add = [&options](Text flag, Text property, Text help, Text value_name = {}) {
    options.push_back(
        {std::string(flag), std::string(property), std::string(help), std::string(value_name)});
  };
  add("--overwrite", property::kOverwrite, "Replace OUT, once the new output is whole");
  add("--skip-bad", property::kSkipBad, "Skip bad records, and report them");
  add("--encoding", property::kEncoding, "Turn the input from this encoding into UTF-8", "NAME");
  add("--compress", property::kCodec, "gzip, bzip2, zstd, deflate, snappy or lz4", "CODEC");
  add("--reducers", property::kReducers, "Write N parts (default: 1)", "N");
  add("--threads", property::kThreads, "Use N threads (default: one for each core)", "N");
  add("--memory", property::kMemory, "Spill past this, such as 4G (default: half)", "SIZE");
  add("--scratch", property::kScratch, "Spill here (default: $TMPDIR or /var/tmp)", "DIR");
  add("--on", property::kRunner, "local or yarn (default: as the cluster is configured)", "RUNNER");
  add("--quiet", property::kQuiet, "Show no progress and no counters");
  return options;
}

// A program that is no job has no operands and no properties.
std::string Help(Text program, const Usage& usage, const std::vector<Option>& options,
                 bool is_job) {
  std::string help = Concat("Usage: ", program, " [OPTION]...");
  if (is_job) help += Concat(" ", usage.operands.empty() ? "IN... OUT" : usage.operands);
  help += Concat("\n", usage.summary, usage.summary.empty() ? "\n" : "\n\n");
  if (is_job) {
    help +=
        "IN is a file, a folder, a glob, table:NAME, or - for standard input.\n"
        "OUT is a new folder, table:NAME, or - for standard output.\n\n";
  }
  const auto add = [&help](std::string synopsis, Text description) {
    synopsis.resize(std::max<size_t>(synopsis.size(), 26), ' ');
    help += Concat("  ", synopsis, " ", description, "\n");
  };
  for (const Option& option : options)
    add(Concat(option.flag, " ", option.value_name), option.help);
  if (is_job) add("-D NAME=VALUE", "Set one of Hadoop's properties, or the job's own");
  return help;
}

void CheckChoices(const Config& config, const std::vector<Option>& options) {
  for (const Option& option : options) {
    if (!option.value_name.contains('|') || !config.Has(option.property)) continue;
    if (!ListHas(option.value_name, '|', config.Get(option.property))) {
      throw Error(ErrorCode::kUsage, Concat(option.flag, " must be one of ", option.value_name));
    }
  }
}

void TakeLastAsOutput(Arguments& arguments) {
  if (arguments.inputs.size() < 2) {
    throw Error(ErrorCode::kUsage,
                "give an input and then an output; the output - prints the result");
  }
  arguments.output = std::move(arguments.inputs.back());
  arguments.inputs.pop_back();
}

// Returns nothing if help was asked for.
std::optional<Arguments> Parse(int argc, char** argv, const std::vector<Option>& options,
                               const Usage& usage) {
  constexpr int kPath = 1;
  constexpr int kFirstOption = 256;
  std::vector<::option> table;
  for (const Option& option : options) {
    table.push_back({option.flag.c_str() + 2,
                     option.value_name.empty() ? no_argument : required_argument, nullptr,
                     kFirstOption + static_cast<int>(table.size())});
  }
  table.push_back({"help", no_argument, nullptr, 'h'});
  table.push_back({});

  Arguments arguments = {.config = usage.defaults, .inputs = {}, .output = {}};
  optind = 0;
  for (int code = 0; (code = getopt_long(argc, argv, "-:hD:", table.data(), nullptr)) != -1;) {
    if (code == 'h') return std::nullopt;
    if (code == kPath) {
      arguments.inputs.emplace_back(optarg);
    } else if (code == 'D') {
      const auto [name, value, found] = Cut(optarg, '=');
      if (!found || name.empty()) throw Error(ErrorCode::kUsage, "-D takes NAME=VALUE");
      arguments.config.Set(name, value);
    } else if (code >= kFirstOption) {
      const Option& option = options[static_cast<size_t>(code - kFirstOption)];
      arguments.config.Set(option.property, option.value_name.empty() ? "true" : optarg);
      if (option.property == property::kCodec) arguments.config.Set(property::kCompress, "true");
    } else {
      const bool is_short = optopt > 0 && optopt < kFirstOption;
      const std::string flag = Quote(is_short ? Concat("-", static_cast<char>(optopt))
                                              : Cut(argv[optind - 1], '=').head);
      const Text fault = optopt >= kFirstOption ? " takes no value" : " is not an option";
      throw Error(ErrorCode::kUsage, Concat(flag, code == ':' ? " needs a value" : fault));
    }
  }
  arguments.inputs.insert(arguments.inputs.end(), argv + optind, argv + argc);
  CheckChoices(arguments.config, options);
  (usage.arrange == nullptr ? TakeLastAsOutput : usage.arrange)(arguments);
  return arguments;
}

}  // namespace

int ReportFailures(Text program, const std::function<int()>& action) {
  const auto report = [program](Text message) { Log(Concat(program, ": ", message, "\n")); };
  try {
    return action();
  } catch (const Error& error) {
    // As other filters do, say nothing when the reader has gone.
    if (error.code() == ErrorCode::kClosedPipe) return kSignalStatus + SIGPIPE;
    report(error.what());
    if (error.code() != ErrorCode::kUsage) return kFailureStatus;
    Log(Concat("See `", program, " --help`.\n"));
    return kUsageStatus;
  } catch (const std::bad_alloc&) {
    report("out of memory; set --memory lower, so that the job spills sooner");
  } catch (const std::exception& exception) {
    report(exception.what());
  }
  return kFailureStatus;
}

void PrintText(Text text) {
  if (std::fwrite(text.data(), 1, text.size(), stdout) < text.size() || std::fflush(stdout) != 0) {
    throw Error::FromErrno(errno, "write", "standard output");
  }
}

int MainWithOptions(int argc, char** argv, Usage usage, void (*run)(const Config& options)) {
  usage.arrange = [](Arguments& arguments) {
    if (!arguments.inputs.empty())
      throw Error(ErrorCode::kUsage, Concat(Quote(arguments.inputs.front()), " is not an option"));
  };
  return ReportFailures(argv[0], [&] {
    const std::optional<Arguments> arguments = Parse(argc, argv, usage.options, usage);
    arguments ? run(arguments->config)
              : PrintText(Help(argv[0], usage, usage.options, /*is_job=*/false));
    return 0;
  });
}

int Main(int argc, char** argv, void (*driver)(const Arguments& arguments), const Usage& usage) {
  if (argc == 2 && argv[1] == kTaskOption) return ReportFailures(argv[0], RunPipesTask);
  const InterruptScope interrupts;
  return ReportFailures(argv[0], [&] {
    const std::vector<Option> options = WithCommonOptions(usage.options);
    if (const std::optional<Arguments> arguments = Parse(argc, argv, options, usage)) {
      OverrideSite(arguments->config);
      // A chain of jobs would otherwise learn only at its end that it cannot write.
      ChooseRunner(arguments->config).Check(arguments->inputs, arguments->output);
      NewOutputFormat(arguments->config, arguments->output)->Check(arguments->inputs);
      driver(*arguments);
    } else {
      PrintText(Help(argv[0], usage, options, /*is_job=*/true));
    }
    return 0;
  });
}

}  // namespace tusk::mr
