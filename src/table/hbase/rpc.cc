// A connection starts with "HBas", a version, a way of logging in, and a sized header. Then:
//
//   size of the rest (32) | delimited header | delimited message | KeyValues

#include "table/hbase/rpc.h"

#include "base/strings.h"
#include "fs/paths.h"
#include "table/hbase/wire.h"

namespace tusk::table::hbase {
namespace {

constexpr std::array<Text, 3> kServiceNames = {"ClientService", "AdminService", "MasterService"};

std::string Greeting(Service service) {
  // A server tells by this what the client can take, such as cells after the answer to a Get.
  ProtoWriter version = ProtoWriter().Bytes(1, "2.6.0");
  for (uint32_t field = 2; field <= 6; ++field) version.Bytes(field, "tusk");
  const std::string header = ProtoWriter()
                                 .Message(1, ProtoWriter().Bytes(1, HadoopUser()))
                                 .Bytes(2, kServiceNames.at(static_cast<size_t>(service)))
                                 .Bytes(3, "org.apache.hadoop.hbase.codec.KeyValueCodec")
                                 .Message(5, version.Number(7, 2).Number(8, 6))
                                 .bytes();
  return Concat(Text("HBas\0\x50", 6), ToBytes(static_cast<uint32_t>(header.size())), header);
}

}  // namespace

ServerError JavaException(Text java_class, Text text) {
  while (text.starts_with(java_class) && text.substr(java_class.size()).starts_with(": "))
    text.remove_prefix(java_class.size() + 2);
  return {java_class, text};
}

Rpc::Rpc(const Config& site)
    : limits_{
          Milliseconds(site.GetInt("hbase.ipc.client.socket.timeout.connect", 10'000)),
          Milliseconds(site.GetInt("hbase.rpc.timeout", 60'000)),
      } {
  if (limits_.silence.count() <= 0) limits_.silence = Milliseconds(60'000);
  const bool has_kerberos =
      AsciiLowercase(Trim(site.Get("hbase.security.authentication", "simple"))) != "simple";
  if (has_kerberos || site.GetBool("hbase.client.netty.tls.enabled", false)) {
    throw Error(
        ErrorCode::kUnsupported, "use", "HBase",
        Concat("it needs ", has_kerberos ? "Kerberos" : "TLS", ", which tusk does not have"));
  }
}

Reply Rpc::Call(Service service, const std::string& address, Text method,
                const ProtoWriter& request, Text cells) {
  // A scan that finds nothing answers after half of this, and can be given up then.
  constexpr Milliseconds kScanTime(10'000);
  SocketPool& pool = pools_.at(static_cast<size_t>(service));
  std::unique_ptr<Socket> socket = pool.Take(address);
  std::string head;
  if (!socket) {
    socket = std::make_unique<Socket>(service == Service::kMaster ? "HBase Master" : "RegionServer",
                                      address, limits_);
    head = Greeting(service);
  }
  const uint32_t id = calls_++ & INT32_MAX;
  ProtoWriter header = ProtoWriter().Number(1, id).Bytes(3, method).Flag(4, true);
  if (!cells.empty()) header.Message(5, ProtoWriter().Number(1, cells.size()));
  header.Number(
      7, (method == "Scan" ? std::min(kScanTime, limits_.silence) : limits_.silence).count());
  const std::string messages = header.Delimited() + request.Delimited();
  socket->Write(
      Concat(head, ToBytes(static_cast<uint32_t>(messages.size() + cells.size())), messages),
      cells);

  const auto bytes =
      std::make_shared<std::string>(socket->ReadBytes(socket->ReadBigEndian<uint32_t>()));
  Text rest = *bytes;
  const ProtoReader answer = ProtoReader::TakeDelimited(rest);
  // One that is about the connection has no call's id, and the server then closes it.
  if (answer.Number(1) == id) {
    pool.Give(address, std::move(socket));
  } else if (!answer.Has(2)) {
    socket->Fail(kSenselessAnswer);
  }
  if (answer.Has(2)) throw JavaException(answer.Message(2).Bytes(1), answer.Message(2).Bytes(2));
  Reply reply = {.owner = bytes, .message = ProtoReader::TakeDelimited(rest)};
  if (rest.size() != answer.Message(3).Number(1)) WireReader::Fail();
  reply.cells = rest;
  return reply;
}

}  // namespace tusk::table::hbase
