#include "cli/hbase/shell.h"

#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <csignal>
#include <iostream>

#include "base/log.h"
#include "base/streams.h"
#include "cli/hbase/commands.h"
#include "cli/hbase/line_editor.h"
#include "cli/hbase/ruby.h"
#include "cli/hbase/text_file.h"
#include "fs/embedded/embedded_file_system.h"
#include "fs/local/owned_folder.h"
#include "fs/site.h"
#include "tusk/numbers.h"

namespace tusk::cli::hbase {
namespace {

using LineSource = std::function<std::optional<std::string>(size_t number, bool continues)>;

std::vector<std::string> CommandNames() {
  std::vector<std::string> names;
  for (const Command& command : Commands()) names.emplace_back(command.name);
  return names;
}

class Session {
 public:
  // With `stops_at_error`, a failed command raises an exception. Otherwise it is only reported.
  Session(bool stops_at_error, Arguments script_arguments)
      : stops_at_error_(stops_at_error),
        ruby_(CommandNames(), {script_arguments.begin(), script_arguments.end()},
              [this](Text name, std::span<const Value> arguments) {
                return RunCommand(name, arguments);
              }) {}

  Console& console() { return console_; }

  // Returns the exit status, if a statement has ended the session.
  std::optional<int> Run(const LineSource& source) {
    using Kind = Ruby::Outcome::Kind;
    source_ = &source;
    std::string code;
    for (size_t number = 1, first = 1;; ++number) {
      const std::optional<std::string> line = source(number, !code.empty());
      if (!line && code.empty()) return std::nullopt;
      if (code.empty()) first = number;
      if (line) code += Plain(*line, number) + "\n";
      const Ruby::Outcome outcome = ruby_.Run(code, first, line.has_value());
      if (outcome.kind == Kind::kUnfinished) continue;
      code.clear();
      if (outcome.kind == Kind::kExited) return outcome.status;
      if (outcome.kind == Kind::kFailed && stops_at_error_) {
        Log(Concat("ERROR ", outcome.text, "\n"));
        return 1;
      }
      if (!outcome.text.empty())
        console_.Line(Concat(outcome.kind == Kind::kDone ? "=> " : "ERROR: ", outcome.text));
      console_.Flush();
      if (!line) return std::nullopt;
    }
  }

 private:
  // Without what Windows adds.
  static std::string Plain(Text line, size_t number) {
    if (number == 1 && line.starts_with("\xef\xbb\xbf")) line.remove_prefix(3);
    return std::string(line.substr(0, line.size() - (line.ends_with('\r') ? 1 : 0)));
  }

  Value RunCommand(Text name, std::span<const Value> arguments) {
    const auto start = std::chrono::steady_clock::now();
    const Command& command = *std::ranges::find(Commands(), name, &Command::name);
    const auto finish = [&] {
      const std::chrono::duration<double> took = std::chrono::steady_clock::now() - start;
      if (name != "help") console_.Line(Concat("Took ", Fixed(took.count(), 4), " seconds"));
      console_.Flush();
    };
    Value result;
    try {
      if (arguments.size() < command.least || arguments.size() > command.most) {
        throw Error(ErrorCode::kUsage, Concat("wrong number of arguments (given ", arguments.size(),
                                              "); the form is ", Cut(command.examples, '\n').head));
      }
      Call call = {arguments, console_, [this] { return (*source_)(0, true); }};
      result = command.run(call);
      last_table_ = std::move(call.table);
    } catch (const Error& error) {
      if (stops_at_error_) {
        finish();
        throw;
      }
      console_.Line(Concat("\nERROR: ", error.what(), "\n\nFor usage try 'help \"", name, "\"'\n"));
    }
    finish();
    return result;
  }

  bool stops_at_error_;
  Console console_;
  const LineSource* source_ = nullptr;
  std::unique_ptr<Table> last_table_;  // While it is open, it is quick to open again.
  Ruby ruby_;
};

std::optional<int> RunScript(Session& session, const std::string& path) {
  std::string script;
  Pump(*OpenTextFile(path), [&script](Text bytes) { script += bytes; });
  Text rest = script;
  return session.Run([&rest](size_t /*number*/, bool /*continues*/) -> std::optional<std::string> {
    if (rest.empty()) return std::nullopt;
    return std::string(Cut(std::exchange(rest, Cut(rest, '\n').tail), '\n').head);
  });
}

std::optional<int> RunTerminal(Session& session) {
  session.console().Line(Concat("HBase Shell, in tusk " TUSK_VERSION
                                "\nType help for the commands, and exit to leave."));
  session.console().Flush();
  DefaultTableStore();
  MakeLocalFolders(TuskHome(), 0700);
  LineEditor editor(JoinPath(TuskHome(), "hbase_history"), [] {
    std::vector<std::string> words = CommandNames();
    try {
      std::ranges::move(DefaultTableStore().Tables(), std::back_inserter(words));
    } catch (const Error&) {  // NOLINT(bugprone-empty-catch): the next command will report it.
    }
    return words;
  });
  return session.Run([&editor](size_t number, bool continues) {
    return editor.Read(number == 0 ? ""
                                   : Concat("hbase:", PadLeft(Concat(number), 3, '0'),
                                            continues ? ":1* " : ":0> "));
  });
}

}  // namespace

int RunShell(Arguments arguments) {
  bool stops_at_error = false;
  Config overrides;
  for (; !arguments.empty() && arguments[0].starts_with('-'); arguments = arguments.subspan(1)) {
    const bool is_apart = arguments[0] == "-D" && arguments.size() > 1;
    if (is_apart || arguments[0].starts_with("-D")) {
      if (is_apart) arguments = arguments.subspan(1);
      const Halves property = Cut(Text(arguments[0]).substr(is_apart ? 0 : 2), '=');
      OverrideSite(overrides.Set(property.head, property.tail));
      if (property.found) continue;
    }
    stops_at_error = stops_at_error || arguments[0] == "-n" || arguments[0] == "--noninteractive";
    if (ListHas("-n --noninteractive -d --debug -r --return-values", ' ', arguments[0])) continue;
    Log("Usage: hbase shell [-n] [-Dname=value]... [SCRIPT [ARGUMENT]...]\n  -n  End with status 1 "
        "at the first "
        "error\n");
    return ListHas("-h --help", ' ', arguments[0]) ? 0 : 1;
  }
  // So that a file that cannot grow is an error, as a full disk is.
  static_cast<void>(std::signal(SIGXFSZ, SIG_IGN));
  Session session(stops_at_error, arguments.subspan(arguments.empty() ? 0 : 1));
  if (!arguments.empty()) {
    // As in HBase, a script that does not exit leaves the user at the prompt.
    const std::optional<int> status = RunScript(session, arguments[0]);
    if (status || stops_at_error || isatty(STDIN_FILENO) == 0) return status.value_or(0);
  }
  if (isatty(STDIN_FILENO) == 1 && isatty(STDOUT_FILENO) == 1)
    return RunTerminal(session).value_or(0);
  const auto read_line = [](size_t /*number*/, bool /*continues*/) {
    std::string line;
    return std::getline(std::cin, line) ? std::optional(line) : std::nullopt;
  };
  return session.Run(read_line).value_or(0);
}

}  // namespace tusk::cli::hbase
