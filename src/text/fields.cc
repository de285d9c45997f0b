#include "tusk/fields.h"

#include <algorithm>
#include <bit>

#include "tusk/detail/bits.h"

namespace tusk {

bool Fields::Split(Text row, const Dialect& dialect) {
  if (dialect.has_padding) return SplitQuoted(row, dialect);
  const char separator = dialect.separator;
  const bool has_quotes = dialect.has_quotes;
  fields_.clear();
  const char* begin = row.data();
  for (size_t at = 0; at < row.size(); at += 8) {
    const auto word = detail::Load<uint64_t>(row.data() + at);
    const uint64_t within =
        row.size() - at >= 8 ? UINT64_MAX : ~(UINT64_MAX << 8 * (row.size() - at));
    if (has_quotes && (detail::BytesEqualTo(word, '"') & within) != 0)
      return SplitQuoted(row, dialect);
    for (uint64_t found = detail::BytesEqualTo(word, separator) & within; found != 0;
         found &= found - 1) {
      const char* const end = row.data() + at + std::countr_zero(found) / 8;
      fields_.emplace_back(begin, end);
      begin = end + 1;
    }
  }
  fields_.emplace_back(begin, row.data() + row.size());
  return true;
}

bool Fields::SplitQuoted(Text row, const Dialect& dialect) {
  const char separator = dialect.separator;
  fields_.clear();
  unquoted_.clear();
  unquoted_.reserve(row.size());  // So that the views of it stay valid.
  for (bool has_more = true; has_more;) {
    while (dialect.has_padding && !fields_.empty() && row.starts_with(' ')) row.remove_prefix(1);
    if (!row.starts_with('"')) {
      const Halves halves = Cut(row, separator);
      fields_.push_back(halves.head);
      row = halves.tail;
      has_more = halves.found;
      continue;
    }
    const size_t begin = unquoted_.size();
    for (bool is_first = true; row.starts_with('"'); is_first = false) {
      const Halves halves = Cut(row.substr(1), '"');
      if (!halves.found) return false;
      unquoted_.append(is_first ? 0 : 1, '"').append(halves.head);
      row = halves.tail;
    }
    fields_.push_back(Text(unquoted_).substr(begin));
    has_more = !row.empty();
    if (has_more && row.front() != separator) return false;
    row.remove_prefix(has_more ? 1 : 0);
  }
  return true;
}

bool Fields::AreBlank(size_t first) const {
  return std::all_of(fields_.begin() + static_cast<ptrdiff_t>(std::min(first, size())),
                     fields_.end(), [](Text field) { return Trim(field).empty(); });
}

}  // namespace tusk
