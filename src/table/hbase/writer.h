#pragma once

#include "table/hbase/cluster.h"

namespace tusk::table::hbase {

// Sends changes to their regions. Each row's cells have been checked, and land together. Servers
// assign the timestamps, since this machine's clock may be wrong. Thread-safe.
class Writer {
 public:
  // What makes a good call.
  static constexpr size_t kRowsAtOnce = 4000;
  static constexpr size_t kBytesAtOnce = size_t{1} << 20;

  explicit Writer(Cluster& cluster) : cluster_(cluster) {}

  // In any order. If it throws, some may have been written.
  void Write(const std::string& table, std::span<const Row> rows);

  // None of these is sent again once it may have been carried out.
  bool WriteIf(const std::string& table, const Condition& condition, const Row& row);
  // Each returns the new value.
  std::string Increment(const std::string& table, Text row, const Cell& amount);
  std::string Append(const std::string& table, Text row, const Cell& suffix);

 private:
  struct Pending;

  void SendToServer(const std::string& address,
                    const std::map<std::string, std::vector<Pending*>>& regions);
  bool IsStored(const std::string& table, const Row& row, int64_t since_ms);
  std::string Update(const std::string& table, uint64_t type, const Row& row);
  // Runs `write` in a later millisecond than the last write to these rows, so that it is the newer.
  void InTurn(std::span<const Row> rows, const std::function<void()>& write);

  Cluster& cluster_;
  std::array<std::atomic<std::chrono::steady_clock::time_point>, 4096>
      written_{};  // By hash of row.
};

// As far as HBase lets its own servers' clocks differ.
inline constexpr int64_t kClockSkewMs = 30'000;

}  // namespace tusk::table::hbase
