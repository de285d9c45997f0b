#pragma once

// A table is stored as a chain of blocks, each holding the cells between two positions.
// docs/formats.md gives the layout.

#include <vector>

#include "table/encoding.h"

namespace tusk::table {

// Positions are byte strings in the order of cells. That of a row comes before any of its columns.
std::string PositionOf(Text row);
std::string PositionOf(Text row, const Column& column);
// The row that a position is in, or else the least row after it.
std::string RowAt(Text position);
// Whether it is the position of one of that row's columns.
bool IsInside(Text position, Text row);

// A view of a stored block, whose checksum has held.
struct Block {
  static Block Parse(Text stored);

  Text low;
  Text high;  // Itself left out. Empty for the last block.
  Text body;
};

// Reads a block's rows in order. The first and the last may be only parts of theirs.
class BlockReader {
 public:
  struct Fragment {
    Text key;
    Text cells;
  };

  // `usual_timestamp` is that of the cells that state none.
  void Start(Text body, int64_t usual_timestamp);

  // If so, every cell is a put with the usual timestamp and no TTL.
  bool is_plain() const { return is_plain_; }
  const std::vector<Column>& columns() const { return columns_; }

  bool Next(Fragment& fragment) {
    if (rows_.done()) return false;
    fragment.key = rows_.TakeText();
    fragment.cells = rows_.TakeText();
    return true;
  }

  // Appends a fragment's cells, or only those for which `wanted` has a 1 at their column's place.
  void Decode(Text cells, std::vector<Cell>& out, const uint8_t* wanted = nullptr) const;

 private:
  bool is_plain_ = true;
  int64_t usual_timestamp_ = 0;
  std::vector<Column> columns_;
  Unpacker rows_;
};

// What a block will hold, before its neighbours, and so its bounds, are known.
struct Piece {
  static Piece Take(Unpacker& pieces);

  Text start;  // Its first position if it starts within a row, or else empty.
  Text first_row;
  Text last_row;
  Text body;
};

// The position that parts a piece from the one before.
std::string BoundBefore(const Piece& piece, Text earlier_row);

// Cuts rows into pieces that fit a page once they have bounds. All of a column stays in one.
class PieceBuilder {
 public:
  static constexpr size_t kPageRoom = 4080;

  // The views that it is given must last until the next Flush.
  PieceBuilder(int64_t usual_timestamp, detail::ByteBuilder& out, size_t room = kPageRoom)
      : usual_timestamp_(usual_timestamp), room_(room), out_(out) {}

  // Rows come in order, and so do their cells.
  void Add(const Row& row);
  void Flush();

  size_t pieces() const { return pieces_; }

 private:
  // Returns how many of the cells it took: all that fit, but at least one column.
  size_t Encode(std::span<const Cell> cells, size_t room);
  size_t PlaceOf(const Cell& cell, size_t guess);

  int64_t usual_timestamp_;
  size_t room_;
  detail::ByteBuilder& out_;
  size_t pieces_ = 0;

  std::string start_;
  Text first_row_;
  Text last_row_;
  bool is_plain_ = true;
  std::vector<Column> columns_;
  size_t columns_size_ = 0;
  detail::ByteBuilder rows_;
  detail::ByteBuilder cells_;
};

}  // namespace tusk::table
