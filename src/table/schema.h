#pragma once

// HBase's rules for names, attributes and sizes.

#include <vector>

#include "tusk/table.h"

namespace tusk::table {

inline constexpr size_t kLongestRow = 32'767;
inline constexpr size_t kLongestQualifier = 65'535;
inline constexpr size_t kLargestCell = size_t{10} << 20;
inline constexpr int64_t kForever = INT32_MAX;  // As a family's TTL, in seconds.
inline constexpr Text kDefaultNamespace = "default";
inline constexpr Text kSystemNamespace = "hbase";

// The attributes of a family that decide which versions exist.
struct FamilyRules {
  FamilyRules(Text name, const TableAttributes& attributes);

  std::string name;
  uint32_t versions;
  uint32_t min_versions;
  int64_t ttl_ms;  // Zero for ever.
  bool keeps_deleted;
  bool deletes_at_once;  // NEW_VERSION_BEHAVIOR.
};

// A schema that has been checked.
class TableRules {
 public:
  explicit TableRules(TableSchema schema);

  const TableSchema& schema() const { return schema_; }
  const std::vector<FamilyRules>& families() const { return families_; }
  bool has_ttl() const { return has_ttl_; }

  // Each throws if it is not so.
  const FamilyRules& Family(Text name) const;
  void CheckEnabled() const;
  void CheckDisabled() const;
  void CheckWritable() const;

 private:
  TableSchema schema_;
  std::vector<FamilyRules> families_;
  bool has_ttl_ = false;
};

// Each throws for a name that HBase would refuse. The first drops "default:".
std::string CheckTableName(Text name);
void CheckNamespaceName(Text name);
void CheckSnapshotName(Text name);
void CheckFamilyName(Text name);
Text NamespaceOf(Text table);

void CheckRowKey(Text row);
[[noreturn]] void RefuseCell(Text row, const Cell& cell);

inline void CheckCell(Text row, const Cell& cell) {
  const size_t size = row.size() + cell.family.size() + cell.qualifier.size() + cell.value.size();
  if (cell.timestamp < 0 || cell.ttl_ms < 0 || cell.qualifier.size() > kLongestQualifier ||
      size > kLargestCell)
    RefuseCell(row, cell);
}

}  // namespace tusk::table
