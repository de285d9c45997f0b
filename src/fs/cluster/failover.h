#pragma once

#include <atomic>
#include <functional>
#include <vector>

#include "base/socket.h"
#include "tusk/config.h"

namespace tusk {

// An exception that a server threw.
class ServerError : public Error {
 public:
  ServerError(Text java_class, Text message);

  bool Is(Text name) const { return name == java_class_; }
  // As the local file system would have it, where it has such an error.
  Error About(Text operation, Text path) const;

 private:
  std::string java_class_;  // Without its package.
};

Milliseconds ConnectLimit(const Config& site);
// How long a DataNode or a web server may say nothing.
Milliseconds SilenceLimit(const Config& site);

// Calls `is_done` until it returns true, with growing pauses. Returns false after a minute or two.
bool AwaitNameNode(const std::function<bool()>& is_done);

// Finds the active one of a name service's NameNodes. Thread-safe.
class Failover {
 public:
  // `authority` is a name service, or else a host. `address_property` is such as
  // dfs.namenode.rpc-address.
  Failover(const Config& site, Text authority, Text address_property, int usual_port);

  // Calls `attempt` until it gets an answer, or there have been too many tries. Unless
  // `is_repeatable`, it is not called again once a request may have been carried out.
  void Run(bool is_repeatable,
           const std::function<void(const std::string& address, int tries)>& attempt);

 private:
  std::string authority_;
  std::vector<std::string> addresses_;
  int64_t most_rounds_;
  Milliseconds first_pause_;
  Milliseconds longest_pause_;
  std::atomic<size_t> active_ = 0;
  std::atomic<bool> has_answered_ = false;
};

}  // namespace tusk
