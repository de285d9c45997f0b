#pragma once

#include <chrono>
#include <future>
#include <list>

namespace tusk::serve::thrift {

// Gives each connection a thread. It is destroyed only after an interrupt, which ends those.
class Server {
 public:
  explicit Server(std::chrono::seconds idle_limit) : idle_limit_(idle_limit) {}

  void Adopt(int socket);

 private:
  std::chrono::seconds idle_limit_;
  std::list<std::future<void>> connections_;
};

}  // namespace tusk::serve::thrift
