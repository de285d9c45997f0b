#include "cli/verbs.h"

#include <algorithm>
#include <array>
#include <string>
#include <vector>

#include "base/strings.h"
#include "cli/hadoop/commands.h"
#include "cli/run_source.h"
#include "cli/serve_commands.h"
#include "jobs/jobs.h"
#include "mr/command_line.h"
#include "mr/yarn/yarn.h"
#include "tusk/error.h"

namespace tusk::cli {
namespace {

struct Verb {
  Text name;
  int (*main)(int argc, char** argv);
  Text synopsis;
};

constexpr std::array kVerbs = {
    Verb{"wordcount", jobs::WordCountMain, "IN... OUT          Count words"},
    Verb{"dedup", jobs::DedupMain, "IN... OUT          Keep one of each line"},
    Verb{"sort", jobs::SortMain, "IN... OUT          Sort lines, as text or as numbers"},
    Verb{"maxtemp", jobs::MaxTempMain,
         "IN... OUT          Find each year's extremes in NCDC records"},
    Verb{"query", jobs::QueryMain, "R=IN CLAUSE...     Join, group and filter files and tables"},
    Verb{"import", jobs::ImportMain, "IN... table:NAME   Load delimited files into a table"},
    Verb{"export", jobs::ExportMain, "table:NAME OUT     Write a table as one delimited file"},
    Verb{"run", RunSourceMain, "JOB.cpp IN... OUT  Compile and run your own job"},
    Verb{"serve", ServeMain, "                   Serve web pages, WebHDFS and Thrift"},
    Verb{"hdfs", HdfsMain, "dfs -ls /          Use files as Hadoop does"},
    Verb{"mapred", MapredMain,
         "streaming ...      Run a job whose mapper and reducer are programs"},
    Verb{"hadoop", HadoopMain, "fs | jar ...       Either of those, or Hadoop's examples"},
    Verb{"yarn", YarnMain, "jar ...            As hadoop jar"},
    Verb{"hbase", HbaseMain, "shell              Use tables as HBase does"},
    Verb{"env", EnvMain, "                   Put those five on PATH, with eval \"$(tusk env)\""},
};

std::string Overview() {
  std::string text =
      "tusk runs MapReduce jobs on this machine's cores, or on a Hadoop cluster.\n\n";
  for (const Verb& verb : kVerbs) {
    text +=
        Concat("  tusk ", verb.name, std::string(10 - verb.name.size(), ' '), verb.synopsis, "\n");
  }
  return text + "\n`tusk COMMAND --help` lists a command's options.\n";
}

int Dispatch(std::vector<char*> arguments) {
  if (arguments.empty()) throw Error(ErrorCode::kUsage, "give a command, such as wordcount");
  const Text first = arguments.front();
  if (first == mr::kTaskOption) return mr::RunPipesTask();
  // Options may come before the verb too.
  const auto last =
      first.starts_with('-') || first == "help" ? arguments.end() : arguments.begin() + 1;
  for (auto argument = arguments.begin(); argument != last; ++argument) {
    const auto* const verb = std::ranges::find(kVerbs, Text(*argument), &Verb::name);
    if (verb == kVerbs.end()) continue;
    std::string program = Concat("tusk ", verb->name);
    std::string help = "--help";
    if (first == "help") arguments.front() = help.data();
    arguments.erase(argument);
    arguments.insert(arguments.begin(), program.data());
    arguments.push_back(nullptr);
    return verb->main(static_cast<int>(arguments.size() - 1), arguments.data());
  }
  if (first != "--version" && first != "--help" && first != "-h" && first != "help") {
    throw Error(ErrorCode::kUsage, Concat(Quote(first), " is not a command"));
  }
  mr::PrintText(first == "--version" ? "tusk " TUSK_VERSION "\n" : Overview());
  return 0;
}

}  // namespace

int RunVerb(int argc, char** argv) {
  return mr::ReportFailures("tusk", [&] { return Dispatch({argv + 1, argv + argc}); });
}

}  // namespace tusk::cli
