#include "tusk/config.h"

#include <array>

#include "base/old_names.h"
#include "base/strings.h"
#include "tusk/error.h"
#include "tusk/numbers.h"

namespace tusk {
namespace {

// The value is left out of the message, since it may be a secret and messages get logged.
template <class T>
T Require(const std::optional<T>& value, Text name, Text expected) {
  if (!value) throw Error(ErrorCode::kUsage, Concat(name, " must be ", expected));
  return *value;
}

std::optional<uint64_t> ParseSize(Text text) {
  const std::string lower = AsciiLowercase(Trim(text));
  Text number = lower;
  if (number.ends_with("ib")) number.remove_suffix(2);
  if (number.ends_with('b')) number.remove_suffix(1);
  const size_t unit = number.empty() ? Text::npos : Text("kmgt").find(number.back());
  if (unit == Text::npos) {
    const std::optional<int64_t> bytes = ParseInt(number);
    return bytes >= 0 ? std::optional<uint64_t>(bytes) : std::nullopt;
  }
  number.remove_suffix(1);
  const double bytes =
      ParseDouble(number).value_or(-1) * static_cast<double>(uint64_t{1} << 10 * (unit + 1));
  if (bytes < 0 || bytes >= 0x1p63) return std::nullopt;
  return static_cast<uint64_t>(bytes);
}

}  // namespace

Config& Config::Set(Text name, Text value) {
  entries_[std::string(CurrentName(name))] = value;
  return *this;
}

Config& Config::SetInt(Text name, int64_t value) { return Set(name, std::to_string(value)); }

Config& Config::SetDouble(Text name, double value) {
  std::array<char, detail::kMaxNumberSize> text{};
  return Set(name, Text(text.data(), detail::WriteFloat(text.data(), value)));
}

bool Config::Has(Text name) const { return entries_.contains(CurrentName(name)); }

std::string Config::Get(Text name, Text fallback) const {
  const auto found = entries_.find(CurrentName(name));
  return found == entries_.end() ? std::string(fallback) : found->second;
}

int64_t Config::GetInt(Text name, int64_t fallback) const {
  return Has(name) ? Require(ParseInt(Get(name)), name, "an integer") : fallback;
}

double Config::GetDouble(Text name, double fallback) const {
  return Has(name) ? Require(ParseDouble(Get(name)), name, "a number") : fallback;
}

bool Config::GetBool(Text name, bool fallback) const {
  if (!Has(name)) return fallback;
  const std::string value = AsciiLowercase(Trim(Get(name)));
  const bool known = value == "true" || value == "false";
  return Require(known ? std::optional(value == "true") : std::nullopt, name, "true or false");
}

uint64_t Config::GetSize(Text name, uint64_t fallback) const {
  return Has(name) ? Require(ParseSize(Get(name)), name, "a size, such as 512M or 4G") : fallback;
}

}  // namespace tusk
