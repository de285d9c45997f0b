#include "table/embedded/editing.h"

#include <algorithm>

#include "base/machine.h"
#include "table/embedded/rows.h"

namespace tusk::table {
namespace {

// The rows of one block, as they will be.
class BlockEdit {
 public:
  BlockEdit(View& view, const Block& block)
      : view_(view),
        low_(block.low),
        high_(block.high),
        body_(block.body),
        tracker_(view.rules(), NowNs() / 1'000'000) {
    reader_.Start(body_, view.state().usual_timestamp);
    has_old_ = reader_.Next(old_);
  }

  // Takes those of the cells that belong here, and returns how many. Rows come in order.
  size_t Take(Text row, std::span<const Cell> cells) {
    if (IsInside(high_, row)) {
      cells = {cells.begin(), std::ranges::partition_point(cells, [&](const Cell& cell) {
                 return PositionOf(row, ColumnOf(cell)) < high_;
               })};
    } else if (!high_.empty() && PositionOf(row) >= high_) {
      cells = {};
    }
    if (cells.empty()) return 0;
    while (has_old_ && old_.key < row) KeepOld();
    stored_.clear();
    if (has_old_ && old_.key == row) {
      reader_.Decode(old_.cells, stored_);
      has_old_ = reader_.Next(old_);
    }
    merged_.clear();
    MergeCells(stored_, cells, merged_);
    tracker_.StartRow();
    Clean(merged_, Cleaning::kWrite, tracker_, cells_);
    rows_.emplace_back(row, cells_.size());
    return cells.size();
  }

  void Store() {
    while (has_old_) KeepOld();
    detail::ByteBuilder pieces;
    // A full block beside a nearly empty one would be cut again by the next write.
    if (Build(PieceBuilder::kPageRoom, pieces) == 2) {
      Build(std::min(PieceBuilder::kPageRoom, pieces.size() * 2 / 3), pieces);
    }
    BlockChain chain(low_);
    chain.Add(view_.transaction(), pieces.view());
    chain.Finish(view_.transaction(), high_);
  }

 private:
  void KeepOld() {
    reader_.Decode(old_.cells, cells_);
    rows_.emplace_back(old_.key, cells_.size());
    has_old_ = reader_.Next(old_);
  }

  size_t Build(size_t room, detail::ByteBuilder& pieces) const {
    pieces.Clear();
    PieceBuilder builder(view_.state().usual_timestamp, pieces, room);
    for (size_t begin = 0; const auto& [key, end] : rows_) {
      builder.Add({key, std::span(cells_).subspan(begin, end - begin)});
      begin = end;
    }
    builder.Flush();
    return builder.pieces();
  }

  View& view_;
  // Copies, since a write moves the stored bytes.
  const std::string low_;
  const std::string high_;
  const std::string body_;
  VersionTracker tracker_;
  BlockReader reader_;
  BlockReader::Fragment old_;
  bool has_old_;
  std::vector<Cell> stored_;
  std::vector<Cell> merged_;
  std::vector<Cell> cells_;
  std::vector<std::pair<Text, size_t>> rows_;  // With where their cells end.
};

}  // namespace

void SortCells(std::vector<Cell>& cells) {
  const auto is_not_before = [](const Cell& a, const Cell& b) { return !CellBefore(a, b); };
  if (std::ranges::adjacent_find(cells, is_not_before) == cells.end()) return;
  std::ranges::reverse(cells);
  std::ranges::stable_sort(cells, CellBefore);
  cells.erase(std::ranges::unique(cells, is_not_before).begin(), cells.end());
}

void MergeCells(std::span<const Cell> older, std::span<const Cell> newer, std::vector<Cell>& out) {
  std::ranges::set_union(newer, older, std::back_inserter(out), CellBefore);
}

void StoreRows(View& view, std::span<const Row> rows) {
  std::optional<BlockEdit> edit;
  for (const Row& row : rows) {
    for (std::span<const Cell> cells = row.cells; !cells.empty();) {
      if (!edit) edit.emplace(view, view.BlockAt(PositionOf(row.key, ColumnOf(cells.front()))));
      cells = cells.subspan(edit->Take(row.key, cells));
      if (cells.empty()) break;
      edit->Store();
      edit.reset();
    }
  }
  if (edit) edit->Store();
}

Editor::Editor(View& view) : view_(view) { view.rules().CheckWritable(); }

void Editor::Apply(const Mutation& mutation) {
  const Text row = mutation.row();
  std::vector<Cell> cells;
  for (const Cell& cell : view_.rules().Spread(CheckedCells(mutation))) {
    const bool takes_newest = cell.kind == CellKind::kDeleteVersion && cell.timestamp == kNow;
    // Where deletes are at once, each must meet the cells before it and no others.
    const bool is_at_once =
        cell.kind != CellKind::kPut && view_.rules().Family(cell.family).deletes_at_once;
    if (takes_newest || is_at_once) {
      Add(row, cells);
      Resolve(row, cell, cells);
      Add(row, cells);
      if (is_at_once) Flush();
    } else {
      cells.push_back(cell);
    }
  }
  Add(row, cells);
}

// Turns a delete into markers for the cells that there are.
void Editor::Resolve(Text row, const Cell& cell, std::vector<Cell>& out) {
  for (const Cell& found : read_.emplace_back(Get(row, {.columns = {NameOfTarget(cell)}})).cells) {
    Cell& marker = out.emplace_back(cell);
    marker.qualifier = found.qualifier;
    if (cell.kind == CellKind::kDeleteVersion && cell.timestamp == kNow)
      marker.timestamp = found.timestamp;
    if (cell.kind == CellKind::kDeleteFamily) marker.kind = CellKind::kDeleteColumn;
    if (cell.kind == CellKind::kDeleteFamilyVersion) marker.kind = CellKind::kDeleteVersion;
  }
}

RowBatch Editor::Get(Text row, const Scan& what) {
  if (pending_.contains(row)) Flush();
  return GetRow(view_, row, what);
}

void Editor::Succeed(Text row, Text column, Text value, const Row& last) {
  const auto [family, qualifier] = ParseColumn(column);
  std::vector<Cell> cells = {{family, qualifier, value}};
  CheckCell(row, cells.front());
  Add(row, cells);
  int64_t& timestamp = pending_[row].back().timestamp;
  if (!last.cells.empty()) timestamp = std::max(timestamp, last.cells.front().timestamp);
}

void Editor::Add(Text row, std::vector<Cell>& cells) {
  if (cells.empty()) return;
  view_.state().clock.Stamp(row, cells);
  std::vector<Cell>& pending = pending_[row];
  pending.append_range(cells);
  cells.clear();
}

void Editor::Flush() {
  std::vector<Row> rows;
  for (auto& [key, cells] : pending_) {
    SortCells(cells);
    rows.push_back({key, cells});
  }
  StoreRows(view_, rows);
  pending_.clear();
}

void Editor::Commit() {
  Flush();
  view_.Commit();
}

}  // namespace tusk::table
