#pragma once

// Hadoop's RPC, with simple authentication. docs/formats.md shows its frames.

#include <atomic>

#include "base/proto.h"
#include "fs/cluster/failover.h"

namespace tusk::hdfs {

// Thread-safe: each call in flight has a connection of its own.
class RpcClient {
 public:
  // `role` and `protocol` are literals.
  RpcClient(const Config& site, Text role, Text protocol);

  // A call that is tried again keeps its id, so that the server carries it out only once.
  int32_t NewCallId() { return next_call_id_++ & INT32_MAX; }

  // Returns the response's bytes. Throws ServerError or ConnectionError.
  std::string Call(const std::string& address, Text method, const ProtoWriter& request, int32_t id,
                   int tries);

 private:
  std::string Header(int32_t id, int tries) const;
  std::unique_ptr<Socket> Connect(const std::string& address) const;

  const Text role_;
  const Text protocol_;
  const Socket::Limits limits_;
  const std::string client_id_;
  std::atomic<int32_t> next_call_id_ = 0;
  SocketPool pool_;
};

}  // namespace tusk::hdfs
