#pragma once

#include <functional>

#include "table/hbase/rpc.h"
#include "table/hbase/wire.h"
#include "table/hbase/zookeeper.h"

namespace tusk::table::hbase {

struct Region {
  std::string name;
  RowRange rows;
  std::string address;
};

// What is known of a call that failed.
enum class Outcome : uint8_t {
  kRefused,  // It would be again.
  kNotDone,
  kUnknown,
};
Outcome OutcomeOf(const Error& error);

// Finds the servers of one HBase, and tries again while they change. Thread-safe.
class Cluster {
 public:
  explicit Cluster(const Config& site);

  Rpc& rpc() { return rpc_; }

  // Calls `attempt` until it succeeds, is refused, or has failed too often, and between times
  // forgets where the table's regions are. Unless `is_repeatable`, it is not called again once it
  // may have been carried out.
  void Persist(const std::string& table, bool is_repeatable, const std::function<void()>& attempt);

  // These are for an attempt. The second finds the last rows before `end`, or of all.
  Region Locate(const std::string& table, Text row) { return Find(table, row, /*before=*/false); }
  Region LocateBefore(const std::string& table, Text end) { return Find(table, end, true); }
  std::vector<Region> Regions(const std::string& table);

  // These persist.
  Reply CallMaster(Text method, const ProtoWriter& request = {}, bool is_repeatable = true);
  RowBatch Get(const std::string& table, Text row, const Scan& what);
  TableSchema Describe(const std::string& table);
  // It may go by what was true lately.
  void CheckExists(const std::string& table);

 private:
  using Places = std::map<std::string, Region, std::less<>>;  // By their first rows.

  Region Find(const std::string& table, Text row, bool before);
  Region AskZooKeeper(const std::string& table);
  Region AskMeta(const std::string& table, Text row, bool before);
  // Throws if there is no such table. One that is being enabled counts as enabled.
  bool IsEnabled(const std::string& table);
  [[noreturn]] void Explain(const std::string& table, const ServerError& error);

  Rpc rpc_;
  ZooKeeper zookeeper_;
  const int64_t most_retries_;
  const Milliseconds first_pause_;
  std::mutex mutex_;                      // Guards the one below.
  std::map<std::string, Places> places_;  // By table.
};

}  // namespace tusk::table::hbase
