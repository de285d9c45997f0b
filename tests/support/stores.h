#pragma once

#include "support/helpers.h"
#include "table/embedded/embedded_table.h"

namespace tusk::test {

// A test of whatever TableStore its parameter makes in a folder.
using MakeStore = std::unique_ptr<TableStore> (*)(std::string folder);

class StoreTest : public ::testing::TestWithParam<MakeStore> {
 protected:
  // Replaces the table "t", which has the families "f" and "g", and opens it.
  Table& Make(const TableAttributes& f = {}, const TableAttributes& g = {}) {
    if (table) {
      store->SetEnabled("t", false);
      store->Drop("t");
    }
    store->Create({.name = "t", .families = {{"f", f}, {"g", g}}});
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

inline auto EveryStore() { return ::testing::Values(table::NewEmbeddedStore); }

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
