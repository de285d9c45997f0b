#include "serve/http.h"

#include <microhttpd.h>
#include <netinet/in.h>

#include <cstring>

#include "base/lazy_library.h"
#include "base/log.h"
#include "serve/listener.h"
#include "serve/routes.h"
#include "tusk/numbers.h"

namespace tusk::serve {
namespace {

// Of each connection. It bounds the headers, and is cleared for every request.
constexpr size_t kBufferSize = size_t{64} << 10;
constexpr size_t kDownloadStep = size_t{256} << 10;
constexpr uint64_t kLargestUnusedBody = uint64_t{64} << 20;

struct Mhd {
  LazyLibrary library{"libmicrohttpd.so.12"};
  decltype(&MHD_start_daemon) start = TUSK_FIND(library, MHD_start_daemon);
  decltype(&MHD_stop_daemon) stop = TUSK_FIND(library, MHD_stop_daemon);
  decltype(&MHD_add_connection) add_connection = TUSK_FIND(library, MHD_add_connection);
  decltype(&MHD_lookup_connection_value) lookup = TUSK_FIND(library, MHD_lookup_connection_value);
  decltype(&MHD_get_connection_values) for_each = TUSK_FIND(library, MHD_get_connection_values);
  decltype(&MHD_http_unescape) unescape = TUSK_FIND(library, MHD_http_unescape);
  decltype(&MHD_create_response_from_buffer) from_buffer =
      TUSK_FIND(library, MHD_create_response_from_buffer);
  decltype(&MHD_create_response_from_callback) from_callback =
      TUSK_FIND(library, MHD_create_response_from_callback);
  decltype(&MHD_add_response_header) add_header = TUSK_FIND(library, MHD_add_response_header);
  decltype(&MHD_queue_response) queue = TUSK_FIND(library, MHD_queue_response);
  decltype(&MHD_destroy_response) destroy = TUSK_FIND(library, MHD_destroy_response);
};

const Mhd& TheMhd() {
  static const Mhd mhd;
  return mhd;
}

std::string Decoded(const char* text) {
  std::string bytes = text == nullptr ? "" : text;
  bytes.resize(TheMhd().unescape(bytes.data()));
  return bytes;
}

// One request, from its headers to its answer.
class Exchange {
 public:
  explicit Exchange(MHD_Connection* connection) : connection_(connection) {}

  MHD_Result Begin(const HttpServer::Handler& handler, const char* url, const char* method) {
    const Request request = Read(url, method);
    if (const std::optional<Text> cause = ReasonToRefuse(request)) {
      response_ = {
          .status = MHD_HTTP_FORBIDDEN, .type = "text/plain", .body = Concat(*cause, "\n")};
      return Send();
    }
    Attempt([&] { response_ = handler(request); });
    wants_body_ = response_.upload != nullptr;
    // Answering this early closes the connection, so it is only for a client that is waiting to
    // hear.
    return !wants_body_ && !Header("Expect").empty() ? Send() : MHD_YES;
  }

  MHD_Result Receive(Text bytes) {
    if (response_.upload) Attempt([&] { response_.upload->Write(bytes); });
    received_ += bytes.size();
    return wants_body_ || received_ <= kLargestUnusedBody ? MHD_YES : MHD_NO;
  }

  MHD_Result Finish() {
    if (response_.upload) Attempt([&] { response_.upload->Close(); });
    return Send();
  }

 private:
  Text Header(const char* name) const {
    const char* const value = TheMhd().lookup(connection_, MHD_HEADER_KIND, name);
    return value == nullptr ? "" : value;
  }

  Request Read(const char* url, const char* method) const {
    Request request = {method, std::string(Header("Host")), Decoded(url), {}};
    const auto add = [](void* to, MHD_ValueKind /*kind*/, const char* name, const char* value) {
      static_cast<Request*>(to)->parameters.emplace(AsciiLowercase(Decoded(name)), Decoded(value));
      return MHD_YES;
    };
    TheMhd().for_each(connection_, MHD_GET_ARGUMENT_KIND, add, &request);
    return request;
  }

  // The user's own browser runs other sites' pages.
  std::optional<Text> ReasonToRefuse(const Request& request) const {
    const Text host = request.host;
    const Text port = host.substr(
        std::min(host.find(':', host.starts_with('[') ? host.find(']') : 0), host.size()));
    if (!ListHas("localhost 127.0.0.1 [::1]", ' ',
                 AsciiLowercase(host.substr(0, host.size() - port.size()))) ||
        port.find_first_not_of("0123456789", 1) != Text::npos)
      return "tusk answers only to the names localhost, 127.0.0.1 and [::1].";
    const Text origin = Header("Origin");
    const bool follows_link = Header("Sec-Fetch-Dest") == "document" && request.method == "GET" &&
                              IsFrontPage(request.path);
    if ((!origin.empty() && origin != Concat("http://", host)) ||
        (ListHas("cross-site same-site", ' ', Header("Sec-Fetch-Site")) && !follows_link))
      return "tusk does not answer other sites' pages.";
    return std::nullopt;
  }

  void Attempt(const std::function<void()>& action) {
    try {
      action();
    } catch (const std::exception& exception) {
      response_ = DescribeFailure(exception);
    }
  }

  MHD_Result Send() {
    const Mhd& mhd = TheMhd();
    MHD_Response* const reply =
        response_.download
            ? mhd.from_callback(response_.download_size,
                                std::clamp<uint64_t>(response_.download_size, 1, kDownloadStep),
                                Supply, response_.download.get(), nullptr)
            : mhd.from_buffer(response_.body.size(), response_.body.data(), MHD_RESPMEM_PERSISTENT);
    if (reply == nullptr) return MHD_NO;
    mhd.add_header(reply, "Content-Type", std::string(response_.type).c_str());
    mhd.add_header(reply, "Cache-Control", "no-store");
    mhd.add_header(reply, "X-Content-Type-Options", "nosniff");
    mhd.add_header(reply, "Cross-Origin-Resource-Policy", "same-origin");
    mhd.add_header(reply, "Content-Security-Policy",
                   "default-src 'self'; base-uri 'none'; frame-ancestors 'none'");
    for (const auto& [name, value] : response_.headers)
      mhd.add_header(reply, name.c_str(), value.c_str());
    const MHD_Result result = mhd.queue(connection_, response_.status, reply);
    mhd.destroy(reply);
    return result;
  }

  // After a failure the client has fewer bytes than it was promised, which is how it knows.
  static ssize_t Supply(void* stream, uint64_t /*position*/, char* to, size_t size) noexcept {
    try {
      if (const size_t got = static_cast<InputStream*>(stream)->Read(to, size); got > 0)
        return static_cast<ssize_t>(got);
    } catch (const std::exception& exception) {
      Log(Concat(exception.what(), "\n"));
    }
    return MHD_CONTENT_READER_END_WITH_ERROR;
  }

  MHD_Connection* connection_;
  Response response_;
  bool wants_body_ = false;
  uint64_t received_ = 0;
};

MHD_Result OnRequest(void* handler, MHD_Connection* connection, const char* url, const char* method,
                     const char* /*version*/, const char* bytes, size_t* size, void** state) try {
  if (*state == nullptr) {
    *state = new Exchange(connection);
    return static_cast<Exchange*>(*state)->Begin(*static_cast<HttpServer::Handler*>(handler), url,
                                                 method);
  }
  Exchange& exchange = *static_cast<Exchange*>(*state);
  return *size == 0 ? exchange.Finish() : exchange.Receive({bytes, std::exchange(*size, 0)});
} catch (const std::bad_alloc&) {
  return MHD_NO;
}

void OnEnd(void* /*unused*/, MHD_Connection* /*connection*/, void** state,
           MHD_RequestTerminationCode /*why*/) {
  delete static_cast<Exchange*>(std::exchange(*state, nullptr));
}

// Its own decoding would end a path at %00.
size_t LeaveEscaped(void* /*unused*/, MHD_Connection* /*connection*/, char* text) {
  return std::strlen(text);
}

}  // namespace

std::optional<std::string> Request::Find(Text name) const {
  const auto found = parameters.find(name);
  return found == parameters.end() || found->second.empty() ? std::nullopt
                                                            : std::optional(found->second);
}

int64_t Request::Number(Text name, int64_t fallback, int64_t least, int64_t most) const {
  if (!Find(name)) return fallback;
  const std::optional<int64_t> number = ParseInt(*Find(name));
  if (!number || *number < least || *number > most) Refuse(name);
  return *number;
}

bool Request::Flag(Text name) const {
  const std::string word = AsciiLowercase(Find(name).value_or("false"));
  if (word != "true" && word != "false") Refuse(name);
  return word == "true";
}

void Request::Refuse(Text name) const {
  throw Error(ErrorCode::kUsage, Concat("Invalid value for webhdfs parameter \"", name,
                                        "\": ", Quote(Find(name).value_or(""))));
}

HttpServer::HttpServer(std::chrono::seconds idle_limit, Handler handler)
    : handler_(std::move(handler)),
      daemon_(TheMhd().start(
          MHD_USE_THREAD_PER_CONNECTION | MHD_USE_POLL_INTERNAL_THREAD | MHD_USE_NO_LISTEN_SOCKET |
              MHD_USE_ITC,
          0, nullptr, nullptr, OnRequest, &handler_, MHD_OPTION_NOTIFY_COMPLETED, OnEnd, nullptr,
          MHD_OPTION_UNESCAPE_CALLBACK, LeaveEscaped, nullptr, MHD_OPTION_CONNECTION_MEMORY_LIMIT,
          kBufferSize, MHD_OPTION_CONNECTION_LIMIT, kMostConnections, MHD_OPTION_CONNECTION_TIMEOUT,
          static_cast<unsigned>(idle_limit.count()), MHD_OPTION_END)) {
  if (daemon_ == nullptr) throw Error::FromErrno(errno, "start", "the web server");
}

// NOLINTNEXTLINE(bugprone-exception-escape): the constructor has loaded the library.
HttpServer::~HttpServer() { TheMhd().stop(daemon_); }

void HttpServer::Adopt(int socket) const {
  sockaddr_in unused{};
  unused.sin_family = AF_INET;
  TheMhd().add_connection(daemon_, socket, reinterpret_cast<const sockaddr*>(&unused),
                          sizeof unused);
}

}  // namespace tusk::serve
