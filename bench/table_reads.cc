// Random gets and short scans, through tusk's API and through SQLite's. Each prints a sum of what
// it read, so that the two can be compared.
//
//   table_reads get|scan ROWS [SQLITE_FILE]

#include <sqlite3.h>
#include <tusk/numbers.h>
#include <tusk/table.h>

#include <functional>
#include <iostream>
#include <random>

namespace {

// Reads `count` rows from `key` on, and adds up the sizes of their texts and their departments.
using Reader = std::function<uint64_t(int32_t key, uint64_t count)>;

uint64_t Weigh(const tusk::Row& row) {
  return row.Get("empinfo:ename").value().size() + row.Get<int32_t>("empinfo:deptno").value();
}

Reader TuskReader() {
  return [table = std::shared_ptr(tusk::DefaultTableStore().Open("emp"))](int32_t key,
                                                                          uint64_t count) {
    if (count == 1) return Weigh(table->Get(tusk::ToBytes(key)).row());
    uint64_t sum = 0;
    const auto scanner = table->Read({.start_row = tusk::ToBytes(key), .limit = count});
    for (tusk::RowBatch batch; scanner->Next(batch);) {
      for (const tusk::Row& row : batch.rows) sum += Weigh(row);
    }
    return sum;
  };
}

Reader SqliteReader(const char* file, bool scans) {
  sqlite3* database = nullptr;
  sqlite3_stmt* query = nullptr;
  const char* const sql = scans ? "SELECT * FROM emp WHERE empno >= ? ORDER BY empno LIMIT ?"
                                : "SELECT * FROM emp WHERE empno = ?";
  if (sqlite3_open(file, &database) != SQLITE_OK ||
      sqlite3_exec(database, "PRAGMA mmap_size = 2000000000", nullptr, nullptr, nullptr) !=
          SQLITE_OK ||
      sqlite3_prepare_v2(database, sql, -1, &query, nullptr) != SQLITE_OK) {
    throw std::runtime_error(sqlite3_errmsg(database));
  }
  return [query, scans](int32_t key, uint64_t count) {
    sqlite3_bind_int(query, 1, key);
    if (scans) sqlite3_bind_int(query, 2, static_cast<int>(count));
    uint64_t sum = 0;
    while (sqlite3_step(query) == SQLITE_ROW)
      sum += sqlite3_column_bytes(query, 1) + sqlite3_column_int(query, 7);
    sqlite3_reset(query);
    return sum;
  };
}

}  // namespace

int main(int argc, char** argv) try {
  if (argc < 3) throw std::invalid_argument("usage: table_reads get|scan ROWS [SQLITE_FILE]");
  const bool scans = tusk::Text(argv[1]) == "scan";
  const int64_t rows = tusk::ParseInt(argv[2]).value();
  const Reader read = argc > 3 ? SqliteReader(argv[3], scans) : TuskReader();
  std::mt19937_64 random(1);
  uint64_t sum = 0;
  for (int64_t left = rows / (scans ? 25 : 5); left > 0; --left) {
    sum += read(static_cast<int32_t>(random() % rows), scans ? 20 : 1);
  }
  std::cout << sum << '\n';
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
