#include "fs/hdfs/rpc.h"

#include <sys/random.h>

#include "base/strings.h"
#include "fs/paths.h"

namespace tusk::hdfs {
namespace {

std::string NewClientId() {
  std::string id(16, '\0');
  if (getrandom(id.data(), id.size(), 0) < 0) throw Error::FromErrno(errno, "make", "a client id");
  return id;
}

Milliseconds CallLimit(const Config& site) {
  // To Hadoop, zero is no limit.
  const int64_t limit = site.GetInt("ipc.client.rpc-timeout.ms", 0);
  return Milliseconds(limit > 0 ? limit : 120'000);
}

std::string Frame(const std::string& body) {
  return ToBytes(static_cast<uint32_t>(body.size())) + body;
}

}  // namespace

RpcClient::RpcClient(const Config& site, Text role, Text protocol)
    : role_(role),
      protocol_(protocol),
      limits_{ConnectLimit(site), CallLimit(site)},
      client_id_(NewClientId()) {}

std::string RpcClient::Header(int32_t id, int tries) const {
  constexpr int kProtocolBuffers = 2;
  // kind, operation, call id, client id, retry count
  return ProtoWriter()
      .Number(1, kProtocolBuffers)
      .Number(2, 0)
      .Signed(3, id)
      .Bytes(4, client_id_)
      .Signed(5, tries)
      .Delimited();
}

std::unique_ptr<Socket> RpcClient::Connect(const std::string& address) const {
  constexpr Text kPreamble("hrpc\x09\0\0", 7);
  constexpr int32_t kContextCallId = -3;
  auto socket = std::make_unique<Socket>(role_, address, limits_);
  // user {name}, protocol
  const ProtoWriter context =
      ProtoWriter().Message(2, ProtoWriter().Bytes(1, HadoopUser())).Bytes(3, protocol_);
  socket->Write(kPreamble, Frame(Header(kContextCallId, -1) + context.Delimited()));
  return socket;
}

std::string RpcClient::Call(const std::string& address, Text method, const ProtoWriter& request,
                            int32_t id, int tries) {
  constexpr uint64_t kFatal = 2;
  std::unique_ptr<Socket> socket = pool_.Take(address);
  if (!socket) socket = Connect(address);
  // method, protocol, its version
  const ProtoWriter name = ProtoWriter().Bytes(1, method).Bytes(2, protocol_).Number(3, 1);
  socket->Write(Frame(Concat(Header(id, tries), name.Delimited(), request.Delimited())));

  const std::string frame = socket->ReadBytes(socket->ReadBigEndian<uint32_t>());
  Text rest = frame;
  const auto take = [&rest, server = socket->server()] {
    try {
      return ProtoReader::TakeDelimited(rest);
    } catch (const Error&) {
      throw ConnectionError(server, kSenselessAnswer);
    }
  };
  // 1 call id, 2 status, 4 exception class, 5 message
  const ProtoReader header = take();
  if (header.Number(2) != kFatal) {
    if (!std::cmp_equal(header.Number(1), id)) socket->Fail("it answered another call");
    pool_.Give(address, std::move(socket));
  }
  if (header.Number(2) != 0) throw ServerError(header.Bytes(4), header.Bytes(5));
  return std::string(take().bytes());
}

}  // namespace tusk::hdfs
