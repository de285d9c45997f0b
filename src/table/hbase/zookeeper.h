#pragma once

#include <atomic>
#include <optional>
#include <vector>

#include "base/socket.h"
#include "tusk/config.h"

namespace tusk::table::hbase {

// Reads single nodes, each in a session of its own, and so keeps no thread and no watch.
// Thread-safe.
class ZooKeeper {
 public:
  ZooKeeper(const Config& site, Socket::Limits limits);

  // The message that HBase keeps in a child of its node, or nothing if there is no such child.
  std::optional<std::string> Read(Text child);

 private:
  std::optional<std::string> ReadFrom(const std::string& address, Text path) const;

  std::vector<std::string> addresses_;
  std::string parent_;
  Socket::Limits limits_;
  std::atomic<size_t> preferred_ = 0;
  std::atomic<bool> has_answered_ = false;
};

}  // namespace tusk::table::hbase
