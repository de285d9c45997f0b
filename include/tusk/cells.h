#pragma once

// HBase's data model: what is read from a table, and what is written to one. A column is written
// "family:qualifier". Keys, qualifiers and values are any bytes.

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "tusk/bytes.h"
#include "tusk/text.h"

namespace tusk {

// In place of a timestamp: the store assigns one, in milliseconds since 1970.
inline constexpr int64_t kNow = INT64_MAX;

// With HBase's codes. A delete is a marker that masks puts until a major compaction.
enum class CellKind : uint8_t {
  kPut = 4,
  kDeleteVersion = 8,
  kDeleteFamilyVersion = 10,
  kDeleteColumn = 12,
  kDeleteFamily = 14,
};

// A view. It lasts as long as the Row that it is in.
struct Cell {
  Text family;
  Text qualifier;
  Text value;
  int64_t timestamp = kNow;
  int64_t ttl_ms = 0;  // Zero for none of its own.
  CellKind kind = CellKind::kPut;

  bool operator==(const Cell&) const = default;
};

// A view of one row's cells: by family, then qualifier, then newest first.
struct Row {
  Text key;
  std::span<const Cell> cells;

  // The newest value in a column.
  std::optional<Text> Get(Text column) const {
    for (const Cell& cell : cells) {
      const size_t colon = cell.family.size();
      const bool has_size =
          column.size() == colon + 1 + cell.qualifier.size() && column[colon] == ':';
      if ((has_size && column.ends_with(cell.qualifier)) ||
          (column.size() == colon && cell.qualifier.empty())) {
        if (column.starts_with(cell.family)) return cell.value;
      }
    }
    return std::nullopt;
  }

  // The same, through FromBytes.
  template <class Number>
  std::optional<Number> Get(Text column) const {
    const std::optional<Text> bytes = Get(column);
    return bytes ? std::optional(FromBytes<Number>(*bytes)) : std::nullopt;
  }
};

// Changes to one row, which happen together and in the order given. It copies its arguments.
class Mutation {
 public:
  explicit Mutation(Text row) : row_(row) {}

  Mutation& Put(Text column, Text value, int64_t timestamp = kNow, int64_t ttl_ms = 0);
  // The version with that timestamp, or else the newest.
  Mutation& DeleteVersion(Text column, int64_t timestamp = kNow);
  Mutation& DeleteFamilyVersion(Text family, int64_t timestamp);
  // Each takes every version up to that timestamp.
  Mutation& DeleteColumn(Text column, int64_t timestamp = kNow);
  Mutation& DeleteFamily(Text family, int64_t timestamp = kNow);
  Mutation& DeleteRow(int64_t timestamp = kNow) { return DeleteFamily({}, timestamp); }

  // Any of those. A kDeleteFamily or kDeleteFamilyVersion with no family is for them all.
  Mutation& Add(const Cell& cell);

  const std::string& row() const { return row_; }
  // They last until this changes.
  std::vector<Cell> cells() const;
  const std::string& encoded_cells() const { return cells_; }

 private:
  std::string row_;
  std::string cells_;
};

// Which rows and cells to read. The default is the newest version of everything.
struct Scan {
  // In the direction of the scan. Each may be empty, for no bound.
  std::string start_row{};
  std::string stop_row{};
  bool includes_start = true;
  bool includes_stop = false;
  std::string prefix{};  // Of the rows.
  bool reversed = false;
  uint64_t limit = UINT64_MAX;  // Of rows.

  std::vector<std::string> columns{};  // Or whole families, written without a colon.
  int64_t min_timestamp = 0;
  int64_t max_timestamp = INT64_MAX;  // Itself left out.
  uint32_t versions = 1;
  std::string filter{};  // In HBase's filter language.
  bool raw = false;      // Also gives delete markers, and the versions that they mask.
};

}  // namespace tusk
