#pragma once

// HTTP and verified HTTPS, on libcurl, which is loaded on first use.

#include <functional>
#include <memory>

#include "base/socket.h"

namespace tusk {

// One request after another, over connections that it keeps open. One thread uses it at a time.
// Failures throw ConnectionError.
class HttpClient {
 public:
  struct Response {
    long status = 0;
    std::string location{};  // Of a redirect, which is not followed.
    std::string body{};
  };

  // If `is_secure`, it refuses a plain http:// address.
  HttpClient(Socket::Limits limits, bool is_secure);
  ~HttpClient();

  // If there is a `receive`, it gets the body of a success, which is then not in the response.
  Response Send(const char* method, const std::string& url, std::function<void(Text)> receive = {});

  // A request whose body comes in parts. Write returns false if the server has answered early.
  void BeginUpload(const char* method, const std::string& url);
  bool Write(Text bytes);
  Response FinishUpload();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace tusk
