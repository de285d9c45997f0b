#pragma once

// Which of a row's stored cells exist, by HBase's rules for markers, TTLs and versions.

#include <vector>

#include "table/encoding.h"
#include "table/schema.h"

namespace tusk::table {

// Is shown the cells of one row, in order.
class VersionTracker {
 public:
  enum class Fate : uint8_t { kMarker, kDeleted, kExpired, kLive };

  // Where a family keeps deleted cells, a read from before a marker's time does not feel it.
  VersionTracker(const TableRules& rules, int64_t now_ms, int64_t max_timestamp = INT64_MAX)
      : rules_(rules), now_ms_(now_ms), max_timestamp_(max_timestamp) {}

  void StartRow() { family_ = nullptr; }
  Fate Next(const Cell& cell);

  // Of the cell just shown.
  const FamilyRules& family() const { return *family_; }
  // Counts it as a version of its column, and returns whether it is among the newest `most`.
  bool Admit(uint32_t most) { return ++admitted_ <= most; }

 private:
  const TableRules& rules_;
  int64_t now_ms_;
  int64_t max_timestamp_;
  const FamilyRules* family_ = nullptr;
  int64_t family_deleted_until_ = -1;
  std::vector<int64_t> family_deleted_at_;
  Text qualifier_;
  int64_t deleted_until_ = -1;
  int64_t deleted_at_ = -1;
  uint32_t admitted_ = 0;
};

// How much of what no longer exists is discarded.
enum class Cleaning : uint8_t {
  kWrite,  // Only from a column that has piled up. A few surplus versions stay, as before a flush.
  kFlush,
  kMajor,  // Markers too.
};

// Appends to `out` the cells that stay, of a run of a row's whole columns. The tracker has been
// shown whatever of the row comes before, or at least its family markers if `how` is not kWrite.
void Clean(std::span<const Cell> cells, Cleaning how, VersionTracker& tracker,
           std::vector<Cell>& out);

}  // namespace tusk::table
