#include "cli/hadoop/commands.h"

#include <sys/wait.h>

#include <algorithm>

#include "base/interrupt.h"
#include "base/log.h"
#include "base/machine.h"
#include "base/process.h"
#include "base/strings.h"
#include "cli/hadoop/dfs.h"
#include "cli/hadoop/job_command.h"
#include "cli/hbase/commands.h"
#include "cli/hbase/shell.h"
#include "cli/hbase/tools.h"
#include "cli/serve_commands.h"
#include "fs/paths.h"
#include "mr/command_line.h"

namespace tusk::cli {
namespace {

using Subcommand = int (*)(Arguments arguments);

int Say(Text text) {
  mr::PrintText(text);
  return 0;
}

[[noreturn]] void Refuse(Text usage) {
  throw Error(ErrorCode::kUnsupported, Concat("tusk supports only ", usage));
}

int Version(Arguments /*arguments*/) {
  return Say(Concat("Hadoop ", kHadoopVersion,
                    "\nThis is tusk " TUSK_VERSION ", which follows that release.\n"));
}

int HbaseVersion(Arguments /*arguments*/) {
  return Say(Concat("HBase ", hbase::kHbaseVersion,
                    "\nThis is tusk " TUSK_VERSION ", which follows that release.\n"));
}

int OldDfs(Arguments arguments) {
  Log("WARNING: Use of this script to execute dfs is deprecated.\n");
  return RunDfs(arguments);
}

int ClassPath(Arguments /*arguments*/) {
  return Say(Concat(Environment("HADOOP_HOME"), "/etc/hadoop\n"));
}

int Daemon(Arguments /*arguments*/) {
  return Say("tusk has no daemons, so there is nothing to start or stop.\n");
}

int NameNode(Arguments arguments) {
  if (std::ranges::count(arguments, "-format") == 0) return Daemon(arguments);
  return Say("tusk's store needs no formatting, and has been left as it is.\n");
}

int GetConf(Arguments arguments) {
  Config config = TakeGenericOptions(arguments);
  config.Set("dfs.replication", config.Get("dfs.replication", ClusterIsConfigured() ? "3" : "1"));
  const std::string what = arguments.empty() ? "" : AsciiLowercase(arguments[0]);
  if (what == "-namenodes") return Say("localhost\n");
  if (what == "-nnrpcaddresses") return Say(Concat(kEmbeddedHost, "\n"));
  if (what != "-confkey" || arguments.size() != 2)
    Refuse("getconf -confKey KEY, -namenodes and -nnRpcAddresses");
  if (config.Has(arguments[1])) return Say(config.Get(arguments[1]) + "\n");
  Log(Concat("Configuration ", Escape(arguments[1]), " is missing.\n"));
  return kHadoopUsageStatus;
}

Item LocateInStore(const Shell& shell, Text path) {
  Item item = shell.Locate(path);
  if (AsCluster(item.file_system) != nullptr)
    Refuse("its own store here; for a cluster, set HADOOP_CONF_DIR");
  return item;
}

int DfsAdmin(Arguments arguments) {
  Shell shell("dfsadmin", TakeGenericOptions(arguments));
  const Item root = LocateInStore(shell, "/");
  if (arguments.size() == 2 && arguments[0] == "-safemode") {
    if (arguments[1] == "get" || arguments[1] == "leave" || arguments[1] == "wait" ||
        arguments[1] == "forceExit") {
      return Say("Safe mode is OFF\n");
    }
  }
  if (arguments.empty() || arguments[0] != "-report")
    Refuse("dfsadmin -report and -safemode get|leave|wait");
  const Capacity space = root.file_system->Space("/");
  const uint64_t used = dfs::Measure(shell, root).bytes;
  const auto line = [](Text name, uint64_t bytes) {
    return Concat(name, ": ", bytes, " (", HumanSize(bytes), bytes < 1024 ? " B)\n" : "B)\n");
  };
  return Say(line("Configured Capacity", space.total) +
             line("Present Capacity", space.available + used) +
             line("DFS Remaining", space.available) + line("DFS Used", used) +
             "\nThis is tusk's embedded store. It has no DataNodes, and keeps one copy of each "
             "file.\n") |
         shell.status;
}

int Fsck(Arguments arguments) {
  Shell shell("fsck", TakeGenericOptions(arguments));
  const auto path =
      std::ranges::find_if(arguments, [](Text word) { return !word.starts_with('-'); });
  const Item top = LocateInStore(shell, path == arguments.end() ? "/" : *path);
  const bool lists_files = std::ranges::count(arguments, "-files") > 0;
  const dfs::Usage usage =
      dfs::Measure(shell, {top.shown, top.file_system, top.path, top.existing()});
  shell.Walk(top, /*recursive=*/true, [&](const Item& item) {
    if (!item.is_folder()) item.file_system->Open(item.file());
    if (!lists_files) return;
    shell.Print(item.is_folder()
                    ? Concat(item.path, " <dir>\n")
                    : Concat(item.path, " ", item.file().size,
                             " bytes, replicated: replication=", item.file().attributes.replication,
                             ", ", dfs::Measure(shell, item).blocks, " block(s):  OK\n"));
  });
  const Text health = shell.status == 0 ? "HEALTHY" : "CORRUPT";
  shell.Print(Concat("\nStatus: ", health, "\n Total dirs:\t\t\t", usage.folders,
                     "\n\nReplicated Blocks:\n Total size:\t", usage.bytes, " B\n Total files:\t",
                     usage.files, "\n Total blocks (validated):\t", usage.blocks,
                     "\n\nErasure Coded Block Groups:\n Total size:\t0 B\n Total files:\t0",
                     "\n\nThe filesystem under path '", top.path, "' is ", health, "\n"));
  shell.Flush();
  return shell.status;
}

// What tusk says of its own store and daemons would be false of a cluster's.
bool IsTheClustersBusiness(Text program, Arguments words) {
  if (!ClusterIsConfigured() || program.ends_with("hbase") || words.empty()) return false;
  if (words[0] == "getconf") return std::ranges::count(words, "-confkey", AsciiLowercase) == 0;
  return !ListHas("dfs fs jar streaming version --help -help -h", ' ', words[0]);
}

int RunHadoopsOwn(Text program, std::vector<std::string> words) {
  const std::string name(Cut(program, ' ').tail);
  const std::optional<std::string> command = FindHadoopCommand(name);
  if (!command) {
    throw Error(ErrorCode::kUnsupported, Concat("on a cluster, ", Quote(words[0]),
                                                " needs Hadoop's own `", name, "` on PATH"));
  }
  words.insert(words.begin(), *command);
  const int status = Process({.words = std::move(words)}).Wait();
  return WIFEXITED(status) ? WEXITSTATUS(status) : 1;
}

int Dispatch(int argc, char** argv, const std::map<Text, Subcommand>& subcommands) {
  return mr::ReportFailures(argv[0], [&] {
    const std::vector<std::string> words(argv + 1, argv + argc);
    const Text name = words.empty() ? "" : Text(words[0]);
    if (IsTheClustersBusiness(argv[0], words)) return RunHadoopsOwn(argv[0], words);
    if (const auto found = subcommands.find(name); found != subcommands.end()) {
      // In the table shell, Ctrl-C must also end a loop in Ruby.
      std::optional<InterruptScope> interrupts;
      if (name != "shell") interrupts.emplace();
      return found->second(Arguments(words).subspan(1));
    }
    std::string usage = Concat("Usage: ", argv[0], " SUBCOMMAND [OPTION]...\nSubcommands:");
    for (const auto& [known, run] : subcommands) usage += Concat(" ", known);
    if (name == "--help" || name == "-help" || name == "-h") return Say(usage + "\n");
    Log(Concat(name.empty() ? "" : Concat("ERROR: tusk has no subcommand ", Quote(name), "\n"),
               usage, "\n"));
    return 1;
  });
}

}  // namespace

int HadoopMain(int argc, char** argv) {
  return Dispatch(argc, argv,
                  {{"fs", RunDfs},
                   {"dfs", OldDfs},
                   {"jar", RunJar},
                   {"classpath", ClassPath},
                   {"version", Version},
                   {"namenode", NameNode},
                   {"dfsadmin", DfsAdmin},
                   {"fsck", Fsck}});
}

int HdfsMain(int argc, char** argv) {
  return Dispatch(argc, argv,
                  {{"dfs", RunDfs},
                   {"version", Version},
                   {"namenode", NameNode},
                   {"datanode", Daemon},
                   {"--daemon", Daemon},
                   {"getconf", GetConf},
                   {"dfsadmin", DfsAdmin},
                   {"fsck", Fsck}});
}

int HbaseMain(int argc, char** argv) {
  return Dispatch(argc, argv,
                  {{"shell", hbase::RunShell},
                   {"thrift", RunThrift},
                   {"--daemon", RunHbaseDaemon},
                   {"version", HbaseVersion},
                   {"classpath", ClassPath},
                   {"rowcounter", hbase::RunRowCounter},
                   {"org.apache.hadoop.hbase.mapreduce.RowCounter", hbase::RunRowCounter},
                   {"org.apache.hadoop.hbase.mapreduce.ImportTsv", hbase::RunImportTsv}});
}

int MapredMain(int argc, char** argv) {
  return Dispatch(argc, argv,
                  {{"streaming", RunStreaming},
                   {"version", Version},
                   {"historyserver", Daemon},
                   {"--daemon", Daemon}});
}

int YarnMain(int argc, char** argv) {
  return Dispatch(argc, argv,
                  {{"jar", RunJar},
                   {"version", Version},
                   {"resourcemanager", Daemon},
                   {"nodemanager", Daemon},
                   {"--daemon", Daemon}});
}

}  // namespace tusk::cli
