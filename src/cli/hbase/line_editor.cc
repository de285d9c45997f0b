#include "cli/hbase/line_editor.h"

#include <editline/readline.h>

#include <clocale>
#include <cstring>
#include <memory>

namespace tusk::cli::hbase {
namespace {

std::function<std::vector<std::string>()> all_words;

// It is called with a `state` of zero, and then again until it has no more.
char* NextCompletion(const char* start, int state) {
  static std::vector<std::string> left;
  if (state == 0) {
    left = all_words();
    std::erase_if(left, [start](Text word) { return !word.starts_with(start); });
  }
  if (left.empty()) return nullptr;
  char* const word = strdup(left.back().c_str());
  left.pop_back();
  return word;
}

}  // namespace

LineEditor::LineEditor(std::string history_file, std::function<std::vector<std::string>()> words)
    : history_file_(std::move(history_file)) {
  static_cast<void>(std::setlocale(LC_CTYPE, ""));  // So that it edits characters, and not bytes.
  all_words = std::move(words);
  *TUSK_FIND(library_, rl_completion_entry_function) = NextCompletion;
  TUSK_FIND(library_, using_history)();
  TUSK_FIND(library_, stifle_history)(1000);
  TUSK_FIND(library_, read_history)(history_file_.c_str());
}

std::optional<std::string> LineEditor::Read(const std::string& prompt) {
  const std::unique_ptr<char, void (*)(void*)> line(TUSK_FIND(library_, readline)(prompt.c_str()),
                                                    std::free);
  if (!line) return std::nullopt;
  if (*line != '\0') {
    TUSK_FIND(library_, add_history)(line.get());
    TUSK_FIND(library_, write_history)(history_file_.c_str());
  }
  return line.get();
}

}  // namespace tusk::cli::hbase
