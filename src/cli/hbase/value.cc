#include "cli/hbase/value.h"

#include <algorithm>

#include "base/strings.h"
#include "tusk/error.h"
#include "tusk/numbers.h"

namespace tusk::cli::hbase {
namespace {

[[noreturn]] void Expected(Text kind, const Value& value) {
  const Text found = value.is_nil() ? "nil" : value.is_hash() ? "a hash" : "an array";
  throw Error(ErrorCode::kUsage,
              Concat("expected ", kind, ", not ",
                     value.kind > Value::Kind::kString || value.is_nil() ? std::string(found)
                                                                         : Quote(value.text)));
}

}  // namespace

Value Value::Strings(const std::vector<std::string>& texts) {
  Value array = {Kind::kArray};
  for (const std::string& text : texts) array.items.push_back(String(text));
  return array;
}

const std::string& Value::AsText() const {
  if (kind > Kind::kString) Expected("a string", *this);
  return text;
}

int64_t Value::AsInteger() const {
  const std::optional<int64_t> number = ParseInt(text);
  if (!number) Expected("an integer", *this);
  return *number;
}

bool Value::AsBoolean() const {
  const std::string word = AsciiLowercase(text);
  if (!is_nil() && word != "true" && word != "false") Expected("true or false", *this);
  return word == "true";
}

std::span<const Value> Value::AsList() const {
  return kind == Kind::kArray || is_nil() ? std::span(items) : std::span(this, 1);
}

const Value& Value::operator[](Text key) const {
  static const Value nil;
  const auto found = std::ranges::find(keys, key);
  return found == keys.end() ? nil : items[found - keys.begin()];
}

void Value::CheckKeys(Text known) const {
  if (!is_nil() && !is_hash()) Expected("a hash, such as {LIMIT => 10}", *this);
  for (const std::string& key : keys) {
    if (!ListHas(known, ' ', key))
      throw Error(ErrorCode::kUsage,
                  Concat("tusk knows no option ", Quote(key), " for this command"));
  }
}

}  // namespace tusk::cli::hbase
