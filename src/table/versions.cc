#include "table/versions.h"

#include <algorithm>
#include <utility>

namespace tusk::table {

using Fate = VersionTracker::Fate;

Fate VersionTracker::Next(const Cell& cell) {
  const bool starts_family = family_ == nullptr || family_->name != cell.family;
  if (starts_family) {
    family_ = &rules_.Family(cell.family);
    family_deleted_until_ = -1;
    family_deleted_at_.clear();
  }
  if (starts_family || qualifier_ != cell.qualifier) {
    qualifier_ = cell.qualifier;
    deleted_until_ = deleted_at_ = -1;
    admitted_ = 0;
  }

  const int64_t time = cell.timestamp;
  if (cell.kind != CellKind::kPut) {
    if (family_->keeps_deleted && time >= max_timestamp_) return Fate::kMarker;
    if (cell.kind == CellKind::kDeleteVersion) deleted_at_ = time;
    if (cell.kind == CellKind::kDeleteColumn) deleted_until_ = std::max(deleted_until_, time);
    if (cell.kind == CellKind::kDeleteFamilyVersion) family_deleted_at_.push_back(time);
    if (cell.kind == CellKind::kDeleteFamily)
      family_deleted_until_ = std::max(family_deleted_until_, time);
    return Fate::kMarker;
  }
  const int64_t age = now_ms_ - time;
  if (cell.ttl_ms > 0 && age > cell.ttl_ms) return Fate::kExpired;
  if (family_->ttl_ms > 0 && age > family_->ttl_ms && admitted_ >= family_->min_versions)
    return Fate::kExpired;
  const bool is_deleted = time <= std::max(deleted_until_, family_deleted_until_) ||
                          time == deleted_at_ ||
                          std::ranges::binary_search(family_deleted_at_, time, std::greater());
  return is_deleted ? Fate::kDeleted : Fate::kLive;
}

namespace {

constexpr uint32_t kSurplusKept = 8;

void CleanColumn(std::span<const Cell> column, Cleaning how, VersionTracker& tracker,
                 std::vector<Cell>& out) {
  bool has_column_marker = false;
  bool has_family_marker = false;
  for (const Cell& cell : column) {
    const Fate fate = tracker.Next(cell);
    const FamilyRules& family = tracker.family();
    const Cleaning level = family.deletes_at_once ? Cleaning::kMajor : how;
    const uint32_t most = family.versions + (level == Cleaning::kWrite ? kSurplusKept : 0);
    const bool keeps_history = family.keeps_deleted && !family.deletes_at_once;
    bool stays = level == Cleaning::kWrite && column.size() <= most;
    if (fate == Fate::kMarker) {
      // A marker for all older versions makes an older one of its kind needless.
      const bool is_needless =
          (cell.kind == CellKind::kDeleteColumn && std::exchange(has_column_marker, true)) ||
          (cell.kind == CellKind::kDeleteFamily && std::exchange(has_family_marker, true));
      stays = stays || keeps_history || (level != Cleaning::kMajor && !is_needless);
    } else if (fate == Fate::kLive || (fate == Fate::kDeleted && keeps_history)) {
      stays = tracker.Admit(most) || stays;
    }
    if (stays) out.push_back(cell);
  }
}

}  // namespace

void Clean(std::span<const Cell> cells, Cleaning how, VersionTracker& tracker,
           std::vector<Cell>& out) {
  while (!cells.empty()) {
    const Column column = ColumnOf(cells.front());
    const auto end =
        std::ranges::find_if(cells, [&](const Cell& cell) { return ColumnOf(cell) != column; });
    CleanColumn({cells.begin(), end}, how, tracker, out);
    cells = {end, cells.end()};
  }
}

}  // namespace tusk::table
