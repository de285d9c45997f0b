// The command line of Hadoop Streaming.

#include <fcntl.h>

#include <algorithm>
#include <array>
#include <filesystem>

#include "base/log.h"
#include "base/machine.h"
#include "base/strings.h"
#include "cli/hadoop/commands.h"
#include "cli/hadoop/job_command.h"
#include "cli/hadoop/shipping.h"
#include "fs/embedded/embedded_file_system.h"
#include "fs/local/descriptor.h"
#include "fs/paths.h"
#include "jobs/streaming/streaming.h"
#include "mr/command_line.h"
#include "mr/formats.h"

namespace tusk::cli {
namespace {

namespace property = streaming::property;

constexpr Text kSource = "streaming.StreamJob";
constexpr Text kStreamingHelp =
    R"(Usage: mapred streaming [GENERIC OPTION]... -input PATH... -output DIR [OPTION]...

Generic options, which come first:
  -D NAME=VALUE             Set a property, which tasks also find in their environment
  -files PATH[#NAME],...    Ship files or folders to the tasks' working folder
  -archives PATH[#NAME],... The same, and unpack them
  -conf FILE                Read properties from an XML file
  -fs local                 Run in standalone mode, on local files

Options:
  -mapper COMMAND           No shell reads a command; use sh -c '...' for pipes
  -combiner COMMAND
  -reducer COMMAND          Or aggregate, or NONE
  -numReduceTasks N         With 0, the mappers' output is the job's
  -cmdenv NAME=VALUE        Set a variable for the tasks
  -inputformat CLASS        KeyValueTextInputFormat, NLineInputFormat or SequenceFileAsTextInputFormat
  -outputformat CLASS       SequenceFileOutputFormat
  -partitioner CLASS        KeyFieldBasedPartitioner
  -lazyOutput               Write no empty parts

tusk's own properties:
  -D tusk.trace=DIR         Keep what each program read and wrote
  -D tusk.sort.values=true  Sort each key's lines, as sort would
)";

constexpr Text kListOptions = "input file cacheFile cacheArchive";
constexpr Text kValueOptions =
    "output mapper combiner reducer numReduceTasks inputformat outputformat partitioner cmdenv "
    "jobconf "
    "dfs additionalconfspec inputreader io mapdebug reducedebug";
constexpr Text kSwitches = "lazyOutput background verbose debug help info";

// A mistake that Hadoop reports in just these words.
struct Mistake {
  std::string message;
};

class Options {
 public:
  explicit Options(Arguments words) {
    std::vector<std::string> strays;
    while (!words.empty()) {
      const std::string& word = std::exchange(words, words.subspan(1)).front();
      const Text name = NameOf(word);
      if (name.empty() && word.starts_with('-')) {
        throw Error(ErrorCode::kUsage, Concat("Unrecognized option: ", Escape(Cut(word, '=').head),
                                              HintAtGenericOption(word)));
      }
      name.empty() ? strays.push_back(Escape(word)) : TakeValues(name, words);
    }
    if (strays.empty()) return;
    throw Mistake{Concat("Found ", strays.size(), " unexpected arguments on the command line [",
                         Join(strays, ", "),
                         "]\nA command with arguments needs quotes around it.")};
  }

  bool Has(Text name) const { return values_.contains(name); }
  Arguments All(Text name) const { return Has(name) ? values_.find(name)->second : Arguments(); }
  // As in Hadoop, the first of several counts.
  std::string First(Text name) const { return Has(name) ? All(name).front() : ""; }

  static std::string HintAtGenericOption(Text word) {
    if (!IsGenericOption(word)) return {};
    return "\nGeneric options, such as -D and -files, must come before all the others.";
  }

 private:
  // Empty unless the word is an option.
  static Text NameOf(Text word) {
    if (!word.starts_with('-')) return {};
    word.remove_prefix(word.starts_with("--") ? 2 : 1);
    const auto has = [word](Text names) { return ListHas(names, ' ', word); };
    return has(kListOptions) || has(kValueOptions) || has(kSwitches) ? word : "";
  }

  void TakeValues(Text name, Arguments& words) {
    std::vector<std::string>& values = values_[std::string(name)];
    if (ListHas(kSwitches, ' ', name)) return;
    if (words.empty() || !NameOf(words[0]).empty()) {
      throw Error(ErrorCode::kUsage, Concat("Missing argument for option: ", name));
    }
    do {
      const Text value = std::exchange(words, words.subspan(1)).front();
      const bool is_quoted = value.starts_with('"') && value.find('"', 1) == value.size() - 1;
      values.emplace_back(is_quoted ? value.substr(1, value.size() - 2) : value);
    } while (ListHas(kListOptions, ' ', name) && !words.empty() && NameOf(words[0]).empty());
  }

  std::map<std::string, std::vector<std::string>, std::less<>> values_;
};

void SetProperties(const Options& options, Config& config) {
  if (options.Has("inputreader"))
    throw Error(ErrorCode::kUsage, "tusk cannot honour -inputreader, which needs Java");
  if (options.Has("io") && options.First("io") != "text") {
    throw Error(ErrorCode::kUsage, Concat("tusk cannot honour -io ", Quote(options.First("io")),
                                          "; it has only text"));
  }
  if (options.Has("additionalconfspec"))
    ReadConfigFile(options.First("additionalconfspec"), config);
  if (options.Has("dfs")) SetDefaultFileSystem(options.First("dfs"), config);
  for (const std::string& setting : options.All("jobconf")) SetProperty(setting, config);
  for (const std::string& path : options.All("file")) AddToList(kLocalFiles, path, config);
  for (const std::string& path : options.All("cacheFile")) AddToList(kCacheFiles, path, config);
  for (const std::string& path : options.All("cacheArchive"))
    AddToList(kCacheArchives, path, config);

  // Hadoop itself sets the formats over whatever -D says.
  const Text usual_input = std::ranges::all_of(options.All("input"), mr::IsTable)
                               ? "KeyValueTextInputFormat"
                               : "TextInputFormat";
  config.Set(mr::property::kInputFormat,
             options.Has("inputformat") ? options.First("inputformat") : usual_input);
  config.Set(mr::property::kOutputFormat,
             options.Has("outputformat") ? options.First("outputformat") : "TextOutputFormat");
  if (options.Has("partitioner")) config.Set(property::kPartitioner, options.First("partitioner"));
  if (options.Has("lazyOutput")) config.Set(mr::property::kLazyOutput, "true");
  if (options.Has("numReduceTasks"))
    config.Set(mr::property::kReducers, options.First("numReduceTasks"));
  if (options.First("reducer") == "NONE") config.SetInt(mr::property::kReducers, 0);
}

void SetCommands(const Options& options, Config& config) {
  const auto set = [&](Text option, Text name, Text identity_classes) {
    const std::string command = options.First(option);
    const Text stock = mr::StockClass(command);
    if (!options.Has(option) || (stock != Trim(command) && ListHas(identity_classes, ' ', stock)))
      return;
    config.Set(name, command);
  };
  set("mapper", property::kMapper, "IdentityMapper Mapper");
  if (config.GetInt(mr::property::kReducers, 1) == 0) return;
  if (!config.Has(property::kMapper) &&
      mr::StockClass(options.First("inputformat")) != "SequenceFileAsTextInputFormat") {
    config.Set(mr::property::kNeedsTextKeys, "true");
  }
  const std::string reducer = options.First("reducer");
  if (AsciiLowercase(reducer) == "aggregate" ||
      mr::StockClass(reducer) == "ValueAggregatorReducer") {
    config.Set(property::kAggregates, "true");
    return;
  }
  set("combiner", property::kCombiner, "IdentityReducer Reducer");
  set("reducer", property::kReducer, "IdentityReducer Reducer");
}

// Also lets a task run `hadoop fs` on the same files, wherever its working folder is.
void SetVariables(const Options& options, const std::string& commands_folder, Config& config) {
  const auto set = [&config](Text name, Text value) {
    config.Set(Concat(property::kVariablePrefix, name), value);
  };
  if (!TuskHome().empty() && !mr::Settings(config).is_on_yarn)
    set("TUSK_HOME", std::filesystem::absolute(TuskHome()).native());
  set("TUSK_STANDALONE", config.Get(kDefaultFileSystem).starts_with("file:") ? "1" : "");
  if (!ClusterIsConfigured()) {
    set("TUSK_EMBEDDED_HOSTS", Concat(kEmbeddedHost, ",", Environment("TUSK_EMBEDDED_HOSTS")));
    set("PATH", Concat(commands_folder, ":", Environment("PATH")));
    std::filesystem::create_directory(commands_folder);
    for (const Text name : {"hadoop", "hdfs"}) {
      Descriptor::Open(JoinPath(commands_folder, name), O_WRONLY | O_CREAT, "create", 0700)
          .WriteAt(0, Launcher(name));
    }
  }
  for (const std::string& setting : options.All("cmdenv")) {
    for (const Text word : SplitList(setting, ' ')) {
      if (const auto [name, value, found] = Cut(word, '='); found) {
        set(name, value);
        continue;
      }
      LogAsHadoop(LogLevel::kWarn, kSource,
                  Concat("As in Hadoop, a space ends the value of -cmdenv ",
                         Quote(Cut(setting, '=').head), "."));
    }
  }
}

void RunJob(Arguments arguments) {
  if (!arguments.empty() && AsciiLowercase(arguments[0]) == "streamjob")
    arguments = arguments.subspan(1);
  Config config = TakeGenericOptions(arguments);
  const Options options(arguments);
  if (options.Has("help") || options.Has("info")) return mr::PrintText(kStreamingHelp);
  if (!options.Has("input")) throw Mistake{"Required argument: -input <name>"};
  if (!options.Has("output")) throw Mistake{"Required argument: -output "};
  SetProperties(options, config);
  SetCommands(options, config);
  std::vector<std::string> inputs;
  for (const std::string& list : options.All("input")) {
    if (IsGenericOption(list)) {
      throw Error(ErrorCode::kNotFound,
                  Concat(Escape(Cut(list, '=').head), " was taken for an input.",
                         Options::HintAtGenericOption(list)));
    }
    std::ranges::move(SplitPaths(list), std::back_inserter(inputs));
  }
  mr::Arguments job = HadoopJob(config, "mapred", inputs, options.First("output"));

  const mr::ScratchFolder scratch(Config(config).Set(mr::property::kRunner, "local"));
  const std::string folder = std::filesystem::canonical(scratch.Path(""));
  ShipFiles(config, JoinPath(folder, mr::kShippedFolder));
  SetVariables(options, JoinPath(folder, "bin"), job.config);
  job.config.Set(mr::property::kJobFolder, folder)
      .Set(property::kLaunchFolder, std::filesystem::current_path().native())
      .Set(property::kStandalone, IsStandalone(config) ? "true" : "false");
  streaming::Run(job);
  LogAsHadoop(LogLevel::kInfo, kSource,
              Concat("Output directory: ", Escape(options.First("output"))));
}

// Says what Hadoop would, and returns its status.
int Report(const Error& error) {
  const auto say = [&error](Text before, Text source = kSource) {
    LogAsHadoop(LogLevel::kError, source, Concat(before, error.what()));
  };
  switch (error.code()) {
    case ErrorCode::kUsage:
      say("");
      Log("Try -help for more information\n");
      return 1;
    case ErrorCode::kJobFailed:
    case ErrorCode::kInterrupted:
      say("", "mapreduce.Job");
      LogAsHadoop(LogLevel::kError, kSource, "Job not successful!");
      return 1;
    default:
      say("Error Launching job : ");
      return 5;
  }
}

}  // namespace

int RunStreaming(Arguments arguments) {
  int status = 1;
  try {
    RunJob(arguments);
    return 0;
  } catch (const Mistake& mistake) {
    Log(mistake.message + "\nTry -help for more information\n");
  } catch (const Error& error) {
    status = Report(error);
  }
  Log("Streaming Command Failed!\n");
  return status;
}

}  // namespace tusk::cli
