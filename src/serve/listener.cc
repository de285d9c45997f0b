#include "serve/listener.h"

#include <linux/inet_diag.h>
#include <linux/netlink.h>
#include <linux/sock_diag.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <unistd.h>

#include <cstring>

#include "base/log.h"
#include "base/socket.h"
#include "base/strings.h"

namespace tusk::serve {
namespace {

union Address {
  sockaddr any;
  sockaddr_in v4;
  sockaddr_in6 v6;
};

// The port is in the same place in both kinds.
Address AddressOf(int socket, decltype(getsockname) get) {
  Address address{.v6 = {}};
  socklen_t size = sizeof address;
  get(socket, &address.any, &size);
  return address;
}

// It has no number if this machine lacks that family.
Descriptor ListenOnLoopback(int family, uint16_t port) {
  const std::string name = Concat(family == AF_INET ? "127.0.0.1:" : "[::1]:", port);
  Address address{.v6 = {}};
  address.any.sa_family = static_cast<sa_family_t>(family);
  address.v4.sin_port = htons(port);
  if (family == AF_INET) {
    address.v4.sin_addr.s_addr = htonl(INADDR_LOOPBACK);
  } else {
    address.v6.sin6_addr = in6addr_loopback;
  }
  Descriptor door(socket(family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0), name);
  const int on = 1;
  if (door.number() >= 0 &&
      setsockopt(door.number(), SOL_SOCKET, SO_REUSEADDR, &on, sizeof on) == 0 &&
      setsockopt(door.number(), IPPROTO_TCP, TCP_NODELAY, &on, sizeof on) == 0 &&
      bind(door.number(), &address.any, sizeof address) == 0 &&
      listen(door.number(), SOMAXCONN) == 0)
    return door;
  if (family == AF_INET6 && (errno == EAFNOSUPPORT || errno == EADDRNOTAVAIL)) return {};
  if (errno != EADDRINUSE) throw Error::FromErrno(errno, "listen on", name);
  throw Error(ErrorCode::kExists, "listen on", name,
              "another program has that port; stop it, or choose another");
}

}  // namespace

Listener::Listener()
    : kernel_(socket(AF_NETLINK, SOCK_DGRAM | SOCK_CLOEXEC, NETLINK_SOCK_DIAG), "netlink") {
  if (kernel_.number() < 0)
    throw Error::FromErrno(errno, "ask", "the kernel who owns a connection");
}

uint16_t Listener::Listen(uint16_t port, const Adopt& adopt, Text refusal) {
  // Both, or another user could take the one that "localhost" is tried at first.
  for (const int family : {AF_INET, AF_INET6}) {
    Descriptor door = ListenOnLoopback(family, port);
    if (door.number() < 0) continue;
    port = ntohs(AddressOf(door.number(), getsockname).v4.sin_port);
    doors_.push_back({std::move(door), adopt, refusal});
  }
  return port;
}

void Listener::AcceptForAMoment() {
  constexpr Milliseconds kMoment(200);
  std::vector<pollfd> requests;
  for (const Door& door : doors_) requests.push_back({door.socket.number(), POLLIN, 0});
  if (poll(requests.data(), requests.size(), kMoment.count()) <= 0) return;
  for (const Door& door : doors_) {
    const int socket =
        accept4(door.socket.number(), nullptr, nullptr, SOCK_NONBLOCK | SOCK_CLOEXEC);
    if (socket < 0) {
      if (errno == EMFILE || errno == ENFILE) SleepFor(kMoment);
    } else if (PeerIsThisUser(socket)) {
      door.adopt(socket);
    } else {
      send(socket, door.refusal.data(), door.refusal.size(), MSG_NOSIGNAL);
      close(socket);
    }
  }
}

// Both ends are on this machine, so the kernel can look up the other.
bool Listener::PeerIsThisUser(int socket) const {
  const Address own = AddressOf(socket, getsockname);
  const Address peer = AddressOf(socket, getpeername);
  struct {
    nlmsghdr header;
    inet_diag_req_v2 body;
  } request{};
  request.header = {sizeof request, SOCK_DIAG_BY_FAMILY, NLM_F_REQUEST, 0, 0};
  request.body.sdiag_family = static_cast<uint8_t>(own.any.sa_family);
  request.body.sdiag_protocol = IPPROTO_TCP;
  inet_diag_sockid& id = request.body.id;
  id.idiag_cookie[0] = id.idiag_cookie[1] = INET_DIAG_NOCOOKIE;
  id.idiag_sport = peer.v4.sin_port;
  id.idiag_dport = own.v4.sin_port;
  for (const auto& [from, to] : {std::pair(&peer, id.idiag_src), std::pair(&own, id.idiag_dst)}) {
    own.any.sa_family == AF_INET ? std::memcpy(to, &from->v4.sin_addr, sizeof(in_addr))
                                 : std::memcpy(to, &from->v6.sin6_addr, sizeof(in6_addr));
  }
  struct {
    nlmsghdr header;
    inet_diag_msg body;
  } reply{};
  if (send(kernel_.number(), &request, sizeof request, 0) < 0 ||
      recv(kernel_.number(), &reply, sizeof reply, MSG_DONTWAIT) != sizeof reply ||
      reply.header.nlmsg_type != SOCK_DIAG_BY_FAMILY)
    return false;
  // A socket that has been closed has no inode, and seems to be root's.
  if (reply.body.idiag_inode == 0 || reply.body.idiag_state == TCP_LISTEN) return false;
  if (reply.body.idiag_uid == geteuid()) return true;
  Log(Concat("Refused a connection from user ", reply.body.idiag_uid, ".\n"));
  return false;
}

}  // namespace tusk::serve
