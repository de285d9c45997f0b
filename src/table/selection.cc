#include "table/selection.h"

#include <algorithm>

#include "base/machine.h"

namespace tusk::table {
namespace {

void CheckVersions(const Scan& scan) {
  if (scan.versions == 0) throw Error(ErrorCode::kUsage, "VERSIONS must be at least 1");
  if (scan.min_timestamp < 0 || scan.max_timestamp < scan.min_timestamp)
    throw Error(ErrorCode::kUsage, "a time range cannot be negative, nor end before it starts");
}

}  // namespace

std::optional<FilterSyntax> CheckScan(const Scan& scan) {
  CheckVersions(scan);
  if (scan.filter.empty()) return std::nullopt;
  FilterSyntax syntax = ParseFilter(scan.filter);
  MakeFilter(syntax, scan.reversed);
  return syntax;
}

RowRange RowRange::Of(const Scan& scan) {
  const auto just_after = [](const std::string& row, bool moves) {
    return moves && !row.empty() ? row + '\0' : row;
  };
  RowRange range = scan.reversed ? RowRange{just_after(scan.stop_row, !scan.includes_stop),
                                            just_after(scan.start_row, scan.includes_start)}
                                 : RowRange{just_after(scan.start_row, !scan.includes_start),
                                            just_after(scan.stop_row, scan.includes_stop)};
  std::string after_prefix = scan.prefix.substr(0, scan.prefix.find_last_not_of('\xff') + 1);
  if (!after_prefix.empty()) ++after_prefix.back();
  range.Narrow({scan.prefix, after_prefix});
  return range;
}

void RowRange::Narrow(const RowRange& other) {
  begin = std::max(begin, other.begin);
  if (end.empty() || (!other.end.empty() && other.end < end)) end = other.end;
}

Selection::Selection(const Scan& scan, const TableRules& rules)
    : scan_(scan),
      is_plain_(!rules.has_ttl() && scan.filter.empty() && scan.min_timestamp == 0 &&
                scan.max_timestamp == INT64_MAX),
      tracker_(rules, NowNs() / 1'000'000, scan.max_timestamp) {
  CheckVersions(scan);
  for (const Text name : scan.columns) {
    const Column column = ParseColumn(name);
    rules.Family(column.family);
    column.family.size() == name.size() ? families_.push_back(name) : columns_.push_back(column);
  }
  std::ranges::sort(columns_);
  columns_.erase(std::ranges::unique(columns_).begin(), columns_.end());
  wants_families_ = !families_.empty();
  if (!scan.filter.empty()) filter_ = MakeFilter(ParseFilter(scan.filter), scan.reversed);
}

bool Selection::Wants(const Column& column) const {
  return scan_.columns.empty() || std::ranges::binary_search(columns_, column) ||
         std::ranges::find(families_, column.family) != families_.end();
}

void Selection::Apply(Text row, std::vector<Cell>& cells, size_t first) {
  using Fate = VersionTracker::Fate;
  tracker_.StartRow();
  size_t kept = first;
  for (size_t i = first; i < cells.size(); ++i) {
    const Cell cell = cells[i];
    const Fate fate = tracker_.Next(cell);
    if (fate == Fate::kExpired || (fate != Fate::kLive && !scan_.raw)) continue;
    // As in HBase, the time range comes first, and so can reveal a surplus version.
    if (cell.timestamp < scan_.min_timestamp || cell.timestamp >= scan_.max_timestamp) continue;
    const uint32_t family_most = scan_.raw ? UINT32_MAX : tracker_.family().versions;
    const uint32_t most = filter_ ? family_most : std::min(family_most, scan_.versions);
    if ((fate == Fate::kMarker || tracker_.Admit(most)) && Wants(ColumnOf(cell)))
      cells[kept++] = cell;
  }
  cells.resize(kept);
  if (!filter_ || kept == first) return;

  filtered_.assign(cells.begin() + static_cast<ptrdiff_t>(first), cells.end());
  cells.resize(first);
  filter_->Apply(row, filtered_);
  uint32_t versions = 0;
  for (size_t i = 0; i < filtered_.size(); ++i) {
    if (i > 0 && ColumnOf(filtered_[i]) != ColumnOf(filtered_[i - 1])) versions = 0;
    if (filtered_[i].kind != CellKind::kPut || ++versions <= scan_.versions)
      cells.push_back(filtered_[i]);
  }
}

}  // namespace tusk::table
