#include "jobs/query/decimal.h"

#include <algorithm>

namespace tusk::jobs::query {
namespace {

constexpr size_t kLongestNumber = 200;
constexpr size_t kLongestExponent = 3;

Text TakeDigits(Text& text) {
  const Text digits(text.begin(),
                    std::ranges::find_if(text, [](char c) { return c < '0' || c > '9'; }));
  text.remove_prefix(digits.size());
  return digits;
}

bool Take(Text& text, char byte) {
  const bool has_it = text.starts_with(byte);
  text.remove_prefix(has_it ? 1 : 0);
  return has_it;
}

uint8_t TakeSign(Text& text) {
  if (Take(text, '-')) return Spelling::kMinus;
  return Take(text, '+') ? Spelling::kPlus : 0;
}

void PrintSign(unsigned marks, mr::TextBuilder& out) {
  if ((marks & Spelling::kMinus) != 0) out.Append('-');
  if ((marks & Spelling::kPlus) != 0) out.Append('+');
}

// With zeros before it, to make at least `count` digits.
// NOLINTNEXTLINE(misc-no-recursion): it goes two deep at most.
void PrintMagnitude(Int128 digits, size_t count, mr::TextBuilder& out) {
  const __uint128_t magnitude = digits < 0 ? -static_cast<__uint128_t>(digits) : digits;
  if (magnitude > UINT64_MAX) {
    constexpr size_t kLowDigits = 18;
    constexpr uint64_t kLowLimit = 1'000'000'000'000'000'000;
    PrintMagnitude(static_cast<Int128>(magnitude / kLowLimit), count - std::min(count, kLowDigits),
                   out);
    return PrintMagnitude(static_cast<Int128>(magnitude % kLowLimit), kLowDigits, out);
  }
  char* const to = out.Reserve(count + detail::kMaxNumberSize);
  const auto size =
      static_cast<size_t>(detail::WriteUnsigned(to, static_cast<uint64_t>(magnitude)) - to);
  if (size < count) {
    std::memmove(to + count - size, to, size);
    std::memset(to, '0', count - size);
  }
  out.Advance(std::max(size, count));
}

void InsertPoint(size_t decimals, char point, mr::TextBuilder& out) {
  char* const at = out.Reserve(1) - decimals;
  for (size_t i = decimals; i > 0; --i) at[i] = at[i - 1];
  *at = point;
  out.Advance(1);
}

}  // namespace

Parsed ParseDecimal(Text text, char point, Decimal& number) {
  number = {};
  text = Trim(text);
  if (text.empty()) return Parsed::kNumberOrEmpty;
  const size_t size = text.size();
  uint8_t marks = TakeSign(text);
  const Text whole = TakeDigits(text);
  if (Take(text, point)) marks |= Spelling::kPoint;
  const Text decimals = TakeDigits(text);
  if (text.starts_with('E')) marks |= Spelling::kCapitalE;
  const bool has_exponent = Take(text, 'e') || Take(text, 'E');
  const uint8_t exponent_sign = has_exponent ? TakeSign(text) : 0;
  const Text exponent = TakeDigits(text);
  if (!text.empty() || (whole.empty() && decimals.empty()) || has_exponent == exponent.empty())
    return Parsed::kNotANumber;
  if (size > kLongestNumber || exponent.size() > kLongestExponent) return Parsed::kTooLong;

  int significant = 0;
  for (const Text part : {whole, decimals}) {
    for (const char digit : part) {
      significant += significant > 0 || digit != '0' ? 1 : 0;
      if (significant > Decimal::kMostDigits) return Parsed::kTooLong;
      number.digits = number.digits * 10 + (digit - '0');
    }
  }
  if ((marks & Spelling::kMinus) != 0) number.digits = -number.digits;
  const int64_t power =
      ParseInt(exponent).value_or(0) * (exponent_sign == Spelling::kMinus ? -1 : 1);
  number.scale = static_cast<int32_t>(std::ssize(decimals) - power);
  number.spelling = {static_cast<uint8_t>(marks | exponent_sign << Spelling::kExponentSignShift),
                     static_cast<uint8_t>(whole.size()), static_cast<uint8_t>(decimals.size()),
                     static_cast<uint8_t>(exponent.size())};
  return Parsed::kNumberOrEmpty;
}

bool ShiftLeft(Int128& digits, int places) {
  constexpr auto kMost = static_cast<__int128_t>(~__uint128_t{0} / 20);
  for (; places > 0 && digits != 0; --places) {
    if (digits > kMost || digits < -kMost) return false;
    digits *= 10;
  }
  return true;
}

int CompareRescaled(const Decimal& a, const Decimal& b) {
  Int128 left = a.digits;
  Int128 right = b.digits;
  // One that overflows is further from zero than the other.
  if (!ShiftLeft(left, b.scale - a.scale)) return left > 0 ? 1 : -1;
  if (!ShiftLeft(right, a.scale - b.scale)) return right > 0 ? -1 : 1;
  return (left > right ? 1 : 0) - (left < right ? 1 : 0);
}

void PrintAsWritten(const Decimal& number, char point, mr::TextBuilder& out) {
  const Spelling spelling = number.spelling;
  PrintSign(spelling.marks, out);
  PrintMagnitude(number.digits, spelling.whole_digits + spelling.decimals, out);
  if ((spelling.marks & Spelling::kPoint) != 0) InsertPoint(spelling.decimals, point, out);
  if (spelling.exponent_digits == 0) return;
  out.Append((spelling.marks & Spelling::kCapitalE) != 0 ? 'E' : 'e');
  PrintSign(spelling.marks >> Spelling::kExponentSignShift, out);
  PrintMagnitude(spelling.decimals - number.scale, spelling.exponent_digits, out);
}

void PrintFixed(Int128 digits, int scale, char point, mr::TextBuilder& out) {
  if (digits < 0) out.Append('-');
  PrintMagnitude(digits, scale + 1, out);
  if (scale > 0) InsertPoint(scale, point, out);
}

}  // namespace tusk::jobs::query
