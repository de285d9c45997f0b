#pragma once

// The fields of a delimited file, whose input format is DelimitedInputFormat.

#include <string>
#include <vector>

#include "tusk/text.h"

namespace tusk {

// How one file is laid out, as found from its name and its first rows.
struct Dialect {
  char separator = '|';
  bool has_quotes = false;   // As in RFC 4180.
  bool has_padding = false;  // Spaces after a separator are no part of the field.
  size_t width = 0;          // Of every row.
  // Where each of the job's columns is. Fields past the last of them must be empty.
  std::vector<size_t> places{};
};

// Cuts rows into fields. It keeps its memory from one to the next.
class Fields {
 public:
  // Returns false if a quote is out of place. `row` is a Line's text, or is as padded.
  bool Split(Text row, const Dialect& dialect);

  size_t size() const { return fields_.size(); }
  // It lasts until the next Split, and no longer than the row.
  Text operator[](size_t index) const { return fields_[index]; }
  // Whether there are only spaces in the fields from `first` on.
  bool AreBlank(size_t first = 0) const;

 private:
  bool SplitQuoted(Text row, const Dialect& dialect);

  std::vector<Text> fields_;
  std::string unquoted_;
};

}  // namespace tusk
