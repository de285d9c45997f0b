#pragma once

// The rules for delimited files, which docs/import.md states.

#include <optional>

#include "text/line_reader.h"
#include "tusk/fields.h"

namespace tusk {

struct DelimitedOptions {
  std::optional<char> separator{};
  std::optional<bool> has_header{};
  bool is_raw = false;  // Keeps padding, and apostrophes before formulas.
  bool has_decimal_points = false;
  // The name of each column that a row has, in their usual order. It may be "family:qualifier", or
  // empty if it has none.
  std::vector<std::string> names{};
  // If not, `names` are only some of the columns, in any order, and the file says how many there
  // are. "#2" is then the third, and "=name" is the one that the header so names.
  bool lists_all = true;
};

// By its name alone. It has no width.
Dialect DialectOfFile(Text path, std::optional<char> separator);
// Takes one character, or "tab" or "\t".
char ParseSeparator(Text text);

// As IndexLines from the start, but a line end within quotes does not end a row. It numbers
// the rows' lines on from `lines`, which it advances.
size_t IndexRows(const Dialect& dialect, bool at_end, InputBlock& block, uint64_t& lines);

struct FileLayout {
  Dialect dialect;
  size_t data_start = 0;  // After any mark, title and header.
  uint64_t lines_before = 0;
  std::vector<std::string> first_row{};  // That is no title, in lower case.
};

// From the start of a file, which is in `head`. Throws if the layout is in doubt.
FileLayout FindLayout(Text path, const DelimitedOptions& options, bool at_end, InputBlock& head);

// Whether the number is such as 1.250.
bool MayGroupThousands(Text number);
// Follows such a number in a message, if its file's dialect doubts points.
inline constexpr Text kDoubtfulPoint =
    " may have a point between thousands; remove those, or give --decimal-point";

// Whether a spreadsheet would run the text as a formula, once any apostrophes before it had gone.
bool NeedsApostrophe(Text text);

}  // namespace tusk
