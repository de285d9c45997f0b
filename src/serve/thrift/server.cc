#include "serve/thrift/server.h"

#include "base/interrupt.h"
#include "base/log.h"
#include "base/socket.h"
#include "base/strings.h"
#include "serve/listener.h"
#include "serve/thrift/session.h"

namespace tusk::serve::thrift {
namespace {

void Converse(const std::unique_ptr<Socket> socket, std::chrono::seconds idle_limit) try {
  Session session(DefaultTableStore(), idle_limit);
  while (true) {
    CheckInterrupt();
    const Message request = ReadMessage(std::bind_front(&Socket::Read, socket.get()));
    socket->Write(session.Answer(request).Finish());
  }
} catch (const ConnectionError&) {  // NOLINT(bugprone-empty-catch): the client has gone.
} catch (const std::exception& exception) {
  Log(Concat("Closed a Thrift connection: ", exception.what(), "\n"));
}

}  // namespace

void Server::Adopt(int socket) try {
  auto owned = std::make_unique<Socket>(socket, idle_limit_);
  connections_.remove_if([](const std::future<void>& connection) {
    return connection.wait_for(Milliseconds(0)) == std::future_status::ready;
  });
  if (connections_.size() == kMostConnections)
    return Log("Refused a Thrift connection, since there are too many.\n");
  connections_.push_back(std::async(std::launch::async, Converse, std::move(owned), idle_limit_));
} catch (const std::system_error& error) {
  Log(Concat("Refused a Thrift connection: ", error.what(), "\n"));
}

}  // namespace tusk::serve::thrift
