#pragma once

// The integers and texts of the table formats, and the cells of a Mutation.

#include <algorithm>
#include <vector>

#include "tusk/cells.h"

namespace tusk::table {

inline constexpr size_t kLongestVarint = 10;

// Seven bits to a byte, the lowest first.
inline char* PutVarint(char* to, uint64_t value) {
  for (; value >= 0x80; value >>= 7) *to++ = static_cast<char>(value | 0x80);
  *to = static_cast<char>(value);
  return to + 1;
}

inline char* PutText(char* to, Text text) {
  return detail::CopyShort(PutVarint(to, text.size()), text);
}

inline void AppendVarint(std::string& out, uint64_t value) {
  const size_t size = out.size();
  out.resize(size + kLongestVarint);
  out.resize(PutVarint(out.data() + size, value) - out.data());
}

inline void AppendText(std::string& out, Text text) {
  AppendVarint(out, text.size());
  out += text;
}

[[noreturn]] void ThrowMalformed();

// Each method throws kCorrupt rather than read past the end.
class Unpacker {
 public:
  Unpacker() = default;
  explicit Unpacker(Text bytes) : at_(bytes.data()), end_(bytes.data() + bytes.size()) {}

  bool done() const { return at_ >= end_; }
  Text rest() const { return {at_, end_}; }

  uint64_t TakeVarint() {
    uint64_t value = TakeByte();
    if (value < 0x80) [[likely]] {
      return value;
    }
    value &= 0x7f;
    for (int shift = 7;; shift += 7) {
      if (shift >= 64) ThrowMalformed();
      const uint8_t byte = TakeByte();
      value |= uint64_t{byte & 0x7fU} << shift;
      if (byte < 0x80) return value;
    }
  }

  Text Take(size_t size) {
    if (size > static_cast<size_t>(end_ - at_)) [[unlikely]]
      ThrowMalformed();
    at_ += size;
    return {at_ - size, size};
  }
  Text TakeText() { return Take(TakeVarint()); }

 private:
  uint8_t TakeByte() {
    if (done()) [[unlikely]]
      ThrowMalformed();
    return static_cast<uint8_t>(*at_++);
  }

  const char* at_ = nullptr;
  const char* end_ = nullptr;
};

struct Column {
  Text family;
  Text qualifier;

  auto operator<=>(const Column&) const = default;
};

inline Column ParseColumn(Text column) {
  const Halves halves = Cut(column, ':');
  return {halves.head, halves.tail};
}

// Whether they are views of the very same bytes, as those of neighbouring rows usually are.
inline bool AreIdentical(const Column& a, const Column& b) {
  return a.qualifier.data() == b.qualifier.data() && a.family.data() == b.family.data() &&
         a.qualifier.size() == b.qualifier.size() && a.family.size() == b.family.size();
}

inline Column ColumnOf(const Cell& cell) { return {cell.family, cell.qualifier}; }

inline bool HaveIdenticalColumns(std::span<const Cell> a, std::span<const Cell> b) {
  return std::ranges::equal(
      a, b, [](const Cell& x, const Cell& y) { return AreIdentical(ColumnOf(x), ColumnOf(y)); });
}

// A cell is a tag, and then its value. The tag is the place, from 1, of its column in a list that
// both sides know, for a put with no timestamp or TTL. Or it is zero, and the rest is spelled out.
void AppendCell(const Cell& cell, std::string& out);
void DecodeCells(Text encoded, std::span<const Column> known, std::vector<Cell>& out);

// HBase's order within a row: by column, then newest first, and markers before puts.
inline bool CellBefore(const Cell& a, const Cell& b) {
  if (const auto order = ColumnOf(a) <=> ColumnOf(b); std::is_neq(order)) return std::is_lt(order);
  return a.timestamp != b.timestamp ? a.timestamp > b.timestamp : a.kind > b.kind;
}

}  // namespace tusk::table
