#pragma once

// HBase's rules for names, attributes and sizes.

#include <array>
#include <set>
#include <vector>

#include "tusk/table.h"

namespace tusk::table {

inline constexpr size_t kLongestRow = 32'767;
inline constexpr size_t kLongestQualifier = 65'535;
inline constexpr size_t kLargestCell = size_t{10} << 20;
inline constexpr int64_t kForever = INT32_MAX;  // As a family's TTL, in seconds.
inline constexpr Text kDefaultNamespace = "default";
inline constexpr Text kSystemNamespace = "hbase";

// In the order that `describe` shows them.
inline constexpr std::array<std::pair<Text, Text>, 12> kFamilyDefaults = {
    {{"INDEX_BLOCK_ENCODING", "NONE"},
     {"VERSIONS", "1"},
     {"KEEP_DELETED_CELLS", "FALSE"},
     {"DATA_BLOCK_ENCODING", "NONE"},
     {"TTL", "2147483647"},
     {"MIN_VERSIONS", "0"},
     {"REPLICATION_SCOPE", "0"},
     {"BLOOMFILTER", "ROW"},
     {"IN_MEMORY", "false"},
     {"COMPRESSION", "NONE"},
     {"BLOCKCACHE", "true"},
     {"BLOCKSIZE", "65536"}}};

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
  // Checks the cells' families, and repeats for each family a marker that is for them all.
  std::vector<Cell> Spread(std::span<const Cell> cells) const;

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
// As HBase lists tables: those of the default namespace first.
void SortAsListed(std::vector<std::string>& tables);
// Returns them in order.
std::set<Text> CheckSplits(std::span<const std::string> splits);
// For a table that a load makes.
TableSchema SchemaForLoad(const std::string& name,
                          const std::set<std::string, std::less<>>& families);

// So that every store says the same. `kind` is such as "table".
[[noreturn]] void RefuseUnknown(Text kind, Text name);
[[noreturn]] void RefuseExistingTable(Text name);
[[noreturn]] void RefuseDisabledTable(Text name);
[[noreturn]] void RefuseOverflow();

void CheckRowKey(Text row);
[[noreturn]] void RefuseCell(Text row, const Cell& cell);

inline void CheckCell(Text row, const Cell& cell) {
  const size_t size = row.size() + cell.family.size() + cell.qualifier.size() + cell.value.size();
  if (cell.timestamp < 0 || cell.ttl_ms < 0 || cell.qualifier.size() > kLongestQualifier ||
      size > kLargestCell)
    RefuseCell(row, cell);
}

// All but their families are checked.
std::vector<Cell> CheckedCells(const Mutation& mutation);

// `last` is the row before it, if there is one.
inline void CheckLoadedRow(const Row& row, const Row* last) {
  CheckRowKey(row.key);
  if (last != nullptr && last->key >= row.key)
    throw Error(ErrorCode::kUsage,
                "the rows of a load must rise, and " + Quote(row.key) + " does not");
  for (const Cell& cell : row.cells) {
    if (cell.kind != CellKind::kPut)
      throw Error(ErrorCode::kUnsupported, "a job or a load can only put cells");
    CheckCell(row.key, cell);
  }
}

inline bool IsForFamily(const Cell& cell) {
  return cell.kind == CellKind::kDeleteFamily || cell.kind == CellKind::kDeleteFamilyVersion;
}

// The column or the family that a marker is for, as a Scan names it.
std::string NameOfTarget(const Cell& marker);

}  // namespace tusk::table
