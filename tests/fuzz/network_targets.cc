// The replies of HDFS, ZooKeeper and HBase, and the requests of Thrift's clients. The linker sends
// tusk's calls of connect and getaddrinfo here, so whatever address a reply names, nothing leaves
// this process: each connection is given the next part of the input.

#include <netdb.h>
#include <sys/socket.h>
#include <unistd.h>

#include <mutex>

#include "base/strings.h"
#include "fs/hdfs/datanodes.h"
#include "fs/hdfs/namenode.h"
#include "fs/local/descriptor.h"
#include "fuzz/targets.h"
#include "serve/thrift/protocol.h"
#include "table/hbase/hbase.h"
#include "table/hbase/wire.h"

namespace tusk::fuzz {
namespace {

constexpr Text kNextConnection = "<>";

std::mutex script_mutex;  // Guards the two below.
Text script;
std::vector<Descriptor> far_ends;

int ConnectToScript(int socket) {
  const std::scoped_lock lock(script_mutex);
  std::array<int, 2> ends{};
  if (script.empty() || socketpair(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK, 0, ends.data()) != 0) {
    errno = ECONNREFUSED;
    return -1;
  }
  const Text part = script.substr(0, script.find(kNextConnection));
  script.remove_prefix(std::min(script.size(), part.size() + kNextConnection.size()));
  send(ends[1], part.data(), part.size(), 0);
  shutdown(ends[1], SHUT_WR);
  far_ends.emplace_back(ends[1], "");
  const Descriptor near_end(ends[0], "");
  return dup2(ends[0], socket) < 0 ? -1 : 0;
}

void AskHdfs(uint8_t choice) {
  const Config site = Config().Set("dfs.client.failover.max.attempts", "1");
  hdfs::NameNode namenode("fuzz", site);
  if (choice == 'l') namenode.GetListing("/");
  if (choice == 's') namenode.GetContentSummary("/");
  if (choice == 'a') namenode.Append("/a");
  if (choice != 'r') return;
  for (const hdfs::LocatedBlock& block : namenode.GetBlockLocations("/a", 0, 9).blocks) {
    std::vector<char> bytes(4);
    for (const hdfs::Replica& replica : block.replicas)
      hdfs::DataNodes(site, "fuzz").Read(block, replica, 1, bytes.size(), bytes.data());
  }
}

void AskHbase(uint8_t choice) {
  const auto store = table::NewHbaseStore(
      Config().Set("hbase.client.retries.number", "1").Set("hbase.client.pause", "0"));
  if (choice == 'D') store->Describe("t");
  if (choice == 'P') store->Open("t")->Apply(Mutation("r").Put("f:q", "v"));
  if (choice == 'I') store->Open("t")->Increment("r", "f:q");
  if (choice != 'S' && choice != 'R') return;
  const std::unique_ptr<Scanner> scanner =
      store->Open("t")->Read({.reversed = choice == 'R', .limit = 9});
  for (RowBatch batch; scanner->Next(batch);) {
    for (const Row& row : batch.rows) Concat(row.key, row.cells.back().value);
  }
}

void ReadMessages(Text input) {
  const uint8_t choice = TakeChoice(input);
  script = input;
  far_ends.clear();
  if (choice >= 'a') return AskHdfs(choice);
  if (choice >= 'A') return AskHbase(choice);
  table::hbase::WireReader in(input);
  serve::thrift::ReadMessage([&in](char* to, size_t size) { in.Take(size).copy(to, size); });
}

std::string Framed(Text bytes) {
  return Concat(ToBytes(static_cast<uint32_t>(bytes.size())), bytes);
}

void AddHdfsSeeds(std::vector<std::string>& seeds) {
  const auto reply = [](const ProtoWriter& result) {
    return Concat(Framed(ProtoWriter().Number(1, 0).Number(2, 0).Delimited() +
                         ProtoWriter().Message(1, result).Delimited()),
                  kNextConnection);
  };
  const ProtoWriter file = ProtoWriter().Number(1, 2).Bytes(2, "a").Number(3, 5).Bytes(5, "owner");
  const ProtoWriter block =
      ProtoWriter()
          .Message(1, ProtoWriter().Bytes(1, "pool").Number(4, 5))
          .Message(3, ProtoWriter().Message(1, ProtoWriter().Bytes(1, "node").Number(4, 1)));
  const auto packet = [](uint64_t offset, Text sums, Text data) {
    const std::string head = ProtoWriter()
                                 .Fixed64(1, offset)
                                 .Flag(3, data.empty())
                                 .Fixed32(4, static_cast<uint32_t>(data.size()))
                                 .bytes();
    return Concat(ToBytes(static_cast<uint32_t>(4 + sums.size() + data.size())),
                  ToBytes(static_cast<uint16_t>(head.size())), head, sums, data);
  };
  const ProtoWriter checksum = ProtoWriter().Message(1, ProtoWriter().Number(1, 2).Number(2, 512));
  seeds.push_back(Concat("r", reply(ProtoWriter().Number(1, 5).Message(2, block)),
                         ProtoWriter().Number(1, 0).Message(4, checksum).Delimited(),
                         packet(0, "\x9a\x71\xbb\x4c", "hello"), packet(5, "", "")));
  seeds.push_back(Concat("l", reply(ProtoWriter().Message(1, file).Number(2, 0))));
  seeds.push_back(Concat("s", reply(ProtoWriter().Number(1, 5).Number(2, 1))));
  seeds.push_back(Concat("a", reply(block)));
}

void AddHbaseSeeds(std::vector<std::string>& seeds) {
  const auto reply = [](uint64_t id, const ProtoWriter& message, Text row = {},
                        const std::vector<Cell>& cells = {}) {
    std::string block;
    for (const Cell& cell : cells) table::hbase::AppendKeyValue(row, cell, block);
    const ProtoWriter header =
        ProtoWriter().Number(1, id).Message(3, ProtoWriter().Number(1, block.size()));
    return Concat(Framed(Concat(header.Delimited(), message.Delimited(), block)), kNextConnection);
  };
  const std::string node =
      Concat("\xff", Framed("id"), "PBUF",
             ProtoWriter().Message(1, ProtoWriter().Bytes(1, "host").Number(2, 1)).bytes());
  const std::string place =
      Concat(Framed("session"), Framed(std::string(16, '\0') + Framed(node)), kNextConnection);
  const std::string opened = place + reply(0, {}, "t", {{"table", "state", Text("\x08\0", 2)}});
  const std::string located =
      opened + reply(1, ProtoWriter().Flag(3, false), "t,,1",
                     {{"info", "regioninfo", "PBUF"}, {"info", "server", "host:1"}});
  const ProtoWriter partial = ProtoWriter().Number(2, 7).Flag(7, true).Flag(8, true);
  for (const Text kind : {"S", "R"})
    seeds.push_back(Concat(kind, located, reply(2, partial, "r", {{"f", "a", "1"}}),
                           reply(3, ProtoWriter().Flag(7, false), "r", {{"f", "b", "2"}})));
  seeds.push_back(Concat(
      "P", located,
      reply(2, ProtoWriter().Message(1, ProtoWriter().Message(1, ProtoWriter().Number(1, 0))))));
  seeds.push_back(Concat("I", located, reply(2, {}, "r", {{"f", "q", "8 bytes!"}})));
  const ProtoWriter schema = ProtoWriter()
                                 .Message(1, table::hbase::EncodeTableName("t"))
                                 .Message(3, ProtoWriter().Bytes(1, "f"));
  seeds.push_back(Concat("D", opened, place, reply(1, ProtoWriter().Message(1, schema))));
}

std::vector<std::string> MessageSeeds() {
  using serve::thrift::Type;
  serve::thrift::Reply call(
      {.name = "mutateRow", .sequence = 1, .arguments = {}, .is_framed = true});
  call.Field(1, Type::kBytes)
      .Bytes("t")
      .Field(3, Type::kList)
      .List(Type::kStruct, 1)
      .Field(1, Type::kBool)
      .Bool(true)
      .EndStruct();
  std::string framed(
      call.Field(4, Type::kMap).Map(Type::kBytes, Type::kI64, 1).Bytes("a").I64(2).Finish());
  framed[7] = 1;  // It is then a call, and not an answer.
  std::vector<std::string> seeds = {Concat("0", framed), Concat("0", framed.substr(4))};
  AddHdfsSeeds(seeds);
  AddHbaseSeeds(seeds);
  return seeds;
}

}  // namespace

const Target kMessages = {"messages", ReadMessages, MessageSeeds};

}  // namespace tusk::fuzz

// NOLINTBEGIN(readability-identifier-naming,bugprone-reserved-identifier,cert-*): the names are the
// linker's.
extern "C" int __wrap_connect(int socket, const sockaddr* /*address*/, socklen_t /*size*/) {
  return tusk::fuzz::ConnectToScript(socket);
}

extern "C" int __wrap_getaddrinfo(const char* /*host*/, const char* /*port*/,
                                  const addrinfo* /*hints*/, addrinfo** found) {
  *found = new addrinfo();
  (*found)->ai_family = AF_UNIX;
  return 0;
}

extern "C" void __wrap_freeaddrinfo(addrinfo* found) { delete found; }
// NOLINTEND(readability-identifier-naming,bugprone-reserved-identifier,cert-*)
