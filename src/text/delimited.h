#pragma once

// The rules for delimited files, which docs/import.md states.

#include <optional>

#include "text/line_reader.h"
#include "tusk/fields.h"

namespace tusk {

struct DelimitedOptions {
  std::optional<char> separator{};
  std::optional<bool> has_header{};
  bool keeps_spaces = false;
  // The name of each column that a row has, in their usual order. It may be "family:qualifier", or
  // empty if it has none.
  std::vector<std::string> names{};
};

// By its name alone. It has no width.
Dialect DialectOfFile(Text path, std::optional<char> separator);
// Takes one character, or "tab" or "\t".
char ParseSeparator(Text text);

// As IndexLines from the start, but a line end within quotes does not end a row.
size_t IndexRows(const Dialect& dialect, bool at_end, InputBlock& block);

struct FileLayout {
  Dialect dialect;
  size_t data_start = 0;  // After any mark, title and header.
};

// From the start of a file, which is in `head`. Throws if the layout is in doubt.
FileLayout FindLayout(Text path, const DelimitedOptions& options, bool at_end, InputBlock& head);

// Whether a spreadsheet would run the text as a formula, once any apostrophes before it had gone.
bool NeedsApostrophe(Text text);

}  // namespace tusk
