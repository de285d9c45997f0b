#pragma once

// Numbers from text and back, with no locale and no silent rounding.

#include <array>
#include <cstdint>
#include <optional>
#include <string>

#include "tusk/detail/bits.h"
#include "tusk/text.h"

#ifdef __SSE2__
#include <emmintrin.h>
#endif

namespace tusk {
namespace detail {

inline constexpr size_t kMaxNumberSize = 32;
inline constexpr uint64_t kEightZeros = 0x3030303030303030;
inline constexpr uint64_t kEightDigits = 100'000'000;

// Takes sixteen characters, each XORed with '0'. Returns false unless they are all digits.
inline bool JoinDigits(uint64_t high, uint64_t low, uint64_t& value) {
  using Halves = uint64_t __attribute__((vector_size(16)));
  using Pairs = uint16_t __attribute__((vector_size(16)));
  const Halves digits = {high, low};
  const Pairs pairs = std::bit_cast<Pairs>(digits) * (10 << 8 | 1) >> 8;
#ifdef __SSE2__
  const __m128i fours =
      _mm_madd_epi16(std::bit_cast<__m128i>(pairs), _mm_set1_epi32(1 << 16 | 100));
  const auto eights = static_cast<uint64_t>(_mm_cvtsi128_si64(
      _mm_madd_epi16(_mm_packs_epi32(fours, fours), _mm_set1_epi32(1 << 16 | 10'000))));
  value = (eights & UINT32_MAX) * kEightDigits + (eights >> 32);
  return _mm_movemask_epi8(_mm_adds_epu8(std::bit_cast<__m128i>(digits), _mm_set1_epi8(0x76))) == 0;
#else
  const Halves fours = std::bit_cast<Halves>(pairs) * (100 << 16 | 1) >> 16 & 0x0000ffff0000ffff;
  const Halves eights = fours * (uint64_t{10'000} << 32 | 1) >> 32;
  value = eights[0] * kEightDigits + eights[1];
  const Halves excess = digits | (digits + 0x7676767676767676);
  return ((excess[0] | excess[1]) & 0x8080808080808080) == 0;
#endif
}

// The four characters of each number below 10,000, with leading zeros.
extern const std::array<uint32_t, 10'000> kFourDigits;

// Writes at most 20 digits into a padded buffer, and returns their end.
[[gnu::always_inline]] inline char* WriteUnsigned(char* to, uint64_t value) {
  const auto eight_digits = [](uint64_t part) {
    const uint32_t high = static_cast<uint32_t>(part) / 10'000;
    return kFourDigits[high] | uint64_t{kFourDigits[part - high * uint64_t{10'000}]} << 32;
  };
  const auto write_leading = [&](uint64_t part) {
    const uint64_t digits = eight_digits(part);
    const auto zero_bits = std::countr_zero((digits ^ kEightZeros) | uint64_t{1} << 56) & 56U;
    Store(to, digits >> zero_bits);
    to += 8 - zero_bits / 8;
  };
  const auto write_eight = [&](uint64_t part) {
    Store(to, eight_digits(part));
    to += 8;
  };
  if (value < kEightDigits) {
    write_leading(value);
    return to;
  }
  const uint64_t high = value / kEightDigits;
  if (high < kEightDigits) {
    write_leading(high);
  } else {
    write_leading(high / kEightDigits);
    write_eight(high % kEightDigits);
  }
  write_eight(value - high * kEightDigits);
  return to;
}

[[gnu::always_inline]] inline char* WriteSigned(char* to, int64_t value) {
  const auto bits = static_cast<uint64_t>(value);
  const auto negative = static_cast<uint64_t>(value >> 63);
  *to = '-';
  return WriteUnsigned(to + (negative & 1), (bits ^ negative) - negative);
}

// The shortest text that reads back as `value`.
char* WriteFloat(char* to, double value);
char* WriteFloat(char* to, float value);

bool ParseAnyInt(Text text, int64_t& value);

// Reads 1 to 16 plain digits with no loop, and no load outside `text`.
inline bool ParseFewDigits(Text text, uint64_t& value) {
  const size_t size = text.size();
  if (size - 1 >= 16) return false;
  const char* const begin = text.data();
  uint64_t high = 0;
  uint64_t low = 0;
  if (size >= 8) {
    // Two shifts, since one of 64 bits is undefined.
    high = (Load<uint64_t>(begin) ^ kEightZeros) << (4 * (16 - size)) << (4 * (16 - size));
    low = Load<uint64_t>(begin + size - 8) ^ kEightZeros;
  } else {
    const auto byte_at = [begin](size_t at) {
      return uint64_t{Load<uint8_t>(begin + at)} << 8 * at;
    };
    low = size >= 4
              ? Load<uint32_t>(begin) | uint64_t{Load<uint32_t>(begin + size - 4)} << 8 * (size - 4)
              : byte_at(0) | byte_at(size / 2) | byte_at(size - 1);
    low = (low ^ kEightZeros) << 8 * (8 - size);
  }
  return JoinDigits(high, low, value);
}

}  // namespace detail

// A decimal integer that fits 64 bits. It may have a sign, leading zeros and spaces around it.
inline std::optional<int64_t> ParseInt(Text text) {
  if (text.empty()) return std::nullopt;
  const uint64_t negative = text.front() == '-' ? 1 : 0;
  uint64_t magnitude = 0;
  if (detail::ParseFewDigits({text.data() + negative, text.size() - negative}, magnitude))
      [[likely]] {
    return static_cast<int64_t>((magnitude ^ -negative) + negative);
  }
  int64_t value = 0;
  if (detail::ParseAnyInt(text, value)) return value;
  return std::nullopt;
}

// The nearest double, with a sign, an exponent and spaces allowed. NaN is refused, and so is a
// number too large or too small for a double; "inf" is read as written.
std::optional<double> ParseDouble(Text text);
std::optional<float> ParseFloat(Text text);

// Quicker than `text += std::to_string(value)`.
inline void AppendInt(std::string& text, int64_t value) {
  char digits[detail::kMaxNumberSize];
  text.append(digits, static_cast<size_t>(detail::WriteSigned(digits, value) - digits));
}

// `value` with exactly `decimals` digits after the point.
std::string Fixed(double value, int decimals);

}  // namespace tusk
