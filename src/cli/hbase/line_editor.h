#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "base/lazy_library.h"

namespace tusk::cli::hbase {

// Reads from the terminal, with editing, history and completion. There may be only one.
class LineEditor {
 public:
  // `words` returns all that can be completed.
  LineEditor(std::string history_file, std::function<std::vector<std::string>()> words);

  // Nothing at the end of the input.
  std::optional<std::string> Read(const std::string& prompt);

 private:
  LazyLibrary library_{"libedit.so.2"};
  std::string history_file_;
};

}  // namespace tusk::cli::hbase
