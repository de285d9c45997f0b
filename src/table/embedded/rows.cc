#include "table/embedded/rows.h"

#include <algorithm>

#include "base/interrupt.h"

namespace tusk::table {
namespace {

void ReadFragment(View& view, const Block& block, Text row, std::vector<Cell>& out) {
  thread_local BlockReader reader;  // Spares each get an allocation.
  reader.Start(block.body, view.state().usual_timestamp);
  for (BlockReader::Fragment fragment; reader.Next(fragment);) {
    if (fragment.key.size() == row.size() && fragment.key == row)
      return reader.Decode(fragment.cells, out);
  }
}

// The least position after `bound` at which a read of these columns has something to find.
std::optional<std::string> NextWanted(Text row, std::span<const Column> only, Text bound) {
  const auto column = std::ranges::partition_point(
      only, [&](const Column& c) { return PositionOf(row, c) < bound; });
  if (column == only.end()) return std::nullopt;
  std::string markers = PositionOf(row, {column->family, {}});
  return markers >= bound ? std::move(markers) : PositionOf(row, *column);
}

class ViewScanner final : public Scanner {
 public:
  ViewScanner(std::shared_ptr<View> view, Scan scan)
      : source_(std::make_shared<Source>(std::move(view), std::move(scan))),
        cursor_(*source_->view, RowRange::Of(source_->scan), source_->scan.reversed,
                &source_->selection),
        rows_left_(source_->scan.limit) {}

  bool Next(RowBatch& batch) override {
    // The first batches are small, since a caller may want only a few rows.
    constexpr size_t kMostCells = 1024;
    cells_wanted_ = std::min(kMostCells, 2 * cells_wanted_);
    batch.rows.clear();
    batch.cells.clear();
    batch.cells.reserve(2 * cells_wanted_);
    batch.owner = source_;
    ends_.clear();
    Text key;
    while (batch.cells.size() < cells_wanted_ && rows_left_ > 0 &&
           !source_->selection.exhausted() && cursor_.Next(key, batch.cells)) {
      if (batch.cells.size() == (ends_.empty() ? 0 : ends_.back())) continue;
      batch.rows.push_back({key, {}});
      ends_.push_back(batch.cells.size());
      --rows_left_;
    }
    for (size_t i = 0, begin = 0; i < ends_.size(); begin = ends_[i++]) {
      batch.rows[i].cells = std::span(batch.cells).subspan(begin, ends_[i] - begin);
    }
    if (batch.rows.empty()) batch.owner.reset();
    return !batch.rows.empty();
  }

 private:
  // All that the cells may be views of.
  struct Source {
    Source(std::shared_ptr<View> view, Scan scan)
        : view(std::move(view)),
          scan(std::move(scan)),
          selection(this->scan, this->view->rules()) {}

    std::shared_ptr<View> view;
    Scan scan;
    Selection selection;
  };

  std::shared_ptr<Source> source_;
  RowCursor cursor_;
  uint64_t rows_left_;
  size_t cells_wanted_ = 64;
  std::vector<size_t> ends_;
};

}  // namespace

void ReadStoredRow(View& view, Text row, std::span<const Column> only, std::vector<Cell>& out) {
  for (std::optional<std::string> position = PositionOf(row); position;) {
    const Block block = view.BlockAt(*position);
    ReadFragment(view, block, row, out);
    if (!IsInside(block.high, row)) return;
    position = only.empty() ? std::string(block.high) : NextWanted(row, only, block.high);
  }
}

RowBatch GetRow(View& view, Text row, const Scan& what) {
  CheckRowKey(row);
  Selection selection(what, view.rules());
  RowBatch result;
  result.cells.reserve(12);
  ReadStoredRow(view, row, selection.only_columns(), result.cells);
  selection.Apply(row, result.cells, 0);
  if (result.cells.empty()) return result;

  size_t size = row.size();
  for (const Cell& cell : result.cells)
    size += cell.family.size() + cell.qualifier.size() + cell.value.size();
  const auto bytes = std::make_shared_for_overwrite<char[]>(size);
  auto copy = [to = bytes.get()](Text& text) mutable {
    text = {to, detail::CopyShort(to, text)};
    to += text.size();
  };
  copy(row);
  for (Cell& cell : result.cells) {
    copy(cell.family);
    copy(cell.qualifier);
    copy(cell.value);
  }
  result.rows = {{row, result.cells}};
  result.owner = bytes;
  return result;
}

RowCursor::RowCursor(View& view, RowRange range, bool reversed, Selection* selection)
    : view_(view), range_(std::move(range)), reversed_(reversed), selection_(selection) {}

bool RowCursor::Next(Text& key, std::vector<Cell>& out) {
  while (next_ == fragments_.size()) {
    if (!NextBlock()) return false;
  }
  const BlockReader::Fragment fragment = fragments_[next_++];
  key = fragment.key;
  const size_t first = out.size();
  if (next_ == fragments_.size() && IsInside(reversed_ ? block_->low : block_->high, key)) {
    // It goes on in other blocks, so the next seek must pass over it.
    ReadStoredRow(view_, key,
                  selection_ != nullptr ? selection_->only_columns() : std::span<const Column>(),
                  out);
    (reversed_ ? range_.end : range_.begin) = std::string(key).append(reversed_ ? 0 : 1, '\0');
    block_.reset();
  } else if (!wanted_.empty()) {
    reader_.Decode(fragment.cells, out, wanted_.data());
    return true;
  } else {
    reader_.Decode(fragment.cells, out);
  }
  if (selection_ != nullptr) selection_->Apply(key, out, first);
  return true;
}

bool RowCursor::NextBlock() {
  CheckInterrupt();
  if (range_.empty()) return false;
  const std::string begin = PositionOf(range_.begin);
  const std::string end = PositionOf(range_.end);
  if (reversed_) {
    if (block_ && block_->low <= begin) return false;
    block_ = view_.BlockBefore(block_ ? block_->low : end);
  } else {
    if (block_ && (block_->high.empty() || (!end.empty() && block_->high >= end))) return false;
    block_ = view_.BlockAt(block_ ? block_->high : begin);
  }

  reader_.Start(block_->body, view_.state().usual_timestamp);
  const bool may_start_early = block_->low < begin;
  const bool may_end_late = !end.empty() && (block_->high.empty() || block_->high > end);
  fragments_.clear();
  fragments_.reserve(64);
  next_ = 0;
  for (BlockReader::Fragment fragment; reader_.Next(fragment);) {
    if (may_end_late && fragment.key >= range_.end) break;
    if (!may_start_early || fragment.key >= range_.begin) fragments_.push_back(fragment);
  }
  if (reversed_) std::ranges::reverse(fragments_);
  wanted_.clear();
  if (selection_ != nullptr && selection_->is_plain() && reader_.is_plain()) {
    for (const Column& column : reader_.columns())
      wanted_.push_back(selection_->Wants(column) ? 1 : 0);
  }
  return true;
}

std::unique_ptr<Scanner> NewScanner(std::shared_ptr<View> view, const Scan& scan) {
  return std::make_unique<ViewScanner>(std::move(view), scan);
}

}  // namespace tusk::table
