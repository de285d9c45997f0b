#pragma once

// Changing a view's rows.

#include <deque>

#include "table/embedded/view.h"

namespace tusk::table {

// Sorts cells, and of those that differ only in value or TTL keeps the last.
void SortCells(std::vector<Cell>& cells);
// Both are sorted. Where they clash, `newer` wins.
void MergeCells(std::span<const Cell> older, std::span<const Cell> newer, std::vector<Cell>& out);

// Adds cells to the blocks that they belong in. The rows and their cells are sorted, and no view in
// them is of this table.
void StoreRows(View& view, std::span<const Row> rows);

// Applies mutations to a view that writes, by HBase's rules.
class Editor {
 public:
  explicit Editor(View& view);

  // The mutation must last until Commit.
  void Apply(const Mutation& mutation);
  // What the view holds by now.
  RowBatch Get(Text row, const Scan& what);
  // Puts a value that has been made from the column's last one, whatever the timestamp of that.
  void Succeed(Text row, Text column, Text value, const Row& last);
  void Commit();

 private:
  void Resolve(Text row, const Cell& cell, std::vector<Cell>& out);
  void Add(Text row, std::vector<Cell>& cells);
  void Flush();

  View& view_;
  std::map<Text, std::vector<Cell>> pending_;
  std::deque<RowBatch> read_;  // Pending markers may name its columns.
};

}  // namespace tusk::table
