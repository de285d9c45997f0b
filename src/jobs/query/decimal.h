#pragma once

// Exact decimal numbers, which remember how they were written.

#include <cstdint>

#include "tusk/context.h"
#include "tusk/numbers.h"

namespace tusk::jobs::query {

using Int128 = __int128_t;

struct [[gnu::packed]] Spelling {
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
struct [[gnu::packed, gnu::may_alias]] Decimal {
  static constexpr int kMostDigits = 38;

  Int128 digits = 0;
  int32_t scale = 0;
  Spelling spelling{};

  bool empty() const { return (spelling.whole_digits | spelling.decimals) == 0; }
};

enum class Parsed : uint8_t { kNumberOrEmpty, kNotANumber, kTooLong };

// Takes a sign, an exponent, and spaces around it all. `point` is the decimal mark.
Parsed ParseDecimal(Text text, char point, Decimal& number);

// Digits with at most one point among them.
struct DigitRun {
  uint64_t value = 0;
  uint64_t count = 0;
  uint64_t decimals = 0;
  uint64_t points = 0;
  uint64_t faults = 0;

  // Takes from 1 to 8 more bytes, with no branch on what they are.
  [[gnu::always_inline]] void Append(const char* text, size_t size, char point) {
    // The last digit goes in the top byte, and then those before the point move up to cover it.
    const uint64_t bytes = (detail::Load<uint64_t>(text) ^ detail::kEightZeros) << 8 * (8 - size);
    const uint64_t found = detail::BytesEqualTo(bytes, static_cast<char>(point ^ '0'));
    const uint64_t has_point = found != 0 ? 1 : 0;
    const uint64_t moved = (found ^ (found - 1)) & -has_point;
    uint64_t digits = (bytes << 8 & moved) | (bytes & ~moved);
    faults |= (digits | (digits + 0x7676767676767676)) & 0x8080808080808080;
    digits = digits * (10 << 8 | 1) >> 8 & 0x00ff00ff00ff00ff;
    digits = digits * (100 << 16 | 1) >> 16 & 0x0000ffff0000ffff;
    static constexpr std::array<uint32_t, 9> kPowers = {
        1, 10, 100, 1000, 10'000, 100'000, 1'000'000, 10'000'000, 100'000'000};
    value = value * kPowers[size - has_point] + (digits * (uint64_t{10'000} << 32 | 1) >> 32);
    count += size - has_point;
    decimals += points * size + 7 - std::countr_zero(found | uint64_t{1} << 63) / 8;
    points += has_point;
  }
};

// The same for a padded text, and quicker for the usual kinds of number.
[[gnu::always_inline]] inline Parsed ParsePaddedDecimal(Text text, char point, Decimal& number) {
  constexpr size_t kLongestRun = 19;
  const uint64_t minus = text.data()[0] == '-' ? 1 : 0;
  const size_t size = text.size() - minus;
  if (size - 1 >= kLongestRun) [[unlikely]] {
    return ParseDecimal(text, point, number);
  }
  DigitRun run;
  run.Append(text.data() + minus, std::min<size_t>(size, 8), point);
  for (size_t at = 8; at < size; at += 8)
    run.Append(text.data() + minus + at, std::min<size_t>(size - at, 8), point);
  if (run.faults != 0 || run.points > 1 || run.count == 0) [[unlikely]] {
    return ParseDecimal(text, point, number);
  }
  number.digits = (Int128{run.value} ^ -Int128{minus}) + minus;
  const uint64_t marks = minus * Spelling::kMinus | run.points * Spelling::kPoint;
  number.scale = static_cast<int32_t>(run.decimals);
  number.spelling = std::bit_cast<Spelling>(
      static_cast<uint32_t>(marks | (run.count - run.decimals) << 8 | run.decimals << 16));
  return Parsed::kNumberOrEmpty;
}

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
