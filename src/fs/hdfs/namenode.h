#pragma once

#include <optional>
#include <span>

#include "fs/cluster/cluster_file_system.h"
#include "fs/hdfs/blocks.h"
#include "fs/hdfs/rpc.h"

namespace tusk::hdfs {

// A file that this client holds the lease on.
struct OpenFile {
  std::string path;
  uint64_t id = 0;
  uint64_t block_size = 0;
  uint64_t replication = 0;
  std::optional<LocatedBlock> partial{};  // The last block, if an append has room in it.
};

// The calls of HDFS's ClientProtocol that tusk uses. Failures throw ServerError, or else an Error
// that needs no path added. Thread-safe.
class NameNode {
 public:
  NameNode(Text authority, const Config& site);

  const std::string& client_name() const { return client_name_; }

  FileStatus GetFileInfo(const std::string& path);
  std::vector<FileStatus> GetListing(const std::string& folder);
  Summary GetContentSummary(Text path);
  void CheckAccess(Text path, bool to_write);
  Capacity GetFsStats();
  uint64_t GetTrashMinutes();

  void Mkdirs(Text path, uint16_t umask);
  void Rename(Text from, Text to, bool replaces);
  // Returns false if there was nothing there.
  bool Delete(Text path, bool recursive);
  void Change(Text path, const StatusChange& change);
  // Returns false if the file stays open while its last block is cut.
  bool Truncate(Text path, uint64_t size);
  bool IsFileClosed(Text path);

  FileBlocks GetBlockLocations(Text path, uint64_t offset, uint64_t size);
  void ReportBadReplica(const LocatedBlock& block, const Replica& replica);

  OpenFile Create(const std::string& path, const CreateOptions& options, uint16_t umask);
  OpenFile Append(const std::string& path);
  void RenewLease();
  LocatedBlock AddBlock(const OpenFile& file, const std::optional<Block>& previous,
                        std::span<const Replica> excluded);
  void AbandonBlock(const OpenFile& file, const Block& block);
  // The block's replicas, with one more if there is a DataNode for it.
  LocatedBlock GetAdditionalDataNode(const OpenFile& file, const LocatedBlock& block,
                                     std::span<const Replica> excluded);
  // Has a new generation and a new token.
  LocatedBlock UpdateBlockForPipeline(const Block& block);
  void UpdatePipeline(const Block& old, const LocatedBlock& block);
  // Returns false until the DataNodes have reported the blocks.
  bool Complete(const OpenFile& file, const std::optional<Block>& last);

 private:
  std::string Call(Text method, const ProtoWriter& request);
  bool Ask(Text method, const ProtoWriter& request) {
    return ProtoReader(Call(method, request)).Number(1) != 0;
  }

  Failover failover_;
  RpcClient rpc_;
  const std::string client_name_;
};

}  // namespace tusk::hdfs
