#pragma once

#include <functional>
#include <optional>

#include "cli/hbase/value.h"

// NOLINTBEGIN(readability-identifier-naming): the names are mruby's.
struct mrb_state;
struct mrbc_context;
// NOLINTEND(readability-identifier-naming)

namespace tusk::cli::hbase {

// An interpreter in which the shell's commands are methods. Variables last from one statement to
// the next.
class Ruby {
 public:
  // An Error that it throws becomes a Ruby exception.
  using Runner = std::function<Value(Text command, std::span<const Value> arguments)>;

  struct Outcome {
    enum class Kind : uint8_t { kUnfinished, kDone, kFailed, kExited };

    Kind kind;
    std::string text{};  // The result unless it is nil, or what went wrong.
    int status = 0;
  };

  Ruby(const std::vector<std::string>& commands, const std::vector<std::string>& argv,
       Runner runner);
  Ruby(const Ruby&) = delete;
  Ruby& operator=(const Ruby&) = delete;
  ~Ruby();

  // `first_line` is the number of its first line. If more may follow, it need not be whole.
  Outcome Run(const std::string& code, size_t first_line, bool more_may_follow);

 private:
  friend struct Bindings;

  Outcome TakeException();

  mrb_state* state_;
  mrbc_context* context_;
  Value commands_;
  Runner runner_;
};

}  // namespace tusk::cli::hbase
