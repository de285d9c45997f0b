#pragma once

#include "table/filter.h"
#include "table/versions.h"

namespace tusk::table {

// The keys from `begin` up to but not including `end`. An empty `end` is no bound.
struct RowRange {
  std::string begin;
  std::string end;

  static RowRange Of(const Scan& scan);
  void Narrow(const RowRange& other);
  bool Holds(Text row) const { return begin <= row && (end.empty() || row < end); }
  bool empty() const { return !end.empty() && begin >= end; }
};

// Throws if the scan has a mistake that any table would show. Returns its filter, if it has one.
std::optional<FilterSyntax> CheckScan(const Scan& scan);

// Turns the stored cells of a row into those that a scan returns. It serves one scan.
class Selection {
 public:
  // Both outlive this. Throws if the scan names an unknown family, or has a faulty filter.
  Selection(const Scan& scan, const TableRules& rules);

  bool Wants(const Column& column) const;
  // The columns, if it names no whole family.
  std::span<const Column> only_columns() const {
    return wants_families_ ? std::span<const Column>() : columns_;
  }
  // If so, then where a column has one version and no marker, Wants alone decides.
  bool is_plain() const { return is_plain_; }

  // Edits the cells from `first` on, which are one row's. They include all of its family markers.
  void Apply(Text row, std::vector<Cell>& cells, size_t first);
  bool exhausted() const { return filter_ && filter_->exhausted(); }

 private:
  const Scan& scan_;
  std::vector<Column> columns_;  // Sorted.
  std::vector<Text> families_;
  bool wants_families_;
  bool is_plain_;
  VersionTracker tracker_;
  std::unique_ptr<Filter> filter_;
  std::vector<Cell> filtered_;
};

}  // namespace tusk::table
