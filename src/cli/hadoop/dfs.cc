#include "cli/hadoop/dfs.h"

#include <algorithm>
#include <array>

#include "base/log.h"
#include "base/strings.h"

namespace tusk::cli {
namespace {

constexpr size_t kAny = SIZE_MAX;

struct Command {
  Text name;
  void (*run)(Shell& shell);
  Text flags;  // One that takes a value ends in =.
  size_t least;
  size_t most;
  Text synopsis;
  Text summary;
};

void Help(Shell& shell);
void ShowUsage(Shell& shell);

constexpr Text kPutSynopsis =
    "[-f] [-p] [-l] [-d] [-t <thread count>] [-q <thread pool queue size>] <localsrc> ... <dst>";
constexpr Text kGetSynopsis =
    "[-f] [-p] [-crc] [-ignoreCrc] [-t <thread count>] [-q <thread pool queue size>] <src> ... "
    "<localdst>";

// clang-format off
constexpr std::array kCommands = {
    Command{"appendToFile", dfs::AppendToFile, "n", 0, kAny, "[-n] <localsrc> ... <dst>",
            "Adds local files, or - for standard input, to the end of a file."},
    Command{"cat", dfs::Cat, "ignoreCrc", 1, kAny, "[-ignoreCrc] <src> ...", "Prints files."},
    Command{"checksum", dfs::Checksum, "v", 1, kAny, "[-v] <src> ...",
            "Prints the checksum that HDFS gives a file. -v adds its block size."},
    Command{"chgrp", dfs::Chgrp, "R", 2, kAny, "[-R] GROUP PATH...", "Sets the group."},
    Command{"chmod", dfs::Chmod, "R *", 2, kAny, "[-R] <MODE[,MODE]... | OCTALMODE> PATH...",
            "Sets the mode, such as 750 or u+x,go-w."},
    Command{"chown", dfs::Chown, "R", 2, kAny, "[-R] [OWNER][:[GROUP]] PATH...",
            "Sets the owner, the group or both."},
    Command{"copyFromLocal", dfs::Put, "f p l d t= q=", 1, kAny, kPutSynopsis, "As -put."},
    Command{"copyToLocal", dfs::Get, "f p crc ignoreCrc t= q=", 1, kAny, kGetSynopsis, "As -get."},
    Command{"count", dfs::Count, "q h v x u", 1, kAny,
            "[-q] [-h] [-v] [-t [<storage type>]] [-u] [-x] [-e] [-s] <path> ...",
            "Counts folders, files and bytes. -v adds a header; -h shortens numbers."},
    Command{"cp", dfs::Cp, "f p d t= q=", 2, kAny,
            "[-f] [-p | -p[topax]] [-d] [-t <thread count>] [-q <thread pool queue size>] "
            "<src> ... <dst>", "Copies. -f replaces; -p keeps times, owner and mode."},
    Command{"df", dfs::Df, "h", 0, kAny, "[-h] [<path> ...]", "Shows used and free space."},
    Command{"du", dfs::Du, "s h v x", 0, kAny, "[-s] [-h] [-v] [-x] <path> ...",
            "Shows sizes, alone and times their replication. -s gives one line a path."},
    Command{"expunge", dfs::Expunge, "immediate fs=", 0, 1, "[-immediate] [-fs <path>]",
            "Does nothing, where there is no trash."},
    Command{"find", dfs::Find, "L H *", 0, kAny, "<path> ... <expression> ...",
            "Searches by -name and -iname, with -print or -print0."},
    Command{"get", dfs::Get, "f p crc ignoreCrc t= q=", 1, kAny, kGetSynopsis,
            "Copies to local files. -f replaces; -p keeps times, owner and mode."},
    Command{"getmerge", dfs::GetMerge, "nl skip-empty-file", 2, kAny,
            "[-nl] [-skip-empty-file] <src> <localdst>",
            "Joins files into one local file. -nl adds a line end after each."},
    Command{"head", dfs::Head, "", 1, 1, "<file>", "Prints the first kilobyte."},
    Command{"help", Help, "*", 0, kAny, "[cmd ...]", "Describes commands."},
    Command{"ls", dfs::Ls, "C d h q R t S r u", 0, kAny,
            "[-C] [-d] [-h] [-q] [-R] [-t] [-S] [-r] [-u] [-e] [<path> ...]",
            "Lists. -R descends; -C gives only paths; -t and -S sort by time and size."},
    Command{"mkdir", dfs::Mkdir, "p", 1, kAny, "[-p] <path> ...",
            "Makes folders. -p makes their parents too."},
    Command{"moveFromLocal", dfs::MoveFromLocal, "f p l d", 1, kAny,
            "[-f] [-p] [-l] [-d] <localsrc> ... <dst>", "As -put, then removes what was copied."},
    Command{"mv", dfs::Mv, "", 2, kAny, "<src> ... <dst>", "Renames. It never replaces."},
    Command{"put", dfs::Put, "f p l d t= q=", 1, kAny, kPutSynopsis,
            "Copies local files, or - for standard input. -f replaces."},
    Command{"rm", dfs::Rm, "f r R skipTrash safely", 1, kAny,
            "[-f] [-r|-R] [-skipTrash] [-safely] <src> ...",
            "Removes, to any trash. -r takes folders too; -f ignores what is missing."},
    Command{"rmdir", dfs::Rmdir, "-ignore-fail-on-non-empty", 1, kAny,
            "[--ignore-fail-on-non-empty] <dir> ...", "Removes empty folders."},
    Command{"setrep", dfs::Setrep, "R w", 2, kAny, "[-R] [-w] <rep> <path> ...",
            "Sets the replication."},
    Command{"stat", dfs::Stat, "R", 1, kAny, "[format] <path> ...",
            "Prints %n name, %b size, %F type, %u, %g, %a, %A, %r, %o, and times %x %X %y %Y."},
    Command{"tail", dfs::Tail, "f s=", 1, 1, "[-f] [-s <sleep interval>] <file>",
            "Prints the last kilobyte. -f goes on as the file grows."},
    Command{"test", dfs::Test, "e d f s z w r", 1, 1, "-[defswrz] <path>",
            "Succeeds if the path is a folder, exists, is a file, has bytes, or has none."},
    Command{"text", dfs::CatText, "ignoreCrc", 1, kAny, "[-ignoreCrc] <src> ...",
            "Prints files, decompressed."},
    Command{"touch", dfs::Touch, "a m t= c", 1, kAny,
            "[-a] [-m] [-t TIMESTAMP (yyyyMMdd:HHmmss) ] [-c] <path> ...",
            "Sets times, and makes a missing file unless -c is given."},
    Command{"touchz", dfs::Touchz, "", 1, kAny, "<path> ...", "Makes empty files."},
    Command{"truncate", dfs::Truncate, "w", 2, kAny, "[-w] <length> <path> ...", "Shortens files."},
    Command{"usage", ShowUsage, "*", 0, kAny, "[cmd ...]", "Shows the form of commands."},
};
// clang-format on

struct OldCommand {
  Text name;
  Text command;
  Text flag;
};
constexpr std::array kOldCommands = {OldCommand{"rmr", "rm", "r"}, OldCommand{"lsr", "ls", "R"},
                                     OldCommand{"dus", "du", "s"}};

const Command* FindCommand(Text name) {
  const auto* const command = std::ranges::find(kCommands, name, &Command::name);
  return command == kCommands.end() ? nullptr : command;
}

constexpr Text kUsage = "Usage: hadoop fs [generic options]";

std::string Synopsis(const Command& command) {
  return Concat("-", command.name, " ", command.synopsis);
}

std::string Overview() {
  std::string text = Concat(kUsage, "\n");
  for (const Command& command : kCommands) text += Concat("\t[", Synopsis(command), "]\n");
  return text +
         "\nThe generic options are -D <property=value>, -conf <file> and -fs "
         "<file:///|hdfs:///>.\n";
}

void Describe(Shell& shell, const std::function<std::string(const Command&)>& describe) {
  if (shell.arguments.empty()) shell.Print(Overview());
  for (const std::string& name : shell.arguments) {
    const Command* const command = FindCommand(Text(name).substr(name.starts_with('-') ? 1 : 0));
    if (command == nullptr)
      throw Error(ErrorCode::kUsage, Concat("`", Escape(name), "': Unknown command"));
    shell.Print(describe(*command));
  }
}

void Help(Shell& shell) {
  Describe(shell, [](const Command& command) {
    return Concat(Synopsis(command), " :\n  ", command.summary, "\n");
  });
}

void ShowUsage(Shell& shell) {
  Describe(shell,
           [](const Command& command) { return Concat(kUsage, " ", Synopsis(command), "\n"); });
}

// Options end at the first other word. With the flag *, an unknown option is such a word.
void Parse(const Command& command, Arguments words, Shell& shell) {
  const auto knows = [&](Text flag) { return ListHas(command.flags, ' ', flag); };
  for (; !words.empty() && words[0].size() > 1 && words[0][0] == '-'; words = words.subspan(1)) {
    std::string flag = words[0].substr(1);
    if (flag == "-") {
      words = words.subspan(1);
      break;
    }
    const bool lists_what_to_keep =
        command.name == "cp" && flag[0] == 'p' && flag.find_first_not_of("topax") == Text::npos;
    if (lists_what_to_keep) {
      shell.options["p"] = flag.substr(1);
    } else if (knows(flag + "=")) {
      const bool has_value = words.size() > 1 + command.least && !words[1].starts_with('-');
      if (has_value) words = words.subspan(1);
      shell.options[flag] = has_value ? words[0] : "";
    } else if (knows(flag)) {
      shell.options[flag];
    } else if (knows("*")) {
      break;
    } else {
      throw Error(ErrorCode::kUsage, Concat("Illegal option -", Escape(flag)));
    }
  }
  if (words.size() < command.least) {
    throw Error(ErrorCode::kUsage, Concat("Not enough arguments: expected ", command.least,
                                          " but got ", words.size()));
  }
  if (words.size() > command.most) {
    throw Error(ErrorCode::kUsage,
                Concat("Too many arguments: expected ", command.most, " but got ", words.size()));
  }
  shell.arguments = words;
}

}  // namespace

int RunDfs(Arguments arguments) {
  Config config = TakeGenericOptions(arguments);
  if (arguments.empty()) {
    Log(Overview());
    return kHadoopUsageStatus;
  }
  const std::string& typed = arguments.front();
  const Text name = typed.starts_with('-') ? Text(typed).substr(1) : "";
  const auto* const old = std::ranges::find(kOldCommands, name, &OldCommand::name);
  const Command* const command = FindCommand(old == kOldCommands.end() ? name : old->command);
  if (command == nullptr) {
    Log(Concat(Escape(typed), ": Unknown command\n"));
    if (FindCommand(typed) != nullptr)
      Log(Concat("Did you mean -", typed, "?  This command begins with a dash.\n"));
    Log(Overview());
    return kHadoopUsageStatus;
  }

  Shell shell(name, std::move(config));
  if (old != kOldCommands.end()) {
    const Text dash = old->name == "rmr" ? "-" : "";
    Log(Concat(name, ": DEPRECATED: Please use '", dash, old->command, " -", old->flag,
               "' instead.\n"));
    shell.options[std::string(old->flag)];
  }
  try {
    Parse(*command, arguments.subspan(1), shell);
    shell.Attempt([&] { command->run(shell); });
    shell.Flush();
    return shell.status;
  } catch (const Error& error) {
    if (error.code() != ErrorCode::kUsage) throw;
    shell.Flush();
    Log(Concat(typed, ": ", error.what(), "\n", kUsage, " ", Synopsis(*command), "\n"));
    return kHadoopUsageStatus;
  }
}

}  // namespace tusk::cli
