#pragma once

// Exact decimal numbers, which remember how they were written.

#include <cstdint>

#include "tusk/context.h"
#include "tusk/numbers.h"

namespace tusk::jobs::query {

using Int128 [[gnu::aligned(8)]] = __int128_t;

struct Spelling {
  static constexpr uint8_t kMinus = 1;
  static constexpr uint8_t kPlus = 2;
  static constexpr uint8_t kPoint = 4;
  static constexpr int kExponentSignShift = 3;  // Of kMinus or kPlus.
  static constexpr uint8_t kCapitalE = 32;

  uint8_t marks = 0;
  uint8_t whole_digits = 0;
  uint8_t decimals = 0;
  uint8_t exponent_digits = 0;
};

// digits / 10^scale. All zeros is no number, as an empty field is.
struct Decimal {
  static constexpr int kMostDigits = 38;

  Int128 digits = 0;
  int32_t scale = 0;
  Spelling spelling{};

  bool empty() const { return (spelling.whole_digits | spelling.decimals) == 0; }
};

enum class Parsed : uint8_t { kNumberOrEmpty, kNotANumber, kTooLong };

// Takes a sign, an exponent, and spaces around it all. `point` is the decimal mark.
Parsed ParseDecimal(Text text, char point, Decimal& number);

// The same for a padded text. It reads most numbers with no loop, and no branch on their length.
[[gnu::always_inline]] inline Parsed ParsePaddedDecimal(Text text, char point, Decimal& number) {
  using Wide = __uint128_t;
  using Bytes = char __attribute__((vector_size(16)));
  const size_t minus = text.data()[0] == '-' ? 1 : 0;
  const size_t size = text.size() - minus;
  if (size - 1 >= 16) [[unlikely]] {
    return ParseDecimal(text, point, number);
  }
  // The last digit goes in the top byte, and then those before the point move up to cover it.
  const Wide aligned = std::bit_cast<Wide>(detail::Load<Bytes>(text.data() + minus) ^ '0')
                       << 8 * (16 - size);
  const auto points =
      std::bit_cast<Wide>(std::bit_cast<Bytes>(aligned) == static_cast<char>(point ^ '0'));
  const size_t has_point = points != 0 ? 1 : 0;
  const Wide covered = (points ^ (points - 1)) & -Wide{has_point};
  const Wide moved = covered << 7 | covered;
  const Wide digits = (aligned << 8 & moved) | (aligned & ~moved);
  const auto bits = [](uint64_t mask) {
    return (mask & 0x0101010101010101) * 0x0101010101010101 >> 56;
  };
  const size_t decimals =
      (16 - bits(static_cast<uint64_t>(moved)) - bits(static_cast<uint64_t>(moved >> 64))) % 16;
  uint64_t magnitude = 0;
  if (!detail::JoinDigits(static_cast<uint64_t>(digits), static_cast<uint64_t>(digits >> 64),
                          magnitude) ||
      size == has_point) [[unlikely]] {
    return ParseDecimal(text, point, number);
  }
  number = {static_cast<int64_t>((magnitude ^ -minus) + minus),
            static_cast<int32_t>(decimals),
            {static_cast<uint8_t>(minus * Spelling::kMinus | has_point * Spelling::kPoint),
             static_cast<uint8_t>(size - has_point - decimals), static_cast<uint8_t>(decimals), 0}};
  return Parsed::kNumberOrEmpty;
}

// `label` names the column that the text is in.
std::string DescribeBadNumber(Text label, Text text, Parsed parsed, char point);

int CompareRescaled(const Decimal& a, const Decimal& b);

// Negative if `a` is less, and positive if it is greater.
inline int Compare(const Decimal& a, const Decimal& b) {
  if (a.scale != b.scale) return CompareRescaled(a, b);
  return (a.digits > b.digits ? 1 : 0) - (a.digits < b.digits ? 1 : 0);
}

// digits * 10^places. Returns false if that overflows.
bool ShiftLeft(Int128& digits, int places);

void PrintAsWritten(const Decimal& number, char point, mr::TextBuilder& out);
// With `scale` digits after the point, which is not negative.
void PrintFixed(Int128 digits, int scale, char point, mr::TextBuilder& out);

}  // namespace tusk::jobs::query
