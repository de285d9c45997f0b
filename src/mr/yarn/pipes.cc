#include "mr/yarn/pipes.h"

#include <nettle/base64.h>
#include <nettle/hmac.h>

#include <algorithm>

#include "base/machine.h"
#include "base/strings.h"
#include "text/writable.h"
#include "tusk/file_system.h"

namespace tusk::mr {
namespace {

// From Java.
constexpr int kStart = 0;
constexpr int kSetJobConf = 1;
constexpr int kRunMap = 3;
constexpr int kRunReduce = 5;
constexpr int kReduceKey = 6;
constexpr int kReduceValue = 7;
constexpr int kClose = 8;
constexpr int kAuthenticate = 10;
// To it.
constexpr char kPartitionedOutput = 51;
constexpr char kProgress = 53;
constexpr char kDone = 54;
constexpr char kAuthenticated = 57;

// Hadoop 3.4.3 and later write underscores for the dots.
std::string PipesVariable(std::string name) {
  if (std::string value = Environment(name.c_str()); !value.empty()) return value;
  std::ranges::replace(name, '.', '_');
  if (std::string value = Environment(name.c_str()); !value.empty()) return value;
  throw Error(ErrorCode::kUsage,
              Concat("only Hadoop Pipes can start a task, and ", name, " is not set"));
}

std::string Sign(Text secret, Text text) {
  const auto bytes = [](Text each) { return reinterpret_cast<const uint8_t*>(each.data()); };
  hmac_sha1_ctx context{};
  hmac_sha1_set_key(&context, secret.size(), bytes(secret));
  hmac_sha1_update(&context, text.size(), bytes(text));
  std::array<uint8_t, SHA1_DIGEST_SIZE> digest{};
  hmac_sha1_digest(&context, digest.size(), digest.data());
  std::string encoded(BASE64_ENCODE_RAW_LENGTH(digest.size()), '\0');
  base64_encode_raw(encoded.data(), digest.size(), digest.data());
  return encoded;
}

}  // namespace

// Java may be silent for as long as its shuffle takes. YARN ends the container if it hangs.
PipesConnection::PipesConnection()
    : socket_("Java task", Concat("127.0.0.1:", PipesVariable("mapreduce.pipes.command.port")),
              {.connect = std::chrono::minutes(1), .silence = {}}) {
  Expect(kAuthenticate);
  const std::string digest = ReadText();
  const std::string secret = ReadWholeFile(PipesVariable("hadoop.pipes.shared.secret.location"));
  if (Sign(secret, ReadText()) != digest)
    socket_.Fail("it does not sign with HMAC-SHA1 of the job's secret");
  std::string answer(1, kAuthenticated);
  AppendWritableText(answer, Sign(secret, digest));
  Send(answer);

  Expect(kStart);
  if (ReadNumber() != 0) socket_.Fail("it has a later version of the Pipes protocol");
  Expect(kSetJobConf);
  for (int64_t texts = ReadNumber(); texts > 0; texts -= 2) {
    const std::string name = ReadText();
    properties_.Set(name, ReadText());
  }
  const int64_t command = ReadNumber();
  if (command != kRunMap && command != kRunReduce) socket_.Fail("it gave no task");
  is_map_ = command == kRunMap;
  // The plan has the real split, and the number of a reducer here is always zero.
  if (is_map_) ReadText();
  ReadNumber();
  ReadNumber();
}

int64_t PipesConnection::ReadNumber() {
  std::string bytes = socket_.ReadBytes(1);
  bytes += socket_.ReadBytes(VarIntSize(bytes.front()) - 1);
  Text rest = bytes;
  return TakeVarInt(rest);
}

void PipesConnection::Expect(int64_t message) {
  if (ReadNumber() != message) socket_.Fail("it sent something other than Pipes should");
}

bool PipesConnection::ReceiveValue(std::string& value) {
  int64_t message = ReadNumber();
  for (; message == kReduceKey; message = ReadNumber()) ReadText();
  if (message == kClose) return false;
  if (message != kReduceValue) socket_.Fail("it has given up the task");
  value = ReadText();
  return true;
}

void PipesConnection::Send(Text first, Text second) {
  const std::scoped_lock lock(sending_);
  socket_.Write(first, second);
}

void PipesConnection::SendPair(uint32_t partition, Text key, Text value) {
  std::string head(1, kPartitionedOutput);
  AppendVarInt(head, partition);
  AppendWritableText(head, key);
  AppendVarInt(head, std::ssize(value));
  Send(head, value);
}

void PipesConnection::SendProgress(float share) { Send(Concat(kProgress, ToBytes(share))); }

void PipesConnection::SendDone() { Send({&kDone, 1}); }

}  // namespace tusk::mr
