#pragma once

#include <cstdint>
#include <memory>
#include <optional>

#include "tusk/text.h"

namespace tusk {

// A regular expression in Java's syntax, over UTF-8. For one thread.
class JavaRegex {
 public:
  // Throws kUsage if the pattern is malformed, or has syntax that is Java's alone.
  explicit JavaRegex(Text pattern);
  ~JavaRegex();

  uint32_t groups() const;

  // Finds the next match at or after `from`, and moves `from` to where the one after may start.
  bool Find(Text text, size_t& from);
  // Of the last match. Nothing if the group took no part in it.
  std::optional<Text> Group(Text text, uint32_t group) const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace tusk
