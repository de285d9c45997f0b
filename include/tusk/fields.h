#pragma once

// The fields of a delimited file, whose input format is DelimitedInputFormat.

#include <vector>

#include "tusk/detail/buffer.h"
#include "tusk/text.h"

namespace tusk {

// How one file is laid out, as found from its name and its first rows.
struct Dialect {
  char separator = '|';
  bool has_quotes = false;       // As in RFC 4180.
  bool has_padding = false;      // Spaces after a separator are no part of the field.
  bool has_guards = false;       // An apostrophe before a formula is no part of it.
  bool doubts_points = false;    // It has semicolons, as files with decimal commas do.
  size_t width = 0;              // The fields of every row.
  size_t columns = 0;            // Fewer than that, if rows end in separators.
  std::vector<size_t> places{};  // Where each of the job's columns is.
  size_t needed = 0;             // One more than the last of those.
};

// Cuts rows into fields. It keeps its memory from one to the next.
class Fields {
 public:
  static constexpr Text kBadQuote = "a quote is not closed, or text follows it";

  // `row` is a Line's text, or is as padded. It counts every field, but only the first `needed` may
  // then be read. Returns false if a quote is out of place, and the row is then one field.
  bool Split(Text row, const Dialect& dialect, size_t needed = SIZE_MAX);

  size_t size() const { return size_; }

  // It is padded, and lasts until the next Split, and no longer than the row.
  Text operator[](size_t index) {
    const Text field = AsWritten(index);
    if (!has_quotes_) return field;
    const size_t quoted = field.starts_with('"') ? 1 : 0;
    if (is_simple_ && field.data()[quoted] != '\'') [[likely]] {
      return {field.data() + quoted, field.size() - 2 * quoted};
    }
    return Decode(index);
  }

  // With any quotes and padding.
  Text AsWritten(size_t index) const {
    const uint32_t* const ends = ends_.as<uint32_t>();
    const uint32_t begin = ends[index] + 1;
    return {row_.data() + begin, ends[index + 1] - begin};
  }

  // Whether there are only spaces in the fields from `first` on. They must all have been needed.
  bool AreBlank(size_t first = 0);

 private:
  // For rows with padding, or with quotes in unquoted fields.
  bool SplitSlowly();
  Text Decode(size_t index);

  Text row_;
  const Dialect* dialect_ = nullptr;
  size_t size_ = 0;
  bool has_quotes_ = false;
  bool is_simple_ = false;  // Taking off a field's outer quotes is all that it needs.
  detail::Buffer ends_;     // Of each field, after one at -1.
  detail::Buffer unquoted_;
};

}  // namespace tusk
