#pragma once

// Blocks and DataNodes, as the messages of both of HDFS's protocols describe them.

#include <vector>

#include "base/proto.h"

namespace tusk::hdfs {

struct Block {
  std::string pool;
  uint64_t id = 0;
  uint64_t generation = 0;
  uint64_t size = 0;

  ProtoWriter Encode() const {
    return ProtoWriter().Bytes(1, pool).Number(2, id).Number(3, generation).Number(4, size);
  }
  std::string Name() const { return "blk_" + std::to_string(id); }
};

// One replica's place.
struct Replica {
  std::string ip;
  std::string host;
  uint64_t transfer_port = 0;
  uint64_t rpc_port = 0;
  std::string node_id;  // These two are encoded, and only passed back.
  std::string node;
  uint64_t storage_type = 1;
  std::string storage_id{};
};

struct LocatedBlock {
  Block block;
  uint64_t offset = 0;              // In its file.
  std::vector<Replica> replicas{};  // The nearest first.
  std::string token{};

  static LocatedBlock Decode(Text bytes);
};

struct FileBlocks {
  std::vector<LocatedBlock> blocks;
  bool last_is_open = false;  // If so, only its DataNodes know its size.
};

}  // namespace tusk::hdfs
