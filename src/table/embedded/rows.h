#pragma once

// Reading a view's rows.

#include "table/embedded/view.h"
#include "table/selection.h"

namespace tusk::table {

// Appends a row's stored cells. Given `only`, it may leave out other columns, but not family
// markers.
void ReadStoredRow(View& view, Text row, std::span<const Column> only, std::vector<Cell>& out);

// The result has its own copy of the bytes.
RowBatch GetRow(View& view, Text row, const Scan& what);

// Goes through the rows of a range.
class RowCursor {
 public:
  // With no `selection`, it gives the cells as they are stored. Both pointees outlive this.
  RowCursor(View& view, RowRange range, bool reversed, Selection* selection);

  // Appends the next row's cells, of which there may be none, or returns false at the end.
  bool Next(Text& key, std::vector<Cell>& out);

 private:
  bool NextBlock();

  View& view_;
  RowRange range_;
  const bool reversed_;
  Selection* const selection_;

  std::optional<Block> block_;
  BlockReader reader_;
  std::vector<BlockReader::Fragment> fragments_;  // Those in the range, in the scan's direction.
  size_t next_ = 0;
  std::vector<uint8_t> wanted_;
};

std::unique_ptr<Scanner> NewScanner(std::shared_ptr<View> view, const Scan& scan);

}  // namespace tusk::table
