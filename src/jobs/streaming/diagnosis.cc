#include "jobs/streaming/diagnosis.h"

#include <algorithm>
#include <cctype>
#include <filesystem>
#include <fstream>
#include <set>
#include <span>

#include "base/strings.h"
#include "jobs/streaming/streaming.h"
#include "tusk/file_system.h"

namespace tusk::streaming {
namespace {

namespace fs = std::filesystem;

// Empty unless the file is text.
std::string FirstLine(const fs::path& path) {
  std::string head(256, '\0');
  std::error_code unreadable;
  if (!fs::is_regular_file(path, unreadable)) return {};
  head.resize(std::ifstream(path).read(head.data(), std::ssize(head)).gcount());
  return head.contains('\0') ? "" : std::string(Cut(head, '\n').head);
}

std::string SavedWithCrlf(Text name) {
  return Concat(Quote(name),
                " was saved with Windows line ends (CRLF); convert it with: sed -i 's/\\r$//' ",
                Escape(ShellQuote(BaseName(name))));
}

std::optional<std::string> FaultOfScript(const TaskFolder& folder, const std::string& word) {
  const std::string line = FirstLine(folder.FindProgram(word).value_or(""));
  if (line.empty()) return std::nullopt;
  if (line.ends_with('\r')) return SavedWithCrlf(word);
  if (line.starts_with("\xef\xbb\xbf#!")) {
    return Concat(Quote(word),
                  " has a byte-order mark before its #! line; save it as UTF-8 without one");
  }
  if (!line.starts_with("#!")) {
    if (word.ends_with(".sh")) return std::nullopt;
    return Concat(
        Quote(word),
        " does not start with a #! line, so sh ran it; add one, such as #!/usr/bin/env python3");
  }
  for (const Text part : SplitList(Text(line).substr(2), ' ')) {
    if (part.starts_with('-') || part.contains('=')) continue;
    if (!folder.FindProgram(std::string(part))) {
      return Concat(Quote(word), " needs the interpreter ", Quote(part),
                    ", which is not installed; install it, or change the #! line");
    }
    if (BaseName(part) != "env") break;
  }
  return std::nullopt;
}

// Advice, if the name is of a file in the launch folder that the task cannot see by that name.
std::optional<std::string> NotShipped(const Config& config, const TaskFolder& folder, Text name) {
  const fs::path here = folder.path();
  std::error_code ignored;
  if (name.starts_with('/') || fs::exists(here / name, ignored) ||
      !fs::is_regular_file(fs::path(config.Get(property::kLaunchFolder)) / name, ignored)) {
    return std::nullopt;
  }
  const Text base = BaseName(name);
  if (fs::exists(here / base, ignored)) {
    return Concat("a task finds the shipped ", Quote(name), " as ", Quote(base), "; use that name");
  }
  return Concat(Quote(name), " was not shipped to the tasks; add -files ", Escape(ShellQuote(name)),
                " before the other options",
                base == name ? "" : Concat(", and call it ", Quote(base)));
}

// The words of a line that speaks of something missing, as a file's name or a Python module's.
std::vector<std::string> NamesOfMissing(std::string line) {
  const std::string lower = AsciiLowercase(line);
  const auto says = [&lower](Text phrase) { return lower.contains(phrase); };
  if (!says("no such file") && !says("no module") && !says("not found") && !says("open")) return {};
  std::ranges::replace_if(line, [](char byte) { return Text("'\"`:,()").contains(byte); }, ' ');
  std::vector<std::string> names;
  for (const Text word : SplitList(line, ' '))
    names.push_back(Concat(word, says("no module") ? ".py" : ""));
  return names;
}

bool LooksLikeJavaClass(Text word) {
  const size_t dot = word.rfind('.');
  return dot != Text::npos && dot + 2 < word.size() && std::isupper(word[dot + 1] & 0x7f) != 0 &&
         !word.contains('/');
}

}  // namespace

void CheckProgram(const Config& config, Stage stage) {
  const std::vector<std::string> words = SplitCommand(CommandOf(config, stage));
  if (words.empty())
    throw Error(ErrorCode::kUsage, Concat("the ", NameOf(stage), "'s command is empty"));
  const std::string& word = words.front();
  const TaskFolder folder(config);
  if (folder.FindProgram(word)) return;
  std::string cause = "it is neither shipped with -files nor on the PATH";
  if (word.starts_with('/')) cause = "there is no such file";
  if (folder.FindProgram(word + "3"))
    cause = Concat("it is not installed, but ", Quote(word + "3"), " is");
  if (LooksLikeJavaClass(word)) cause = "tusk does not run Java classes; give a program";
  throw Error(ErrorCode::kJobFailed,
              Concat("cannot run the ", NameOf(stage), " ", Quote(word, 200), ": ",
                     NotShipped(config, folder, word).value_or(cause)));
}

std::vector<std::string> LikelyCauses(const Config& config, const TaskFolder& folder,
                                      const std::vector<std::string>& words,
                                      const std::vector<std::string>& errors) {
  std::set<std::string> causes;
  const auto add = [&causes](const std::optional<std::string>& cause) {
    if (cause) causes.insert(*cause);
  };
  add(FaultOfScript(folder, words.front()));
  const bool is_shell = ListHas("sh bash dash ksh zsh", ' ', BaseName(words.front()));
  for (const std::string& word : std::span(words).subspan(1)) {
    add(NotShipped(config, folder, word));
    if (is_shell && FirstLine(fs::path(folder.path()) / word).ends_with('\r'))
      add(SavedWithCrlf(word));
    if (ListHas("| || && ; < > >> 2>&1", ' ', word)) {
      add(Concat("no shell reads the command, so ", Quote(word),
                 " was only an argument; write sh -c '...'"));
    }
  }
  for (const std::string& line : errors) {
    for (const std::string& name : NamesOfMissing(line)) add(NotShipped(config, folder, name));
  }
  return {causes.begin(), causes.end()};
}

}  // namespace tusk::streaming
