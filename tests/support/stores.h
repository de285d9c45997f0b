#pragma once

#include "base/machine.h"
#include "support/helpers.h"
#include "table/embedded/embedded_table.h"
#include "table/hbase/hbase.h"

namespace tusk::test {

// A test of whatever TableStore its parameter makes in a folder.
using MakeStore = std::unique_ptr<TableStore> (*)(std::string folder);

inline std::unique_ptr<TableStore> ConnectToHbase(
    std::string /*folder*/) {  // NOLINT(performance-unnecessary-value-param)
  return table::NewHbaseStore(table::HbaseSite());
}

inline bool HasTestCluster() { return !Environment("TUSK_TEST_CLUSTER").empty(); }

// The cluster is that of scripts/cluster, which only tests use.
inline void Empty(TableStore& store) {
  for (const std::string& name : store.Tables()) {
    store.SetEnabled(name, false);
    store.Drop(name);
  }
  for (const SnapshotInfo& snapshot : store.Snapshots()) store.DeleteSnapshot(snapshot.name);
  for (const auto& [name, attributes] : store.Namespaces()) {
    if (name != "default" && name != "hbase") store.DropNamespace(name);
  }
}

class StoreTest : public ::testing::TestWithParam<MakeStore> {
 protected:
  void SetUp() override { Empty(*store); }

  // Replaces the table "t", which has the families "f" and "g", and opens it.
  Table& Make(const TableAttributes& f = {}, const TableAttributes& g = {},
              const std::vector<std::string>& splits = {}) {
    if (table) {
      store->SetEnabled("t", false);
      store->Drop("t");
    }
    store->Create({.name = "t", .families = {{"f", f}, {"g", g}}}, splits);
    return *(table = store->Open("t"));
  }

  void Reopen() {
    table.reset();
    store = GetParam()(folder.Path("tables"));
    table = store->Open("t");
  }

  TemporaryFolder folder;
  std::unique_ptr<TableStore> store = GetParam()(folder.Path("tables"));
  std::unique_ptr<Table> table;
};

inline auto EveryStore() {
  std::vector<MakeStore> stores = {table::NewEmbeddedStore};
  if (HasTestCluster()) stores.push_back(ConnectToHbase);
  return ::testing::ValuesIn(stores);
}

// Such as "row f:q=value", or with "@TIME" after the column.
inline std::string Show(const Row& row, bool with_times) {
  std::string text(row.key);
  for (const Cell& cell : row.cells) {
    text.append(" ").append(cell.family).append(":").append(cell.qualifier);
    if (with_times) text.append("@").append(std::to_string(cell.timestamp));
    text.append(cell.kind == CellKind::kPut ? "=" : "!").append(cell.value);
  }
  return text;
}

inline std::vector<std::string> Rows(TableReader& table, const Scan& scan = {},
                                     bool with_times = false) {
  std::vector<std::string> rows;
  const std::unique_ptr<Scanner> scanner = table.Read(scan);
  for (RowBatch batch; scanner->Next(batch);) {
    for (const Row& row : batch.rows) rows.push_back(Show(row, with_times));
  }
  return rows;
}

}  // namespace tusk::test
