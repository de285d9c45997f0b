// The comment above a message names its fields, in the order in which the code uses them.

#include "fs/hdfs/namenode.h"

#include "base/strings.h"
#include "fs/local/owned_folder.h"
#include "fs/paths.h"

namespace tusk::hdfs {
namespace {

constexpr int kUsualPort = 8020;
constexpr int64_t kNsPerMs = 1'000'000;

ProtoWriter About(Text path) { return ProtoWriter().Bytes(1, path); }
ProtoWriter Permission(uint64_t mode) { return ProtoWriter().Number(1, mode); }

FileStatus DecodeStatus(const ProtoReader& status, std::string path) {
  constexpr std::array kTypes = {FileType::kFolder, FileType::kFile, FileType::kBrokenLink};
  return {.path = std::move(path),
          .type = kTypes[std::min<uint64_t>(status.Number(1) - 1, kTypes.size() - 1)],
          .size = status.Number(3),
          .modified_ns = static_cast<int64_t>(status.Number(7) * kNsPerMs),
          .accessed_ns = static_cast<int64_t>(status.Number(8) * kNsPerMs),
          .id = status.Number(13),
          .attributes = {.owner = std::string(status.Bytes(5)),
                         .group = std::string(status.Bytes(6)),
                         .mode = static_cast<uint16_t>(status.Message(4).Number(1) & 01777),
                         .replication = static_cast<uint16_t>(status.Number(10)),
                         .block_size = status.Number(11)}};
}

// The bytes of such a file's blocks are not its contents.
void RefuseUnlessPlain(bool is_encrypted, bool is_striped) {
  if (is_encrypted) throw ServerError("UnknownCryptoProtocolVersionException", "");
  if (is_striped)
    throw ServerError("", "it is erasure-coded, which tusk can use only through webhdfs://");
}

// encryption, erasure coding
void RefuseUnlessPlain(const ProtoReader& status) {
  RefuseUnlessPlain(status.Has(15), status.Has(17));
}

OpenFile DecodeOpenFile(const ProtoReader& message, const std::string& path) {
  const FileStatus status = DecodeStatus(message, path);
  return {path, status.id, status.attributes.block_size, status.attributes.replication};
}

}  // namespace

LocatedBlock LocatedBlock::Decode(Text bytes) {
  // block, offset, token; nodes, their storage types and ids
  const ProtoReader message(bytes);
  const ProtoReader block = message.Message(1);
  LocatedBlock located = {
      .block = {std::string(block.Bytes(1)), block.Number(2), block.Number(3), block.Number(4)},
      .offset = message.Number(2),
      .token = std::string(message.Bytes(5))};
  const std::vector<uint64_t> types = message.AllNumbers(7);
  const std::vector<Text> ids = message.AllBytes(8);
  for (size_t i = 0; const Text node : message.AllBytes(3)) {
    const ProtoReader id = ProtoReader(node).Message(1);
    located.replicas.push_back({.ip = std::string(id.Bytes(1)),
                                .host = std::string(id.Bytes(2)),
                                .transfer_port = id.Number(4),
                                .rpc_port = id.Number(6),
                                .node_id = std::string(id.bytes()),
                                .node = std::string(node)});
    if (i < types.size()) located.replicas.back().storage_type = types[i];
    if (i < ids.size()) located.replicas.back().storage_id = ids[i];
    ++i;
  }
  return located;
}

NameNode::NameNode(Text authority, const Config& site)
    : failover_(site, authority, "dfs.namenode.rpc-address", kUsualPort),
      rpc_(site, "NameNode", "org.apache.hadoop.hdfs.protocol.ClientProtocol"),
      client_name_(Concat("DFSClient_tusk_", RandomSuffix())) {}

std::string NameNode::Call(Text method, const ProtoWriter& request) {
  const int32_t id = rpc_.NewCallId();
  std::string response;
  try {
    failover_.Run(/*is_repeatable=*/true, [&](const std::string& address, int tries) {
      response = rpc_.Call(address, method, request, id, tries);
    });
  } catch (const ConnectionError& error) {
    if (error.was_connected || ClusterIsConfigured()) throw;
    throw Error(ErrorCode::kIo, Concat(error.what(),
                                       "\nIf you mean the embedded store, write hdfs:///, or add "
                                       "that address to TUSK_EMBEDDED_HOSTS."));
  }
  return response;
}

FileStatus NameNode::GetFileInfo(const std::string& path) {
  const std::string bytes = Call("getFileInfo", About(path));
  const ProtoReader response(bytes);
  if (!response.Has(1)) throw ServerError("FileNotFoundException", "");
  return DecodeStatus(response.Message(1), path);
}

std::vector<FileStatus> NameNode::GetListing(const std::string& folder) {
  std::vector<FileStatus> files;
  for (bool has_more = true; has_more;) {
    // start after, needs locations
    const std::string bytes =
        Call("getListing",
             About(folder).Bytes(2, files.empty() ? "" : BaseName(files.back().path)).Number(3, 0));
    if (!ProtoReader(bytes).Has(1)) throw ServerError("FileNotFoundException", "");
    // entries, how many remain
    const ProtoReader listing = ProtoReader(bytes).Message(1);
    for (const Text entry : listing.AllBytes(1)) {
      const ProtoReader status(entry);
      if (status.Bytes(2).empty()) throw ServerError("ParentNotDirectoryException", "");
      files.push_back(DecodeStatus(status, JoinPath(folder, status.Bytes(2))));
    }
    has_more = listing.Number(2) > 0 && listing.Has(1);
  }
  return files;
}

Summary NameNode::GetContentSummary(Text path) {
  const std::string bytes = Call("getContentSummary", About(path));
  const ProtoReader summary = ProtoReader(bytes).Message(1);
  return {.folders = summary.Number(3),
          .files = summary.Number(2),
          .bytes = summary.Number(1),
          .replicated_bytes = summary.Number(5),
          .quota = static_cast<int64_t>(summary.Number(4)),
          .space_quota = static_cast<int64_t>(summary.Number(6))};
}

void NameNode::CheckAccess(Text path, bool to_write) {
  Call("checkAccess", About(path).Number(2, to_write ? 02 : 04));
}

Capacity NameNode::GetFsStats() {
  const std::string bytes = Call("getFsStats", {});
  const ProtoReader stats(bytes);
  return {.total = stats.Number(1), .available = stats.Number(3), .used = stats.Number(2)};
}

uint64_t NameNode::GetTrashMinutes() {
  return ProtoReader(Call("getServerDefaults", {})).Message(1).Number(7);
}

void NameNode::Mkdirs(Text path, uint16_t umask) {
  // mode, makes parents, the mode under a default ACL
  Call(
      "mkdirs",
      About(path).Message(2, Permission(0777U & ~umask)).Number(3, 1).Message(4, Permission(0777)));
}

void NameNode::Rename(Text from, Text to, bool replaces) {
  Call("rename2", About(from).Bytes(2, to).Number(3, replaces ? 1 : 0));
}

bool NameNode::Delete(Text path, bool recursive) {
  return Ask("delete", About(path).Number(2, recursive ? 1 : 0));
}

void NameNode::Change(Text path, const StatusChange& change) {
  if (change.owner || change.group) {
    ProtoWriter request = About(path);
    if (change.owner) request.Bytes(2, *change.owner);
    if (change.group) request.Bytes(3, *change.group);
    Call("setOwner", request);
  }
  if (change.mode) Call("setPermission", About(path).Message(2, Permission(*change.mode)));
  if (change.replication) Call("setReplication", About(path).Number(2, *change.replication));
  if (!change.modified_ns && !change.accessed_ns) return;
  const auto time = [](std::optional<int64_t> ns) {
    return static_cast<uint64_t>(ns ? *ns / kNsPerMs : -1);
  };
  Call("setTimes",
       About(path).Number(2, time(change.modified_ns)).Number(3, time(change.accessed_ns)));
}

bool NameNode::Truncate(Text path, uint64_t size) {
  return Ask("truncate", About(path).Number(2, size).Bytes(3, client_name_));
}

bool NameNode::IsFileClosed(Text path) { return Ask("isFileClosed", About(path)); }

FileBlocks NameNode::GetBlockLocations(Text path, uint64_t offset, uint64_t size) {
  const std::string bytes =
      Call("getBlockLocations", About(path).Number(2, offset).Number(3, size));
  // encryption, erasure coding; blocks; the last block, whether that is complete
  const ProtoReader located = ProtoReader(bytes).Message(1);
  RefuseUnlessPlain(located.Has(6), located.Has(7));
  FileBlocks file;
  for (const Text block : located.AllBytes(2)) file.blocks.push_back(LocatedBlock::Decode(block));
  file.last_is_open = located.Has(4) && located.Number(5) == 0;
  if (!file.last_is_open) return file;
  LocatedBlock last = LocatedBlock::Decode(located.Bytes(4));
  if (!file.blocks.empty() && file.blocks.back().block.id == last.block.id) file.blocks.pop_back();
  file.blocks.push_back(std::move(last));
  return file;
}

void NameNode::ReportBadReplica(const LocatedBlock& block, const Replica& replica) {
  // block, offset, node, is corrupt, token, is cached, storage type and id
  ProtoWriter bad;
  bad.Message(1, block.block.Encode()).Number(2, block.offset).Bytes(3, replica.node).Number(4, 0);
  bad.Bytes(5, block.token)
      .Number(6, 0)
      .Number(7, replica.storage_type)
      .Bytes(8, replica.storage_id);
  Call("reportBadBlocks", ProtoWriter().Message(1, bad));
}

OpenFile NameNode::Create(const std::string& path, const CreateOptions& options, uint16_t umask) {
  constexpr uint64_t kCreate = 1;
  constexpr uint64_t kOverwrite = 2;
  // mode, client, flags, makes parents, replication, block size, the mode under a default ACL
  ProtoWriter request = About(path).Message(2, Permission(0666U & ~umask)).Bytes(3, client_name_);
  request.Number(4, options.overwrite ? kCreate | kOverwrite : kCreate).Number(5, 1);
  request.Number(6, options.replication).Number(7, options.block_size).Message(9, Permission(0666));
  const std::string bytes = Call("create", request);
  const ProtoReader status = ProtoReader(bytes).Message(1);
  try {
    RefuseUnlessPlain(status);
  } catch (const ServerError&) {
    Delete(path, /*recursive=*/false);
    throw;
  }
  return DecodeOpenFile(status, path);
}

OpenFile NameNode::Append(const std::string& path) {
  RefuseUnlessPlain(ProtoReader(Call("getFileInfo", About(path))).Message(1));
  // the last block, status
  const std::string bytes = Call("append", About(path).Bytes(2, client_name_));
  const ProtoReader response(bytes);
  OpenFile file = DecodeOpenFile(response.Message(2), path);
  if (response.Has(1)) file.partial = LocatedBlock::Decode(response.Bytes(1));
  return file;
}

void NameNode::RenewLease() { Call("renewLease", ProtoWriter().Bytes(1, client_name_)); }

LocatedBlock NameNode::AddBlock(const OpenFile& file, const std::optional<Block>& previous,
                                std::span<const Replica> excluded) {
  ProtoWriter request = About(file.path).Bytes(2, client_name_).Number(5, file.id);
  if (previous) request.Message(3, previous->Encode());
  for (const Replica& replica : excluded) request.Bytes(4, replica.node);
  return LocatedBlock::Decode(ProtoReader(Call("addBlock", request)).Bytes(1));
}

void NameNode::AbandonBlock(const OpenFile& file, const Block& block) {
  Call("abandonBlock", ProtoWriter()
                           .Message(1, block.Encode())
                           .Bytes(2, file.path)
                           .Bytes(3, client_name_)
                           .Number(4, file.id));
}

LocatedBlock NameNode::GetAdditionalDataNode(const OpenFile& file, const LocatedBlock& block,
                                             std::span<const Replica> excluded) {
  // block, how many to add, client, file
  ProtoWriter request = About(file.path)
                            .Message(2, block.block.Encode())
                            .Number(5, 1)
                            .Bytes(6, client_name_)
                            .Number(8, file.id);
  for (const Replica& replica : block.replicas)
    request.Bytes(3, replica.node).Bytes(7, replica.storage_id);
  for (const Replica& replica : excluded) request.Bytes(4, replica.node);
  return LocatedBlock::Decode(ProtoReader(Call("getAdditionalDatanode", request)).Bytes(1));
}

LocatedBlock NameNode::UpdateBlockForPipeline(const Block& block) {
  const ProtoWriter request = ProtoWriter().Message(1, block.Encode()).Bytes(2, client_name_);
  return LocatedBlock::Decode(ProtoReader(Call("updateBlockForPipeline", request)).Bytes(1));
}

void NameNode::UpdatePipeline(const Block& old, const LocatedBlock& block) {
  ProtoWriter request = ProtoWriter()
                            .Bytes(1, client_name_)
                            .Message(2, old.Encode())
                            .Message(3, block.block.Encode());
  for (const Replica& replica : block.replicas)
    request.Bytes(4, replica.node_id).Bytes(5, replica.storage_id);
  Call("updatePipeline", request);
}

bool NameNode::Complete(const OpenFile& file, const std::optional<Block>& last) {
  ProtoWriter request = About(file.path).Bytes(2, client_name_).Number(4, file.id);
  if (last) request.Message(3, last->Encode());
  return Ask("complete", request);
}

}  // namespace tusk::hdfs
