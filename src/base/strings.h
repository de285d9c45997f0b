#pragma once

#include <concepts>
#include <cstdint>
#include <string>
#include <vector>

#include "tusk/text.h"

namespace tusk {

// Joins texts and integers.
template <class... Parts>
std::string Concat(const Parts&... parts) {
  std::string joined;
  const auto append = [&joined]<class Part>(const Part& part) {
    if constexpr (std::integral<Part> && !std::same_as<Part, char>) {
      joined += std::to_string(part);
    } else {
      joined += part;
    }
  };
  (append(parts), ...);
  return joined;
}

// The items of a list such as "a,b". Empty ones are left out.
std::vector<Text> SplitList(Text list, char separator);
bool ListHas(Text list, char separator, Text item);
std::string Join(const std::vector<std::string>& items, Text separator);

// Without the spaces, tabs and line ends around it.
Text TrimLines(Text text);

std::string PadLeft(Text text, size_t width, char padding = ' ');
std::string PadRight(Text text, size_t width);

// Two lower-case digits for a byte.
std::string HexByte(char byte);
std::string Hex(Text bytes);
std::string Octal(unsigned number);

// As one word of a shell command.
std::string ShellQuote(Text text);

// Writes all but printable UTF-8 as \xNN, so that a name or a record cannot drive the terminal.
std::string Escape(Text text);

std::string AsciiLowercase(Text text);
std::string AsciiUppercase(Text text);

// Such as "12.5 MiB".
std::string FormatBytes(uint64_t bytes);

}  // namespace tusk
