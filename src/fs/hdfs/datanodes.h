#pragma once

// HDFS's data transfer protocol. docs/formats.md shows its packets.

#include <span>

#include "fs/hdfs/blocks.h"
#include "fs/hdfs/rpc.h"

namespace tusk::hdfs {

// Why a pipeline is being set up, with the protocol's numbers.
enum class Stage : uint8_t {
  kAppend = 0,
  kAppendRecovery = 1,
  kStreamingRecovery = 3,
  kCloseRecovery = 5,
  kCreate = 6,
};

// The replica of a pipeline that is taken to have failed.
struct PipelineFailure {
  size_t index;
  std::string cause;
};

// A replica's bytes are not those that were written.
class ChecksumError : public Error {
 public:
  using Error::Error;
};

// Thread-safe.
class DataNodes {
 public:
  DataNodes(const Config& site, std::string client_name);

  std::string AddressOf(const Replica& replica) const {
    return AddressOf(replica, replica.transfer_port);
  }
  // Whether it could not be reached a short while ago.
  bool IsSuspect(const Replica& replica);

  // Throws ConnectionError or ChecksumError.
  void Read(const LocatedBlock& block, const Replica& replica, uint64_t offset, size_t size,
            char* to);
  // Of a block that is being written.
  uint64_t VisibleSize(const Block& block, const Replica& replica);

  // `block` has the bytes that all replicas are known to hold, and none holds more than
  // `most_size`. Throws PipelineFailure.
  std::unique_ptr<Socket> OpenPipeline(const LocatedBlock& block, Stage stage, uint64_t most_size,
                                       uint64_t new_generation);
  // Has one replica copy a block that is being written. Throws ConnectionError.
  void Transfer(const LocatedBlock& block, const Replica& from, const Replica& to);

  // All that comes before a packet's data. An empty one at sequence number -1 is a heartbeat.
  std::string PacketHead(uint64_t offset, int64_t sequence, Text data, bool is_last) const;

  const uint32_t chunk_size;  // Each has a checksum.
  const Milliseconds silence;

 private:
  std::string AddressOf(const Replica& replica, uint64_t port) const;
  ProtoWriter Header(const LocatedBlock& block) const;
  std::unique_ptr<Socket> Connect(const Replica& replica, size_t hops);

  const std::string client_name_;
  const bool uses_host_names_;
  const Milliseconds connect_limit_;
  RpcClient rpc_;
  SocketPool pool_;

  std::mutex mutex_;  // Guards the one below.
  std::map<std::string, std::chrono::steady_clock::time_point> failed_at_;
};

// Reads the pipeline's answer to a packet, and returns that packet's sequence number. Throws
// PipelineFailure or ConnectionError.
int64_t ReadAcknowledgement(Socket& pipeline);

}  // namespace tusk::hdfs
