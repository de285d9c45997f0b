// Integers are big-endian. A packet, a text and a node's data each follow their int32 size.
//
//   connect: version, last change seen (64), timeout, session (64), password, read-only (8)
//   request: id, operation, arguments          reply: id, last change (64), error, results

#include "table/hbase/zookeeper.h"

#include "base/strings.h"
#include "table/hbase/wire.h"
#include "tusk/file_system.h"

namespace tusk::table::hbase {
namespace {

constexpr int32_t kGetData = 4;
constexpr int32_t kCloseSession = -11;
constexpr int32_t kNoNode = -101;
constexpr int32_t kNotAuthorized = -102;

std::string Sized(Text bytes) { return Concat(ToBytes(static_cast<int32_t>(bytes.size())), bytes); }

// HBase puts 0xff and a sized note first, and then a mark.
std::string MessageIn(Text data) {
  WireReader in(data);
  if (data.starts_with('\xff')) {
    in.Take(1);
    in.Take(in.TakeNumber<uint32_t>());
  }
  return std::string(AfterMark(in.rest()));
}

}  // namespace

ZooKeeper::ZooKeeper(const Config& site, Socket::Limits limits)
    : parent_(Trim(site.Get("zookeeper.znode.parent", "/hbase"))), limits_(limits) {
  const std::string quorum =
      site.Get("hbase.client.zookeeper.quorum", site.Get("hbase.zookeeper.quorum", "127.0.0.1"));
  const int64_t port = site.GetInt("hbase.client.zookeeper.property.clientPort",
                                   site.GetInt("hbase.zookeeper.property.clientPort", 2181));
  for (const Text host : SplitList(quorum, ',')) addresses_.push_back(WithPort(Trim(host), port));
  if (addresses_.empty()) throw Error(ErrorCode::kUsage, "hbase.zookeeper.quorum names no host");
}

std::optional<std::string> ZooKeeper::Read(Text child) {
  for (size_t tries = 1;; ++tries) {
    const size_t index = preferred_;
    try {
      std::optional<std::string> data = ReadFrom(addresses_[index], JoinPath(parent_, child));
      if (!data && !has_answered_ && !ReadFrom(addresses_[index], JoinPath(parent_, "hbaseid"))) {
        throw Error(ErrorCode::kIo, "find", "HBase",
                    Concat("the ZooKeeper at ", Escape(addresses_[index]), " has none under ",
                           Escape(parent_), "; check zookeeper.znode.parent"));
      }
      has_answered_ = true;
      return data ? std::optional(MessageIn(*data)) : std::nullopt;
    } catch (const ConnectionError& error) {
      preferred_ = (index + 1) % addresses_.size();
      if (tries < addresses_.size()) continue;
      // A quorum that has never answered is more likely misnamed than restarting.
      if (!has_answered_) throw Error(error);
      throw ConnectionError(error.path(), error.cause(), /*was_connected=*/false);
    }
  }
}

std::optional<std::string> ZooKeeper::ReadFrom(const std::string& address, Text path) const {
  constexpr int32_t kSessionMs = 10'000;
  constexpr uint32_t kLargestPacket = 1 << 20;
  Socket socket("ZooKeeper", address, limits_);
  const auto read_packet = [&socket] {
    const auto size = socket.ReadBigEndian<uint32_t>();
    if (size > kLargestPacket) socket.Fail(kSenselessAnswer);
    return socket.ReadBytes(size);
  };
  socket.Write(Sized(Concat(ToBytes<int32_t>(0), ToBytes<int64_t>(0), ToBytes(kSessionMs),
                            ToBytes<int64_t>(0), Sized(std::string(16, '\0')), ToBytes(false))));
  read_packet();
  socket.Write(Sized(Concat(ToBytes<int32_t>(1), ToBytes(kGetData), Sized(path), ToBytes(false))));
  const std::string reply = read_packet();
  socket.Write(Sized(ToBytes<int32_t>(2) + ToBytes(kCloseSession)));

  WireReader in(reply);
  in.Take(sizeof(int32_t) + sizeof(int64_t));
  const auto failure = in.TakeNumber<int32_t>();
  if (failure == kNoNode) return std::nullopt;
  if (failure == kNotAuthorized)
    throw Error(ErrorCode::kUnsupported, "read", path, "ZooKeeper wants a login for it");
  if (failure != 0) socket.Fail(Concat("it gave the error ", failure));
  return std::string(in.Take(std::max(in.TakeNumber<int32_t>(), 0)));
}

}  // namespace tusk::table::hbase
