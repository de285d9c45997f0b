#pragma once

// HTTP, on libmicrohttpd, which is loaded on first use. Each connection has a thread.

#include <chrono>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <vector>

#include "tusk/error.h"
#include "tusk/stream.h"

struct MHD_Daemon;  // NOLINT(readability-identifier-naming)

namespace tusk::serve {

inline constexpr Text kForbidden =
    "HTTP/1.1 403 Forbidden\r\nConnection: close\r\nContent-Type: text/plain\r\nContent-Length: "
    "42\r\n"
    "\r\ntusk serves only the user who started it.\n";

// It has come from a program, or from one of this server's own pages.
struct Request {
  // A parameter of the query, whose name is given in lower case. An empty one counts as absent.
  std::optional<std::string> Find(Text name) const;
  // Each throws kUsage for a value that does not fit.
  int64_t Number(Text name, int64_t fallback, int64_t least = 0, int64_t most = INT64_MAX) const;
  bool Flag(Text name) const;
  [[noreturn]] void Refuse(Text name) const;

  std::string method;
  std::string host;
  std::string path;  // Decoded.
  std::map<std::string, std::string, std::less<>> parameters;
};

struct Response {
  unsigned status = 200;
  Text type = "application/json";
  std::string body{};
  std::vector<std::pair<std::string, std::string>> headers{};

  // In place of `body`.
  std::unique_ptr<InputStream> download{};
  uint64_t download_size = 0;
  // It takes the request's body, and is closed only if all of that comes.
  std::unique_ptr<OutputStream> upload{};
};

class HttpServer {
 public:
  // What it throws is sent as WebHDFS would send it.
  using Handler = std::function<Response(const Request& request)>;

  HttpServer(std::chrono::seconds idle_limit, Handler handler);
  HttpServer(const HttpServer&) = delete;
  HttpServer& operator=(const HttpServer&) = delete;
  ~HttpServer();

  void Adopt(int socket) const;

 private:
  Handler handler_;
  MHD_Daemon* daemon_;
};

}  // namespace tusk::serve
