#include "tusk/numbers.h"

#include <fast_float/fast_float.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <limits>

namespace tusk {
namespace {

// from_chars takes a minus but no plus.
Text WithoutPlus(Text text) {
  text = Trim(text);
  if (text.starts_with('+') && !text.starts_with("+-")) text.remove_prefix(1);
  return text;
}

// Plain notation where people expect it: to_chars alone would write 100000 as 1e+05.
template <class Float>
char* WriteShortest(char* to, Float value) {
  const Float magnitude = std::abs(value);
  const bool plain = value == 0 || (magnitude >= Float(1e-5) && magnitude < Float(1e16));
  return std::to_chars(to, to + detail::kMaxNumberSize, value,
                       plain ? std::chars_format::fixed : std::chars_format::scientific)
      .ptr;
}

template <class Float>
std::optional<Float> ParseNearest(Text text) {
  text = WithoutPlus(text);
  Float value = 0;
  const auto [end, error] = fast_float::from_chars(text.begin(), text.end(), value);
  if (error != std::errc() || end != text.end() || std::isnan(value)) return std::nullopt;
  if (value == 0 || std::isinf(value)) {
    // Either is right only if it was written so, and not reached by leaving the range.
    const Text mantissa = text.substr(0, text.find_first_of("eE"));
    if (mantissa.find_first_of("123456789") != Text::npos) return std::nullopt;
  }
  return value;
}

}  // namespace

constinit const std::array<uint32_t, 10'000> detail::kFourDigits = [] {
  std::array<uint32_t, 10'000> table{};
  for (uint32_t i = 0; i < table.size(); ++i) {
    table[i] = 0x30303030 | i / 1000 | i / 100 % 10 << 8 | i / 10 % 10 << 16 | i % 10 << 24;
  }
  return table;
}();

char* detail::WriteFloat(char* to, double value) { return WriteShortest(to, value); }
char* detail::WriteFloat(char* to, float value) { return WriteShortest(to, value); }

bool detail::ParseAnyInt(Text text, int64_t& value) {
  text = Trim(text);
  const bool negative = text.starts_with('-');
  text.remove_prefix(negative || text.starts_with('+') ? 1 : 0);
  if (text.empty()) return false;
  uint64_t magnitude = 0;
  for (size_t size = (text.size() - 1) % 16 + 1; !text.empty(); size = 16) {
    uint64_t part = 0;
    if (!ParseFewDigits(text.substr(0, size), part) ||
        __builtin_mul_overflow(magnitude, kEightDigits * kEightDigits, &magnitude) ||
        __builtin_add_overflow(magnitude, part, &magnitude)) {
      return false;
    }
    text.remove_prefix(size);
  }
  value = static_cast<int64_t>(negative ? -magnitude : magnitude);
  return magnitude <= uint64_t{INT64_MAX} + (negative ? 1 : 0);
}

std::optional<double> ParseDouble(Text text) { return ParseNearest<double>(text); }
std::optional<float> ParseFloat(Text text) { return ParseNearest<float>(text); }

std::string Fixed(double value, int decimals) {
  decimals = std::max(decimals, 0);
  std::string text(std::numeric_limits<double>::max_exponent10 + 4 + static_cast<size_t>(decimals),
                   0);
  const auto result = std::to_chars(text.data(), text.data() + text.size(), value,
                                    std::chars_format::fixed, decimals);
  text.resize(static_cast<size_t>(result.ptr - text.data()));
  return text;
}

}  // namespace tusk
