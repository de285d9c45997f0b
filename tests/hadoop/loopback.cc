// Preloaded into the test cluster. YARN's shuffle service and MapReduce's application master listen
// on every address and have no setting against it, so this narrows such a request to loopback.

#include <netinet/in.h>
#include <sys/syscall.h>
#include <unistd.h>

// NOLINTNEXTLINE(readability-identifier-naming,readability-inconsistent-declaration-parameter-name)
extern "C" int bind(int socket, const sockaddr* address, socklen_t size) noexcept {
  sockaddr_in narrowed{};
  if (address->sa_family == AF_INET) {
    narrowed = *reinterpret_cast<const sockaddr_in*>(address);
    if (narrowed.sin_addr.s_addr == INADDR_ANY) narrowed.sin_addr.s_addr = htonl(INADDR_LOOPBACK);
    address = reinterpret_cast<const sockaddr*>(&narrowed);
  }
  return static_cast<int>(syscall(SYS_bind, socket, address, size));
}
