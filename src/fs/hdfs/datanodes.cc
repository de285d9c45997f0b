#include "fs/hdfs/datanodes.h"

#include <isa-l/crc.h>

#include <algorithm>
#include <bit>

#include "base/strings.h"

namespace tusk::hdfs {
namespace {

enum class Operation : char { kWrite = 80, kRead = 81, kTransfer = 86 };

constexpr uint64_t kNoChecksum = 0;
constexpr uint64_t kCrc32 = 1;
constexpr uint64_t kCrc32c = 2;
constexpr size_t kChecksumSize = 4;

uint32_t Checksum(uint64_t type, Text chunk) {
  auto* const bytes = reinterpret_cast<uint8_t*>(const_cast<char*>(chunk.data()));
  if (type == kCrc32) return crc32_gzip_refl(0, bytes, chunk.size());
  return ~crc32_iscsi(bytes, static_cast<int>(chunk.size()), UINT32_MAX);
}

// Big-endian, one for each chunk.
std::string Checksums(uint64_t type, size_t chunk_size, Text data) {
  if (type == kNoChecksum) return {};
  std::string sums((data.size() + chunk_size - 1) / chunk_size * kChecksumSize, '\0');
  for (size_t at = 0, to = 0; at < data.size(); at += chunk_size, to += kChecksumSize)
    detail::Store(sums.data() + to, std::byteswap(Checksum(type, data.substr(at, chunk_size))));
  return sums;
}

// Returns the response, whose fields are 1 status, 2 first bad link, 4 checksums, 5 message.
std::string Request(Socket& socket, Operation operation, const ProtoWriter& request) {
  constexpr uint16_t kVersion = 28;
  socket.Write(Concat(ToBytes(kVersion), static_cast<char>(operation), request.Delimited()));
  return socket.ReadDelimited();
}

void CheckStatus(const Socket& socket, const ProtoReader& response) {
  if (!response.Has(1) || response.Number(1) != 0)
    socket.Fail(Concat("it refused, with status ", response.Number(1), ": ",
                       Quote(response.Bytes(5), 200)));
}

// Reads packets to the last, which is empty. They cover the range, and perhaps more of its chunks.
void ReadPackets(Socket& socket, const ProtoReader& checksum, uint64_t offset, size_t size,
                 char* to) {
  const uint64_t type = checksum.Number(1);
  const uint64_t chunk_size = checksum.Number(2);
  if (type > kCrc32c || chunk_size == 0)
    socket.Fail("it has a kind of checksum that tusk does not know");
  std::string spare;
  for (const uint64_t end = offset + size;;) {
    const uint64_t length = socket.ReadBigEndian<uint32_t>();
    const std::string header_bytes = socket.ReadBytes(socket.ReadBigEndian<uint16_t>());
    // 1 offset, 3 is last, 4 size of the data
    const ProtoReader header(header_bytes);
    const uint64_t begin = header.Number(1);
    const uint64_t data_size = header.Number(4);
    if (header.Number(3) != 0 && data_size == 0 && offset == end) return;
    if (begin > offset || begin + data_size <= offset)
      socket.Fail("it sent the wrong part of the block");
    const std::string sums = socket.ReadBytes(length - sizeof(uint32_t) - data_size);
    const bool is_all_wanted = begin == offset && begin + data_size <= end;
    is_all_wanted ? socket.Read(to, data_size)
                  : static_cast<void>(spare = socket.ReadBytes(data_size));
    const Text data = is_all_wanted ? Text(to, data_size) : spare;
    if (Checksums(type, chunk_size, data) != sums)
      throw ChecksumError(ErrorCode::kCorrupt, "its checksum is wrong");
    const size_t used = is_all_wanted ? data_size : data.copy(to, end - offset, offset - begin);
    to += used;
    offset += used;
  }
}

}  // namespace

DataNodes::DataNodes(const Config& site, std::string client_name)
    : chunk_size(static_cast<uint32_t>(
          std::clamp<int64_t>(site.GetInt("dfs.bytes-per-checksum", 512), 1, 1 << 20))),
      silence(SilenceLimit(site)),
      client_name_(std::move(client_name)),
      uses_host_names_(site.GetBool("dfs.client.use.datanode.hostname", false)),
      connect_limit_(ConnectLimit(site)),
      rpc_(site, "DataNode", "org.apache.hadoop.hdfs.protocol.ClientDatanodeProtocol") {}

std::string DataNodes::AddressOf(const Replica& replica, uint64_t port) const {
  return Concat(uses_host_names_ ? replica.host : replica.ip, ":", port);
}

bool DataNodes::IsSuspect(const Replica& replica) {
  constexpr std::chrono::minutes kMemory(10);
  const std::scoped_lock lock(mutex_);
  const auto found = failed_at_.find(AddressOf(replica));
  return found != failed_at_.end() && std::chrono::steady_clock::now() - found->second < kMemory;
}

std::unique_ptr<Socket> DataNodes::Connect(const Replica& replica, size_t hops) {
  // A pipeline's later nodes time out sooner, so that the right one is blamed.
  const Milliseconds limit = silence + hops * std::chrono::seconds(5);
  try {
    return std::make_unique<Socket>("DataNode", AddressOf(replica),
                                    Socket::Limits{connect_limit_, limit});
  } catch (const ConnectionError& error) {
    const Text advice =
        uses_host_names_ ? "" : " From outside its network, set dfs.client.use.datanode.hostname.";
    throw ConnectionError(error.path(), Concat(error.cause(), advice), /*was_connected=*/false);
  }
}

ProtoWriter DataNodes::Header(const LocatedBlock& block) const {
  const ProtoWriter base = ProtoWriter().Message(1, block.block.Encode()).Bytes(2, block.token);
  return ProtoWriter().Message(1, ProtoWriter().Message(1, base).Bytes(2, client_name_));
}

void DataNodes::Read(const LocatedBlock& block, const Replica& replica, uint64_t offset,
                     size_t size, char* to) {
  const std::string address = AddressOf(replica);
  const auto read_from = [&](std::unique_ptr<Socket> socket) {
    const std::string bytes =
        Request(*socket, Operation::kRead, Header(block).Number(2, offset).Number(3, size));
    const ProtoReader response(bytes);
    CheckStatus(*socket, response);
    ReadPackets(*socket, response.Message(4).Message(1), offset, size, to);
    constexpr uint64_t kChecksumsHeld = 6;
    socket->Write(ProtoWriter().Number(1, kChecksumsHeld).Delimited());
    pool_.Give(address, std::move(socket));
  };
  try {
    if (std::unique_ptr<Socket> idle = pool_.Take(address)) return read_from(std::move(idle));
  } catch (const ConnectionError&) {  // NOLINT(bugprone-empty-catch): it may just have expired.
  }
  try {
    read_from(Connect(replica, 0));
  } catch (const ConnectionError&) {
    const std::scoped_lock lock(mutex_);
    failed_at_[address] = std::chrono::steady_clock::now();
    throw;
  }
}

uint64_t DataNodes::VisibleSize(const Block& block, const Replica& replica) {
  return ProtoReader(rpc_.Call(AddressOf(replica, replica.rpc_port), "getReplicaVisibleLength",
                               ProtoWriter().Message(1, block.Encode()), rpc_.NewCallId(), 0))
      .Number(1);
}

std::unique_ptr<Socket> DataNodes::OpenPipeline(const LocatedBlock& block, Stage stage,
                                                uint64_t most_size, uint64_t new_generation) {
  const std::span<const Replica> replicas = block.replicas;
  // stage, nodes, least and most bytes, generation, checksum, this node's storage; later nodes and
  // theirs
  ProtoWriter request =
      Header(block).Number(4, static_cast<uint64_t>(stage)).Number(5, replicas.size());
  request.Number(6, stage == Stage::kCreate ? 0 : block.block.size)
      .Number(7, most_size)
      .Number(8, new_generation);
  request.Message(9, ProtoWriter().Number(1, kCrc32c).Number(2, chunk_size));
  request.Number(11, replicas[0].storage_type).Bytes(16, replicas[0].storage_id);
  for (const Replica& later : replicas.subspan(1))
    request.Bytes(2, later.node)
        .Number(12, later.storage_type)
        .Number(15, 0)
        .Bytes(17, later.storage_id);
  size_t blamed = 0;
  try {
    std::unique_ptr<Socket> socket = Connect(replicas[0], replicas.size());
    const std::string bytes = Request(*socket, Operation::kWrite, request);
    const ProtoReader response(bytes);
    for (size_t i = 0; i < replicas.size(); ++i) {
      for (const Text host : {replicas[i].ip, replicas[i].host}) {
        if (response.Bytes(2) == Concat(host, ":", replicas[i].transfer_port)) blamed = i;
      }
    }
    CheckStatus(*socket, response);
    return socket;
  } catch (const ConnectionError& error) {
    throw PipelineFailure{
        blamed, blamed == 0 ? error.cause() : "the one before it could not pass the block on"};
  }
}

void DataNodes::Transfer(const LocatedBlock& block, const Replica& from, const Replica& to) {
  const std::unique_ptr<Socket> socket = Connect(from, 2 + (block.block.size >> 24));
  const ProtoWriter request =
      Header(block).Bytes(2, to.node).Number(3, to.storage_type).Bytes(4, to.storage_id);
  CheckStatus(*socket, ProtoReader(Request(*socket, Operation::kTransfer, request)));
}

std::string DataNodes::PacketHead(uint64_t offset, int64_t sequence, Text data,
                                  bool is_last) const {
  const std::string sums = Checksums(kCrc32c, chunk_size, data);
  const auto size = static_cast<uint32_t>(data.size());
  const ProtoWriter header = ProtoWriter()
                                 .Fixed64(1, offset)
                                 .Fixed64(2, sequence)
                                 .Number(3, is_last ? 1 : 0)
                                 .Fixed32(4, size);
  return Concat(ToBytes(static_cast<uint32_t>(sizeof(uint32_t) + sums.size() + size)),
                ToBytes(static_cast<uint16_t>(header.bytes().size())), header.bytes(), sums);
}

int64_t ReadAcknowledgement(Socket& pipeline) {
  const std::string bytes = pipeline.ReadDelimited();
  // sequence number, each node's status
  const ProtoReader acknowledgement(bytes);
  const std::vector<uint64_t> statuses = acknowledgement.AllNumbers(2);
  for (size_t i = statuses.size(); i-- > 0;) {
    if (statuses[i] != 0)
      throw PipelineFailure{i, Concat("it failed to store a packet, with status ", statuses[i])};
  }
  return acknowledgement.Signed(1);
}

}  // namespace tusk::hdfs
