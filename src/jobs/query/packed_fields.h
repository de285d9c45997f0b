#pragma once

// How a query carries fields: with tabs between, and with each byte up to kEscape written as that
// and a letter. Such lines sort as their fields do, and most can be printed just as they are.

#include <span>
#include <string>
#include <vector>

#include "tusk/context.h"

namespace tusk::jobs::query {

inline constexpr char kEscape = '\x0e';
// Between two lists of packed fields.
inline constexpr char kDivider = '\v';

using Sixteen = uint8_t __attribute__((vector_size(16)));

// Ones in the first `count` bytes.
inline Sixteen FirstBytes(size_t count) {
  static constexpr std::array<uint64_t, 4> kOnesThenZeros = {UINT64_MAX, UINT64_MAX, 0, 0};
  return detail::Load<Sixteen>(reinterpret_cast<const char*>(&kOnesThenZeros) + 16 -
                               std::min<size_t>(count, 16));
}

inline bool AnyIsSet(Sixteen bytes) {
  using Halves = uint64_t __attribute__((vector_size(16)));
  const auto halves = std::bit_cast<Halves>(bytes);
  return (halves[0] | halves[1]) != 0;
}

void PackEscaping(const Text* cells, std::span<const size_t> columns, mr::TextBuilder& out);

// Appends cells[column] for each column. They are padded.
[[gnu::always_inline]] inline void Pack(const Text* cells, std::span<const size_t> columns,
                                        mr::TextBuilder& out) {
  if (columns.empty()) return;
  size_t size = columns.size();
  for (const size_t column : columns) size += cells[column].size();
  char* to = out.Reserve(size);
  Sixteen special = {};
  for (const size_t column : columns) {
    const Text cell = cells[column];
    size_t at = 0;
    do {
      const auto bytes = detail::Load<Sixteen>(cell.data() + at);
      detail::Store(to + at, bytes);
      special |= (bytes <= kEscape) & FirstBytes(cell.size() - at);
      at += 16;
    } while (at < cell.size());
    to += cell.size();
    *to++ = '\t';
  }
  if (AnyIsSet(special)) [[unlikely]] {
    return PackEscaping(cells, columns, out);
  }
  out.set_end(to - 1);
}

// Takes the first field of a padded text, still escaped, and any tab after it.
inline Text TakeField(Text& packed) {
  size_t size = 0;
  for (; size < packed.size(); size += 8) {
    const uint64_t tabs = detail::BytesEqualTo(detail::Load<uint64_t>(packed.data() + size), '\t');
    if (tabs == 0) continue;
    size += std::countr_zero(tabs) / 8;
    break;
  }
  const Text field = packed.substr(0, size);
  packed.remove_prefix(std::min(field.size() + 1, packed.size()));
  return field;
}

// Returns the field itself, or else a padded view of `storage`.
Text Unescape(Text field, std::string& storage);

// Writes lines as the query's output has them, or else for its next job to read.
class LineWriter {
 public:
  static constexpr Text kIsOutputProperty = "tusk.query.prints";

  LineWriter() = default;
  explicit LineWriter(const Config& config)
      : is_output_(config.GetBool(kIsOutputProperty, false)) {}

  // `fill` appends the line's packed fields to a TextBuilder.
  [[gnu::always_inline]] void Write(mr::TaskContext<Text, mr::Null>& context,
                                    const auto& fill) const {
    const auto build = [&](mr::TextBuilder& out) {
      const size_t begin = out.size();
      fill(out);
      if (is_output_ && MayNeedQuotes(out.view().substr(begin))) [[unlikely]] {
        Print(begin, out);
      }
    };
    context.Build(build, mr::Null());
  }

  // Turns the packed fields from `begin` on into text.
  static void Print(size_t begin, mr::TextBuilder& out);

 private:
  static bool MayNeedQuotes(Text line) {
    Sixteen found = {};
    for (size_t at = 0; at < line.size(); at += 16) {
      const auto bytes = detail::Load<Sixteen>(line.data() + at);
      found |= ((bytes == kEscape) | (bytes == '\\')) & FirstBytes(line.size() - at);
    }
    return AnyIsSet(found);
  }

  bool is_output_ = false;
};

}  // namespace tusk::jobs::query
