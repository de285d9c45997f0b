#include "base/socket.h"

#include <netdb.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <sys/socket.h>
#include <sys/uio.h>
#include <unistd.h>

#include <algorithm>
#include <system_error>
#include <thread>

#include "base/interrupt.h"
#include "base/log.h"
#include "base/strings.h"

namespace tusk {
namespace {

// An interrupt ends only a wait this long, so the quick calls that clean up after one still work.
constexpr Milliseconds kSlice(1000);

}  // namespace

std::string WithPort(Text address, int64_t usual_port) {
  const bool has_port = address.contains(':') && !address.ends_with(']');
  return has_port ? std::string(address) : Concat(address, ":", usual_port);
}

std::string ExplainConnectFailure(int number) {
  const Text advice = number == ECONNREFUSED ? "; is it running, and is that its port?"
                                             : "; is the machine up, and does a firewall allow it?";
  return Concat(std::generic_category().message(number), advice);
}

std::string DescribeSilence(Milliseconds limit) {
  return Concat("it did not answer for ", limit.count(),
                " ms; it may be overloaded, or that may be another service's port");
}

void ReportLongWait(Text server, Milliseconds before, Milliseconds waited) {
  constexpr std::chrono::seconds kPatience(15);
  if (before / kPatience != waited / kPatience)
    Log(Concat("Still waiting for ", Escape(server), ", after ", waited.count() / 1000, " s.\n"));
}

void SleepFor(Milliseconds time) {
  for (constexpr Milliseconds kStep(50); time.count() > 0; time -= kStep) {
    CheckInterrupt();
    std::this_thread::sleep_for(std::min(time, kStep));
  }
}

Socket::Socket(Text role, const std::string& address, Limits limits)
    : server_(Concat("the ", role, " at ", address)),
      limits_(limits),
      reports_waits_(limits.silence.count() > 0) {
  try {
    Connect(address);
  } catch (...) {
    close(number_);
    throw;
  }
}

Socket::Socket(int number, Milliseconds silence)
    : server_("a client"), limits_{{}, silence}, number_(number) {}

Socket::~Socket() { close(number_); }

void Socket::Connect(const std::string& address) {
  const size_t colon = address.rfind(':');
  std::string host = address.substr(0, colon);
  if (host.starts_with('[') && host.ends_with(']')) host = host.substr(1, host.size() - 2);
  addrinfo hints{};
  hints.ai_socktype = SOCK_STREAM;
  hints.ai_flags = AI_NUMERICSERV;
  addrinfo* found = nullptr;
  if (const int failure =
          getaddrinfo(host.c_str(), address.substr(colon + 1).c_str(), &hints, &found)) {
    throw ConnectionError(server_,
                          Concat(gai_strerror(failure), "; is that name in DNS or /etc/hosts?"),
                          /*was_connected=*/false);
  }
  const std::unique_ptr<addrinfo, void (*)(addrinfo*)> owner(found, freeaddrinfo);
  int failure = 0;
  for (; found != nullptr; found = found->ai_next) {
    if (number_ >= 0) close(number_);
    number_ = socket(found->ai_family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    failure = number_ < 0 || connect(number_, found->ai_addr, found->ai_addrlen) != 0 ? errno : 0;
    socklen_t size = sizeof failure;
    if (failure == EINPROGRESS) {
      failure = ETIMEDOUT;
      if (Await(POLLOUT, limits_.connect))
        getsockopt(number_, SOL_SOCKET, SO_ERROR, &failure, &size);
    }
    if (failure != 0) continue;
    const int on = 1;
    setsockopt(number_, IPPROTO_TCP, TCP_NODELAY, &on, sizeof on);
    return;
  }
  throw ConnectionError(server_, ExplainConnectFailure(failure), /*was_connected=*/false);
}

bool Socket::Await(short event, Milliseconds limit) const {
  if (limit.count() <= 0) limit = Milliseconds::max();
  for (Milliseconds waited(0); waited < limit;) {
    pollfd request = {.fd = number_, .events = event, .revents = 0};
    const Milliseconds slice = std::min(kSlice, limit - waited);
    const int ready = poll(&request, 1, static_cast<int>(slice.count()));
    if (ready > 0) return true;
    CheckInterrupt();
    if (ready < 0) continue;
    if (reports_waits_) ReportLongWait(server_, waited, waited + slice);
    waited += slice;
  }
  return false;
}

void Socket::AwaitOrFail(short event) const {
  if (errno != EAGAIN && errno != EINTR)
    Fail(Concat(std::generic_category().message(errno), "; it may have stopped"));
  if (!Await(event, limits_.silence)) Fail(DescribeSilence(limits_.silence));
}

void Socket::Write(Text first, Text second) {
  while (!first.empty() || !second.empty()) {
    std::array<iovec, 2> parts = {{{const_cast<char*>(first.data()), first.size()},
                                   {const_cast<char*>(second.data()), second.size()}}};
    msghdr message{};
    message.msg_iov = parts.data();
    message.msg_iovlen = parts.size();
    const ssize_t sent = sendmsg(number_, &message, MSG_NOSIGNAL);
    if (sent < 0) {
      AwaitOrFail(POLLOUT);
      continue;
    }
    const size_t of_first = std::min<size_t>(sent, first.size());
    first.remove_prefix(of_first);
    second.remove_prefix(sent - of_first);
  }
}

void Socket::Read(char* to, size_t size) {
  while (true) {
    const size_t copied = buffered_.copy(to, size);
    buffered_.remove_prefix(copied);
    to += copied;
    size -= copied;
    if (size == 0) return;
    // What follows goes to the buffer in the same call.
    const std::array<iovec, 2> parts = {{{to, size}, {buffer_.data(), buffer_.size()}}};
    const ssize_t got = readv(number_, parts.data(), parts.size());
    if (got == 0)
      Fail("it closed the connection; it may have stopped, or that may be another service's port");
    if (got < 0) {
      AwaitOrFail(POLLIN);
      continue;
    }
    const size_t wanted = std::min<size_t>(got, size);
    buffered_ = {buffer_.data(), got - wanted};
    to += wanted;
    size -= wanted;
  }
}

std::string Socket::ReadBytes(uint64_t size) {
  constexpr uint64_t kLargestMessage = uint64_t{512} << 20;
  if (size > kLargestMessage) Fail(kSenselessAnswer);
  // It grows as bytes come, so that a senseless size takes no memory.
  std::string bytes;
  for (size_t got = 0; got < size; got = bytes.size()) {
    bytes.resize(std::min(size, std::max<size_t>(2 * got, 64 << 10)));
    Read(bytes.data() + got, bytes.size() - got);
  }
  return bytes;
}

std::string Socket::ReadDelimited() {
  uint64_t size = 0;
  for (int shift = 0; shift < 64; shift += 7) {
    const auto byte = ReadBigEndian<uint8_t>();
    size |= uint64_t{byte & 0x7fU} << shift;
    if (byte < 0x80) break;
  }
  return ReadBytes(size);
}

bool Socket::IsReadable() const {
  pollfd request = {.fd = number_, .events = POLLIN, .revents = 0};
  return !buffered_.empty() || poll(&request, 1, 0) > 0;
}

std::unique_ptr<Socket> SocketPool::Take(const std::string& address) {
  const std::scoped_lock lock(mutex_);
  while (auto entry = idle_.extract(address)) {
    if (!entry.mapped()->IsReadable()) return std::move(entry.mapped());
  }
  return nullptr;
}

void SocketPool::Give(const std::string& address, std::unique_ptr<Socket> socket) {
  constexpr size_t kMostIdle = 64;
  const std::scoped_lock lock(mutex_);
  if (idle_.size() == kMostIdle) idle_.erase(idle_.begin());
  idle_.emplace(address, std::move(socket));
}

}  // namespace tusk
