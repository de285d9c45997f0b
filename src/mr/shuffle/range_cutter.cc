#include "mr/shuffle/range_cutter.h"

#include <algorithm>

#include "base/interrupt.h"

namespace tusk::mr {

RangeCutter::RangeCutter(std::span<const Run> runs, uint32_t partition, const JobKernels& kernels,
                         const Budget& budget, uint64_t position)
    : kernels_(kernels), position_(position) {
  size_t records = 0;
  size_t bytes = 0;
  for (const Run& run : runs) {
    const std::span<const Extent> extents = run.Partition(partition);
    if (extents.empty()) continue;
    cursors_.push_back({.block = {}, .later = extents});
    resident_ = resident_ && run.resident();
    records += extents.front().block.records.count;
    bytes += extents.front().size;
  }
  target_size_ = std::clamp(cursors_.size() * Budget::kWorthwhileSlice, budget.merge_batch,
                            budget.largest_merge_batch);
  if (records > 0) step_ += target_size_ / cursors_.size() / (bytes / records + 1);
}

bool RangeCutter::Next(Range& range) {
  CheckInterrupt();
  range.slices.clear();
  range.owners.clear();
  LoadBlocks();
  if (cursors_.empty()) return false;

  size_t size = Cut(FindBound(/*among_all=*/false));
  while (size > 2 * target_size_ && step_ > 1) {
    step_ /= 2;
    size = Cut(FindBound(/*among_all=*/false));
  }
  // Even one record from each run can be too much.
  if (size > 2 * target_size_) size = Cut(FindBound(/*among_all=*/true));
  const auto could_look_further = [this](const Cursor& cursor) {
    return cursor.block.records.count > step_;
  };
  if (size < target_size_ * 2 / 3 && std::ranges::any_of(cursors_, could_look_further)) {
    step_ += step_ / 2 + 1;
  }

  range.count = 0;
  for (Cursor& cursor : cursors_) {
    if (cursor.cut == 0) continue;
    Records& records = cursor.block.records;
    range.slices.push_back(records.Slice(0, cursor.cut));
    if (!resident_) range.owners.push_back(cursor.block.owner);
    range.count += cursor.cut;
    records = records.Slice(cursor.cut, records.count);
  }
  range.position = position_;
  position_ += range.count;

  if (open_group_) {
    LoadBlocks();
    const auto has_more = [this](const Cursor& cursor) {
      return InOpenGroup(cursor.block.records.keys[0]);
    };
    if (std::ranges::none_of(cursors_, has_more)) open_group_.reset();
  }
  range.continues = open_group_.has_value();
  return true;
}

void RangeCutter::LoadBlocks() {
  for (Cursor& cursor : cursors_) {
    if (cursor.block.records.count > 0 || cursor.later.empty()) continue;
    cursor.block = {};
    cursor.block = LoadBlock(cursor.later.front(), kernels_.map_output, pool_);
    cursor.later = cursor.later.subspan(1);
  }
  std::erase_if(cursors_, [](const Cursor& cursor) { return cursor.block.records.count == 0; });
}

// Whatever lies beyond the windows sorts after the least of their last records.
std::optional<RangeCutter::Bound> RangeCutter::FindBound(bool among_all) const {
  std::optional<Bound> bound;
  for (size_t i = 0; i < cursors_.size(); ++i) {
    const Cursor& cursor = cursors_[i];
    const bool ends_in_window =
        Window(cursor) == cursor.block.records.count && cursor.later.empty();
    if (ends_in_window && !among_all) continue;
    const Text key = cursor.block.records.keys[Window(cursor) - 1];
    if (!bound || key < bound->key) bound = {.key = key, .cursor = i};
  }
  return bound;
}

Text RangeCutter::GroupOf(Text key) const {
  return kernels_.group_size == nullptr ? key : key.substr(0, kernels_.group_size(key));
}

bool RangeCutter::InOpenGroup(Text key) const {
  return open_group_ &&
         (kernels_.group_size == nullptr ? key == *open_group_ : key.starts_with(*open_group_));
}

size_t RangeCutter::Cut(const std::optional<Bound>& bound) {
  if (!open_group_) {
    if (!bound) return CutWhile([](Text /*key*/, size_t /*cursor*/) { return true; });
    const Text group = GroupOf(bound->key);
    const size_t size = CutWhile([group](Text key, size_t /*cursor*/) { return key < group; });
    if (size > 0) return size;
    open_group_ = group;  // It is the first group, and reaches past a window.
  }
  if (!bound || !InOpenGroup(bound->key)) {
    return CutWhile([this](Text key, size_t /*cursor*/) { return InOpenGroup(key); });
  }
  return CutWhile([bound = *bound](Text key, size_t cursor) {
    return cursor <= bound.cursor ? key <= bound.key : key < bound.key;
  });
}

template <class Predicate>
size_t RangeCutter::CutWhile(const Predicate& comes_before) {
  size_t size = 0;
  for (size_t i = 0; i < cursors_.size(); ++i) {
    const Records& records = cursors_[i].block.records;
    size_t low = 0;
    // With sorted input, most runs have nothing to give.
    size_t high = comes_before(records.keys[0], i) ? Window(cursors_[i]) : 0;
    while (low < high) {
      const size_t middle = (low + high) / 2;
      if (comes_before(records.keys[middle], i)) {
        low = middle + 1;
      } else {
        high = middle;
      }
    }
    cursors_[i].cut = low;
    size += records.Slice(0, low).Footprint() + low;  // A record of no bytes still takes some room.
  }
  return size;
}

}  // namespace tusk::mr
