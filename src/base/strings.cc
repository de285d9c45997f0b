#include "base/strings.h"

#include <algorithm>
#include <array>
#include <bit>
#include <charconv>

#include "tusk/numbers.h"

namespace tusk {
namespace {

// The size of the printable UTF-8 character that `text` starts with, or zero.
size_t PrintableSize(Text text) {
  const auto lead = static_cast<unsigned char>(text.front());
  if (lead < 0x80) return lead >= ' ' && lead != 0x7f ? 1 : 0;
  const auto size = static_cast<size_t>(std::countl_one(lead));
  if (size < 2 || size > 4 || size > text.size()) return 0;
  uint32_t code = lead & (0x7fU >> size);
  for (const char byte : text.substr(1, size - 1)) {
    if ((byte & 0xc0) != 0x80) return 0;
    code = code << 6 | (byte & 0x3f);
  }
  constexpr std::array<uint32_t, 5> kLeast = {0, 0, 0xa0, 0x800, 0x10000};
  const bool is_surrogate = code >= 0xd800 && code < 0xe000;
  return code >= kLeast[size] && code <= 0x10ffff && !is_surrogate ? size : 0;
}

}  // namespace

std::vector<Text> SplitList(Text list, char separator) {
  std::vector<Text> items;
  for (Halves rest = {.head = {}, .tail = list}; !rest.tail.empty();) {
    rest = Cut(rest.tail, separator);
    if (!rest.head.empty()) items.push_back(rest.head);
  }
  return items;
}

bool ListHas(Text list, char separator, Text item) {
  return std::ranges::count(SplitList(list, separator), item) > 0;
}

std::string Join(const std::vector<std::string>& items, Text separator) {
  std::string joined;
  for (const std::string& item : items)
    joined += Concat(&item == items.data() ? "" : separator, item);
  return joined;
}

std::string PadLeft(Text text, size_t width, char padding) {
  return std::string(width - std::min(width, text.size()), padding).append(text);
}

std::string PadRight(Text text, size_t width) {
  return std::string(text).append(width - std::min(width, text.size()), ' ');
}

std::string ShellQuote(Text text) {
  std::string quoted = "'";
  for (const char byte : text) quoted += byte == '\'' ? "'\\''" : std::string(1, byte);
  return quoted + "'";
}

Text TrimLines(Text text) {
  text.remove_prefix(std::min(text.find_first_not_of(" \t\r\n"), text.size()));
  return text.substr(0, text.find_last_not_of(" \t\r\n") + 1);
}

std::string Hex(Text bytes) {
  std::string digits;
  for (const char byte : bytes) digits += HexByte(byte);
  return digits;
}

std::string Octal(unsigned number) {
  std::array<char, 11> digits{};
  return {digits.begin(), std::to_chars(digits.begin(), digits.end(), number, 8).ptr};
}

std::string HexByte(char byte) {
  constexpr Text kHex = "0123456789abcdef";
  return {kHex[byte >> 4 & 15], kHex[byte & 15]};
}

std::string Escape(Text text) {
  std::string escaped;
  while (!text.empty()) {
    const size_t size = PrintableSize(text);
    escaped += size > 0 ? text.substr(0, size) : Concat("\\x", HexByte(text.front()));
    text.remove_prefix(std::max<size_t>(size, 1));
  }
  return escaped;
}

std::string AsciiLowercase(Text text) {
  std::string lower(text);
  for (char& byte : lower) {
    if (byte >= 'A' && byte <= 'Z') byte += 'a' - 'A';
  }
  return lower;
}

std::string AsciiUppercase(Text text) {
  std::string upper(text);
  for (char& byte : upper) {
    if (byte >= 'a' && byte <= 'z') byte -= 'a' - 'A';
  }
  return upper;
}

std::string FormatBytes(uint64_t bytes) {
  if (bytes < 1024) return Concat(bytes, " B");
  constexpr std::array<Text, 4> kUnits = {"KiB", "MiB", "GiB", "TiB"};
  size_t unit = 0;
  double amount = static_cast<double>(bytes) / 1024;
  for (; amount >= 1024 && unit + 1 < kUnits.size(); ++unit) amount /= 1024;
  std::string number = Fixed(amount, 1);
  if (number.ends_with(".0")) number.resize(number.size() - 2);
  return Concat(number, " ", kUnits[unit]);
}

}  // namespace tusk
