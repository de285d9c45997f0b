#pragma once

// Tables, as HBase has them. docs/tables.md is the guide.
//
//   tusk::TableStore& store = tusk::DefaultTableStore();
//   store.Create({.name = "people", .families = {{"info", {}}}});
//   const std::unique_ptr<tusk::Table> table = store.Open("people");
//   table->Apply(tusk::Mutation("ann").Put("info:city", "Oslo"));
//   table->Get("ann").row().Get("info:city");

#include <map>
#include <memory>

#include "tusk/cells.h"
#include "tusk/error.h"

namespace tusk {

// By HBase's names, such as VERSIONS and TTL. All are remembered, and the physical ones do nothing.
using TableAttributes = std::map<std::string, std::string, std::less<>>;

struct TableSchema {
  std::string name;  // NAME, or NAMESPACE:NAME.
  std::map<std::string, TableAttributes, std::less<>> families;
  TableAttributes attributes{};
  bool enabled = true;

  bool operator==(const TableSchema&) const = default;
};

// Some rows, and the bytes that they are views of. Reading into it again replaces them.
struct RowBatch {
  std::vector<Row> rows;
  std::vector<Cell> cells;
  std::shared_ptr<const void> owner;

  // For the result of a Get. It has no cells if nothing was found.
  Row row() const { return rows.empty() ? Row() : rows.front(); }
};

// For one thread at a time.
class Scanner {
 public:
  virtual ~Scanner() = default;

  // Reads at least one row, or returns false at the end.
  virtual bool Next(RowBatch& batch) = 0;
};

// Thread-safe. Failures throw Error.
class TableReader {
 public:
  virtual ~TableReader() = default;

  virtual TableSchema Schema() = 0;
  // The bounds and the limit of `what` are ignored.
  virtual RowBatch Get(Text row, const Scan& what = {}) = 0;
  // In the embedded store, it sees the table as it was at this call.
  virtual std::unique_ptr<Scanner> Read(const Scan& scan = {}) = 0;
  // Row keys that cut the table into ranges of about `bytes` each, or on HBase into its regions.
  // The first is empty.
  virtual std::vector<std::string> RangeStarts(uint64_t bytes) = 0;
};

enum class Comparison : uint8_t {
  kLess,
  kLessOrEqual,
  kEqual,
  kNotEqual,
  kGreaterOrEqual,
  kGreater
};

// Holds if the newest value of the column compares so with `value`, as bytes. As in HBase, an empty
// `value` asks instead that the column be absent or empty.
struct Condition {
  std::string column;
  std::string value{};
  Comparison comparison = Comparison::kEqual;
};

// A write is durable once it returns, and atomic within its row.
class Table : public TableReader {
 public:
  // In order. In the embedded store, either all of them happen or none does.
  virtual void Apply(std::span<const Mutation> batch) = 0;
  void Apply(const Mutation& mutation) { Apply({&mutation, 1}); }
  // Returns whether the condition held, in the mutation's row.
  virtual bool ApplyIf(const Condition& condition, const Mutation& mutation) = 0;
  // Each returns the new value. A counter has 8 bytes, starts at zero, and may not overflow.
  virtual int64_t Increment(Text row, Text column, int64_t amount = 1) = 0;
  virtual std::string Append(Text row, Text column, Text suffix) = 0;

  // For several reads of one state. While it lives, the embedded store cannot reuse freed space.
  // HBase has no such thing, and gives the table itself.
  virtual std::unique_ptr<TableReader> Freeze() = 0;
};

// Adds many rows to a table. Destroying it without a commit changes nothing. A commit adds all or
// none, but for one on HBase that keeps a table's earlier rows.
class TableLoader {
 public:
  virtual ~TableLoader() = default;

  // Appends to `out` what Write takes. Thread-safe. A row's cells need not be in order.
  virtual void Encode(std::span<const Row> rows, detail::ByteBuilder& out) const = 0;
  // Over all calls, the rows' keys must rise.
  virtual void Write(Text encoded) = 0;
  virtual void Commit() = 0;
};

struct LoadOptions {
  bool creates = false;      // Makes a missing table, with the families that the rows have.
  bool must_create = false;  // With that, throws kExists if the table has appeared by the commit.
  bool replaces = false;     // Drops the table's earlier rows.
  std::vector<std::string> families{};  // That a new table has in any case.
  uint64_t memory = uint64_t{256} << 20;
  std::string scratch{};  // A local folder. The default is the system's.
};

struct StoreStatus {
  std::string hbase_version{};  // Empty for the embedded store.
  size_t backup_masters = 0;
  size_t servers = 1;
  size_t dead_servers = 0;
  size_t regions = 0;
};

struct SnapshotInfo {
  std::string name;
  std::string table;
  int64_t created_ms = 0;
};

// Thread-safe. Failures throw Error, with the code kNotFound or kExists where that fits.
class TableStore {
 public:
  virtual ~TableStore() = default;

  virtual StoreStatus Status() = 0;

  virtual std::map<std::string, TableAttributes> Namespaces() = 0;
  virtual void CreateNamespace(Text name, const TableAttributes& attributes = {}) = 0;
  virtual void AlterNamespace(Text name, const TableAttributes& attributes) = 0;
  // It must hold no table.
  virtual void DropNamespace(Text name) = 0;

  virtual std::vector<std::string> Tables() = 0;
  // On HBase, a region starts at each of `splits`.
  virtual void Create(const TableSchema& schema, std::span<const std::string> splits = {}) = 0;
  virtual TableSchema Describe(Text table) = 0;
  // Replaces the families and the attributes. A family that is left out loses its cells.
  virtual void Alter(const TableSchema& schema) = 0;
  // A disabled table cannot be read or written. Only such a table can be dropped, truncated or
  // restored. Truncating enables it again.
  virtual void SetEnabled(Text table, bool enabled) = 0;
  virtual void Drop(Text table) = 0;
  virtual void Truncate(Text table, bool keeps_regions = false) = 0;
  // Both discard deleted, expired and surplus versions. The second discards delete markers too.
  virtual void Flush(Text table) = 0;
  virtual void MajorCompact(Text table) = 0;

  virtual std::vector<SnapshotInfo> Snapshots() = 0;
  virtual void Snapshot(Text table, Text snapshot) = 0;
  virtual void RestoreSnapshot(Text snapshot) = 0;
  virtual void CloneSnapshot(Text snapshot, Text table) = 0;
  virtual void DeleteSnapshot(Text snapshot) = 0;

  virtual std::unique_ptr<Table> Open(Text table) = 0;
  virtual std::unique_ptr<TableLoader> Load(Text table, const LoadOptions& options = {}) = 0;
};

// The HBase that $HBASE_CONF_DIR names, or else the embedded store in $TUSK_HOME. It lives as long
// as the process.
TableStore& DefaultTableStore();

}  // namespace tusk
