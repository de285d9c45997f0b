#include "table/embedded/block.h"

#include <algorithm>
#include <utility>

#include "table/embedded/damage.h"

namespace tusk::table {
namespace {

constexpr Text kEndOfRow("\0\0", 2);

size_t StoredSize(const Column& column) {
  return column.family.size() + column.qualifier.size() + 3;
}

void AppendSized(detail::ByteBuilder& out, Text text) {
  out.set_end(PutText(out.Reserve(kLongestVarint + text.size()), text));
}

}  // namespace

std::string PositionOf(Text row) {
  std::string position;
  for (const char byte : row) {
    position += byte;
    if (byte == 0) position += '\xff';
  }
  return position;
}

std::string PositionOf(Text row, const Column& column) {
  return PositionOf(row)
      .append(kEndOfRow)
      .append(column.family)
      .append(1, '\0')
      .append(column.qualifier);
}

std::string RowAt(Text position) {
  std::string row;
  for (size_t at = 0; at < position.size() && !position.substr(at).starts_with(kEndOfRow); ++at) {
    row += position[at];
    if (position[at] == 0) ++at;
  }
  return row;
}

bool IsInside(Text position, Text row) {
  return position.contains(kEndOfRow) && RowAt(position) == row;
}

Block Block::Parse(Text stored) {
  Unpacker in(stored.substr(kSealSize));
  return {.low = in.TakeText(), .high = in.TakeText(), .body = in.rest()};
}

void BlockReader::Start(Text body, int64_t usual_timestamp) {
  usual_timestamp_ = usual_timestamp;
  rows_ = Unpacker(body);
  is_plain_ = body.empty() || rows_.TakeVarint() != 0;
  const uint64_t count = body.empty() ? 0 : rows_.TakeVarint();
  if (count > body.size()) ThrowMalformed();
  columns_.resize(count);
  for (Column& column : columns_) column = {rows_.TakeText(), rows_.TakeText()};
}

void BlockReader::Decode(Text cells, std::vector<Cell>& out, const uint8_t* wanted) const {
  int64_t timestamp = usual_timestamp_;
  const Column* const columns = columns_.data();
  const size_t tags = 2 * columns_.size();
  for (Unpacker in(cells); !in.done();) {
    const uint64_t tag = in.TakeVarint();
    if (tag >= tags) ThrowMalformed();
    auto kind = CellKind::kPut;
    int64_t ttl_ms = 0;
    if (tag % 2 == 1) {
      kind = static_cast<CellKind>(in.TakeVarint());
      const uint64_t stated = in.TakeVarint();
      timestamp = stated == 0 ? usual_timestamp_ : static_cast<int64_t>(stated - 1);
      ttl_ms = static_cast<int64_t>(in.TakeVarint());
      if (timestamp < 0) ThrowMalformed();
    }
    const Text value = in.TakeText();
    if (wanted != nullptr && wanted[tag / 2] == 0) continue;
    out.push_back(
        {columns[tag / 2].family, columns[tag / 2].qualifier, value, timestamp, ttl_ms, kind});
  }
}

Piece Piece::Take(Unpacker& pieces) {
  return {pieces.TakeText(), pieces.TakeText(), pieces.TakeText(), pieces.TakeText()};
}

std::string BoundBefore(const Piece& piece, Text earlier_row) {
  if (!piece.start.empty()) return std::string(piece.start);
  const auto* const differs = std::ranges::mismatch(piece.first_row, earlier_row).in1;
  return PositionOf({piece.first_row.begin(), differs + 1});
}

void PieceBuilder::Add(const Row& row) {
  // A key is there three times, with the bounds, so long ones need larger blocks.
  constexpr size_t kPage = 4096;
  const size_t room = room_ + row.key.size() * 16 / kPage * kPage;
  const size_t overhead = 3 * row.key.size() + 64;
  for (std::span<const Cell> cells = row.cells; !cells.empty();) {
    const size_t columns = columns_.size();
    const size_t columns_size = columns_size_;
    const size_t left = room - std::min(room, overhead + rows_.size());
    const size_t taken = Encode(cells, left);
    if (rows_.size() > 0 && (taken < cells.size() || cells_.size() + columns_size_ > left)) {
      columns_.resize(columns);
      columns_size_ = columns_size;
      Flush();
      continue;
    }
    if (rows_.size() == 0) first_row_ = row.key;
    last_row_ = row.key;
    AppendSized(rows_, row.key);
    AppendSized(rows_, cells_.view());
    cells = cells.subspan(taken);
    if (cells.empty()) break;
    Flush();
    start_ = PositionOf(row.key, ColumnOf(cells.front()));
  }
}

size_t PieceBuilder::Encode(std::span<const Cell> cells, size_t room) {
  cells_.Clear();
  int64_t timestamp = usual_timestamp_;
  size_t place = SIZE_MAX;
  for (const Cell& cell : cells) {
    const bool is_first = &cell == cells.data();
    const size_t needed = cell.value.size() + 4 * kLongestVarint;
    if (cells_.size() + columns_size_ + needed > room && !is_first &&
        ColumnOf(cell) != ColumnOf((&cell)[-1])) {
      return &cell - cells.data();
    }
    ++place;
    const bool is_next = place < columns_.size() && AreIdentical(columns_[place], ColumnOf(cell));
    if (!is_next) place = PlaceOf(cell, place);
    const bool is_special =
        cell.timestamp != timestamp || cell.kind != CellKind::kPut || cell.ttl_ms != 0;
    char* to = PutVarint(cells_.Reserve(needed + kLongestVarint), 2 * place + (is_special ? 1 : 0));
    if (is_special) {
      to = PutVarint(to, std::to_underlying(cell.kind));
      timestamp = cell.timestamp;
      to = PutVarint(to, timestamp == usual_timestamp_ ? 0 : static_cast<uint64_t>(timestamp) + 1);
      to = PutVarint(to, cell.ttl_ms);
      is_plain_ = false;
    }
    cells_.set_end(PutText(to, cell.value));
  }
  return cells.size();
}

// A column may be listed twice, so the search can give up early.
size_t PieceBuilder::PlaceOf(const Cell& cell, size_t guess) {
  constexpr size_t kLongestSearch = 32;
  const auto is_at = [&](size_t place) { return columns_[place] == ColumnOf(cell); };
  const size_t count = columns_.size();
  if (guess < count && is_at(guess)) [[likely]] {
    return guess;
  }
  if (guess > 0 && is_at(guess - 1)) return guess - 1;
  // Within the first row, no earlier column can come again.
  for (size_t step = 1; rows_.size() > 0 && step <= count && step <= kLongestSearch; ++step) {
    if (is_at((guess + step) % count)) return (guess + step) % count;
  }
  columns_size_ += StoredSize(columns_.emplace_back(ColumnOf(cell)));
  return count;
}

void PieceBuilder::Flush() {
  if (rows_.size() == 0) return;
  cells_.Clear();
  cells_.set_end(
      PutVarint(PutVarint(cells_.Reserve(2 * kLongestVarint), is_plain_ ? 1 : 0), columns_.size()));
  for (const Column& column : columns_) {
    AppendSized(cells_, column.family);
    AppendSized(cells_, column.qualifier);
  }
  for (const Text text : {Text(start_), first_row_, last_row_}) AppendSized(out_, text);
  out_.set_end(PutVarint(out_.Reserve(kLongestVarint), cells_.size() + rows_.size()));
  out_.Append(cells_.view());
  out_.Append(rows_.view());
  ++pieces_;
  start_.clear();
  is_plain_ = true;
  columns_.clear();
  columns_size_ = 0;
  rows_.Clear();
}

}  // namespace tusk::table
