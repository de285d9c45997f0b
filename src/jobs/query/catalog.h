#pragma once

#include "jobs/query/mappers.h"

namespace tusk::jobs::query {

// What can be learnt of a query's inputs before it runs.
class Catalog {
 public:
  // Both outlive this.
  Catalog(const Config& config, const Inputs& inputs) : config_(config), inputs_(inputs) {}

  // A Resolver.
  Column Resolve(const Reference& reference);
  // A guess at the bytes of a side's rows.
  uint64_t SizeOf(size_t side) const;

 private:
  bool IsTable(size_t side) const { return mr::IsTable(inputs_[side].front()); }
  // Nothing if the side has no such column. A file is trusted to have it, unless `looks`.
  std::optional<std::string> Find(size_t side, const Reference& reference, bool looks);
  std::optional<std::string> FindInTable(size_t side, const Reference& reference);
  const std::vector<ColumnSpec>& TableColumns(size_t side);

  const Config& config_;
  const Inputs& inputs_;
  std::array<std::optional<std::vector<ColumnSpec>>, 2> table_columns_;
};

}  // namespace tusk::jobs::query
