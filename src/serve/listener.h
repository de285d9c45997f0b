#pragma once

#include <functional>
#include <vector>

#include "fs/local/descriptor.h"

namespace tusk::serve {

// Of each service.
inline constexpr unsigned kMostConnections = 512;

// Takes connections on loopback, and only from this user's own processes.
class Listener {
 public:
  // It owns the socket that it is given, which does not block.
  using Adopt = std::function<void(int socket)>;

  Listener();

  // Returns the port, which it chooses if `port` is zero. Anyone else is sent `refusal`.
  uint16_t Listen(uint16_t port, const Adopt& adopt, Text refusal);
  void AcceptForAMoment();

 private:
  struct Door {
    Descriptor socket;
    Adopt adopt;
    Text refusal;
  };

  bool PeerIsThisUser(int socket) const;

  Descriptor kernel_;
  std::vector<Door> doors_;
};

}  // namespace tusk::serve
