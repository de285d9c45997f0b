#pragma once

#include <array>
#include <atomic>

#include "base/proto.h"
#include "fs/cluster/failover.h"

namespace tusk::table::hbase {

enum class Service : uint8_t { kClient, kAdmin, kMaster };

struct Reply {
  std::shared_ptr<const void> owner;  // Of what the others are views of.
  ProtoReader message{{}};
  Text cells{};
};

// From a class, and a message or a stack trace.
ServerError JavaException(Text java_class, Text text);

// Calls HBase's servers, with one call at a time on each connection. Thread-safe.
class Rpc {
 public:
  explicit Rpc(const Config& site);

  // Throws ServerError or ConnectionError, and never tries again.
  Reply Call(Service service, const std::string& address, Text method, const ProtoWriter& request,
             Text cells = {});
  Socket::Limits limits() const { return limits_; }

 private:
  Socket::Limits limits_;
  std::array<SocketPool, 3> pools_;  // By service.
  std::atomic<uint32_t> calls_ = 0;
};

}  // namespace tusk::table::hbase
