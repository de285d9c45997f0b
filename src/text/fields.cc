#include "tusk/fields.h"

#include <algorithm>

#include "base/simd.h"
#include "text/delimited.h"

namespace tusk {

bool Fields::Split(Text row, const Dialect& dialect, size_t needed) {
  constexpr size_t kSpareEnds = 66;
  row_ = row;
  dialect_ = &dialect;
  has_quotes_ = dialect.has_quotes;
  needed = std::min(needed, row.size() + 1);
  auto* const ends = ends_.Reserve<uint32_t>(needed + kSpareEnds);
  ends[0] = UINT32_MAX;
  const auto find = has_quotes_ ? Simd().find_quoted_field_ends : Simd().find_field_ends;
  const FieldEnds found = find(row, dialect.separator, static_cast<uint32_t>(needed), ends + 1);
  size_ = found.count;
  is_simple_ = found.quoting <= Quoting::kPlain && !dialect.has_padding;
  return found.quoting != Quoting::kOdd || SplitSlowly();
}

bool Fields::SplitSlowly() {
  auto* const ends = ends_.Reserve<uint32_t>(row_.size() + 2, 1);
  const auto is_at = [this](size_t at, char byte) { return at < row_.size() && row_[at] == byte; };
  size_ = 0;
  for (size_t at = 0; at <= row_.size(); ++at) {
    while (dialect_->has_padding && size_ > 0 && is_at(at, ' ')) ++at;
    if (!is_at(at, '"')) at = std::min(row_.find(dialect_->separator, at), row_.size());
    while (is_at(at, '"')) at = std::min(row_.find('"', at + 1), row_.size()) + 1;
    if (at != row_.size() && !is_at(at, dialect_->separator)) {
      has_quotes_ = false;
      size_ = 1;
      ends[1] = static_cast<uint32_t>(row_.size());
      return false;
    }
    ends[++size_] = static_cast<uint32_t>(at);
  }
  return true;
}

Text Fields::Decode(size_t index) {
  Text field = AsWritten(index);
  while (dialect_->has_padding && index > 0 && field.starts_with(' ')) field.remove_prefix(1);
  if (field.starts_with('"')) {
    // It goes where it is in the row, so no other field's view is disturbed.
    char* const begin = unquoted_.Reserve<char>(row_.size()) + (field.data() - row_.data());
    char* end = begin;
    for (size_t at = 1; at + 1 < field.size(); at += field[at] == '"' ? 2 : 1) *end++ = field[at];
    field = {begin, end};
  }
  const bool is_guarded = dialect_->has_guards && field.starts_with('\'') && NeedsApostrophe(field);
  return field.substr(is_guarded ? 1 : 0);
}

bool Fields::AreBlank(size_t first) {
  for (size_t i = first; i < size_; ++i) {
    if (!Trim((*this)[i]).empty()) return false;
  }
  return true;
}

}  // namespace tusk
