#pragma once

#include <array>
#include <chrono>
#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <utility>

#include "tusk/bytes.h"
#include "tusk/error.h"

namespace tusk {

using Milliseconds = std::chrono::milliseconds;

// A server could not be reached, went silent, or made no sense.
class ConnectionError : public Error {
 public:
  // `server` is such as "the NameNode at host:9000".
  ConnectionError(Text server, Text cause, bool was_connected = true)
      : Error(ErrorCode::kIo, was_connected ? "talk to" : "reach", server, cause),
        was_connected(was_connected) {}

  bool was_connected;  // If not, no request can have arrived.
};

inline constexpr Text kSenselessAnswer =
    "its answer makes no sense; that may be another service's port";

// HOST:PORT, from that or a bare HOST.
std::string WithPort(Text address, int64_t usual_port);
// What is likely to be behind a failed connect, given its errno.
std::string ExplainConnectFailure(int number);
std::string DescribeSilence(Milliseconds limit);
// Says on standard error that a server is slow, if `waited` has just passed a round time.
void ReportLongWait(Text server, Milliseconds before, Milliseconds waited);
// Throws if the process is interrupted meanwhile.
void SleepFor(Milliseconds time);

// A TCP connection. Every wait has a time limit, and failures throw ConnectionError. One thread may
// read while another writes.
class Socket {
 public:
  struct Limits {
    Milliseconds connect;
    Milliseconds silence;  // Zero for none.
  };

  // `address` is HOST:PORT, and `role` is such as "NameNode".
  Socket(Text role, const std::string& address, Limits limits);
  // Takes over a client's connection, which does not block.
  Socket(int number, Milliseconds silence);
  Socket(const Socket&) = delete;
  Socket& operator=(const Socket&) = delete;
  ~Socket();

  void Write(Text first, Text second = {});
  void Read(char* to, size_t size);
  // Fails if `size` is past any that a server would send.
  std::string ReadBytes(uint64_t size);
  // What follows a size, as Protocol Buffers write one.
  std::string ReadDelimited();

  template <class Unsigned>
  Unsigned ReadBigEndian() {
    std::array<char, sizeof(Unsigned)> bytes{};
    Read(bytes.data(), bytes.size());
    return detail::LoadBigEndian<Unsigned>(bytes.data());
  }

  // Whether a read would find bytes, or the end, at once.
  bool IsReadable() const;
  const std::string& server() const { return server_; }
  [[noreturn]] void Fail(Text cause) const { throw ConnectionError(server_, cause); }

 private:
  void Connect(const std::string& address);
  // Returns false if the time runs out.
  bool Await(short event, Milliseconds limit) const;
  // After a call has failed with errno.
  void AwaitOrFail(short event) const;

  std::string server_;
  Limits limits_;
  bool reports_waits_ = false;
  int number_ = -1;
  std::array<char, 4096> buffer_;
  Text buffered_;
};

// Connections between their uses, by address. Thread-safe.
class SocketPool {
 public:
  // Null if there is none that the server has left open.
  std::unique_ptr<Socket> Take(const std::string& address);
  void Give(const std::string& address, std::unique_ptr<Socket> socket);

 private:
  std::mutex mutex_;  // Guards the one below.
  std::multimap<std::string, std::unique_ptr<Socket>> idle_;
};

}  // namespace tusk
