#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "tusk/text.h"

namespace tusk::cli::hbase {

// An argument of a shell command, or its result. A getter throws kUsage if it is of another kind.
// NOLINTNEXTLINE(misc-no-recursion): it is a tree.
struct Value {
  enum class Kind : uint8_t { kNil, kBoolean, kInteger, kString, kArray, kHash, kTable };

  static Value Boolean(bool value) { return {Kind::kBoolean, value ? "true" : "false"}; }
  static Value Integer(int64_t value) { return {Kind::kInteger, std::to_string(value)}; }
  static Value String(Text text) { return {Kind::kString, std::string(text)}; }
  static Value Strings(const std::vector<std::string>& texts);

  bool is_nil() const { return kind == Kind::kNil; }
  bool is_hash() const { return kind == Kind::kHash; }

  // Of anything but an array or a hash, as Ruby's to_s.
  const std::string& AsText() const;
  int64_t AsInteger() const;
  bool AsBoolean() const;
  // An array's items, or else itself alone.
  std::span<const Value> AsList() const;
  // Nil if this is not a hash with that key.
  const Value& operator[](Text key) const;
  // Throws unless this is nil, or a hash whose keys are all in the list, which has spaces.
  void CheckKeys(Text known) const;

  Kind kind = Kind::kNil;
  std::string text{};
  std::vector<Value> items{};
  std::vector<std::string> keys{};  // Of a hash's items.
};

}  // namespace tusk::cli::hbase
