#include "fs/webhdfs/http.h"

#include <curl/curl.h>

#include "base/interrupt.h"
#include "base/lazy_library.h"
#include "base/machine.h"
#include "fs/paths.h"

namespace tusk {
namespace {

struct Curl {
  Curl() { TUSK_FIND(library, curl_global_init)(CURL_GLOBAL_DEFAULT); }

  LazyLibrary library{"libcurl.so.4"};
  decltype(&curl_easy_init) easy_init = TUSK_FIND(library, curl_easy_init);
  decltype(&curl_easy_cleanup) easy_cleanup = TUSK_FIND(library, curl_easy_cleanup);
  decltype(&curl_easy_reset) reset = TUSK_FIND(library, curl_easy_reset);
  decltype(&curl_easy_setopt) set = TUSK_FIND(library, curl_easy_setopt);
  decltype(&curl_easy_getinfo) get = TUSK_FIND(library, curl_easy_getinfo);
  decltype(&curl_easy_pause) pause = TUSK_FIND(library, curl_easy_pause);
  decltype(&curl_multi_init) multi_init = TUSK_FIND(library, curl_multi_init);
  decltype(&curl_multi_cleanup) multi_cleanup = TUSK_FIND(library, curl_multi_cleanup);
  decltype(&curl_multi_add_handle) add = TUSK_FIND(library, curl_multi_add_handle);
  decltype(&curl_multi_remove_handle) remove = TUSK_FIND(library, curl_multi_remove_handle);
  decltype(&curl_multi_perform) perform = TUSK_FIND(library, curl_multi_perform);
  decltype(&curl_multi_poll) poll = TUSK_FIND(library, curl_multi_poll);
  decltype(&curl_multi_info_read) info_read = TUSK_FIND(library, curl_multi_info_read);
};

const Curl& TheCurl() {
  static const Curl curl;
  return curl;
}

}  // namespace

struct HttpClient::State {
  State(Socket::Limits limits, bool is_secure) : limits(limits), is_secure(is_secure) {
    if (easy == nullptr || multi == nullptr) throw std::bad_alloc();
  }
  ~State() {
    curl.remove(multi, easy);
    curl.easy_cleanup(easy);
    curl.multi_cleanup(multi);
  }

  void Begin(const char* method, const std::string& url, bool uploads) {
    server = Concat("the web server at ", ParseUri(url).value_or(Uri()).authority);
    response = {};
    unsent = {};
    is_all_given = is_done = false;
    failure = nullptr;
    message.front() = '\0';
    curl.remove(multi, easy);
    curl.reset(easy);
    curl.set(easy, CURLOPT_URL, url.c_str());
    curl.set(easy, CURLOPT_CUSTOMREQUEST, method);
    curl.set(easy, CURLOPT_PROTOCOLS_STR, is_secure ? "https" : "http,https");
    curl.set(easy, CURLOPT_PROXY, "");  // As Hadoop's own client, which reads no http_proxy.
    if (const std::string bundle = Environment("SSL_CERT_FILE"); !bundle.empty())
      curl.set(easy, CURLOPT_CAINFO, bundle.c_str());
    curl.set(easy, CURLOPT_NOSIGNAL, 1L);
    curl.set(easy, CURLOPT_CONNECTTIMEOUT_MS, static_cast<long>(limits.connect.count()));
    curl.set(easy, CURLOPT_ERRORBUFFER, message.data());
    curl.set(easy, CURLOPT_BUFFERSIZE, 512L << 10);
    curl.set(easy, CURLOPT_WRITEFUNCTION, Receive);
    curl.set(easy, CURLOPT_WRITEDATA, this);
    if (uploads) {
      curl.set(easy, CURLOPT_UPLOAD, 1L);
      curl.set(easy, CURLOPT_UPLOAD_BUFFERSIZE, 512L << 10);
      curl.set(easy, CURLOPT_READFUNCTION, Supply);
      curl.set(easy, CURLOPT_READDATA, this);
      curl.set(easy, CURLOPT_HTTPHEADER, &upload_headers);
    }
    curl.add(multi, easy);
  }

  static size_t Receive(const char* bytes, size_t /*one*/, size_t size, void* data) {
    State& self = *static_cast<State*>(data);
    self.has_moved = true;
    self.curl.get(self.easy, CURLINFO_RESPONSE_CODE, &self.response.status);
    try {
      if (self.receive && self.response.status == 200) {
        self.receive({bytes, size});
      } else {
        self.response.body.append(bytes, size);
      }
      return size;
    } catch (...) {
      self.failure = std::current_exception();
      return 0;
    }
  }

  static size_t Supply(char* to, size_t /*one*/, size_t size, void* data) {
    State& self = *static_cast<State*>(data);
    if (self.unsent.empty()) return self.is_all_given ? 0 : CURL_READFUNC_PAUSE;
    self.has_moved = true;
    size = self.unsent.copy(to, size);
    self.unsent.remove_prefix(size);
    return size;
  }

  // Goes on until the request has ended, or else until `unsent` is empty.
  void Drive(bool to_the_end) {
    constexpr Milliseconds kSlice(1000);
    auto moved_at = std::chrono::steady_clock::now();
    for (Milliseconds waited(0); !is_done;) {
      int count = 0;
      curl.perform(multi, &count);
      if (const CURLMsg* const ending = curl.info_read(multi, &count))
        return End(ending->data.result);
      if (!to_the_end && unsent.empty()) return;
      const auto now = std::chrono::steady_clock::now();
      if (std::exchange(has_moved, false)) moved_at = now;
      const Milliseconds before =
          std::exchange(waited, std::chrono::duration_cast<Milliseconds>(now - moved_at));
      if (waited >= kSlice) CheckInterrupt();
      if (waited > before) ReportLongWait(server, before, waited);
      if (waited > limits.silence) throw ConnectionError(server, DescribeSilence(limits.silence));
      curl.poll(multi, nullptr, 0, static_cast<int>(std::min(kSlice, limits.silence).count()),
                nullptr);
    }
  }

  void End(CURLcode result) {
    is_done = true;
    if (failure) std::rethrow_exception(failure);
    long number = 0;
    curl.get(easy, CURLINFO_OS_ERRNO, &number);
    if (result == CURLE_COULDNT_CONNECT)
      throw ConnectionError(server, ExplainConnectFailure(static_cast<int>(number)),
                            /*was_connected=*/false);
    if (result != CURLE_OK) {
      const bool is_untrusted = result == CURLE_PEER_FAILED_VERIFICATION;
      throw ConnectionError(
          server,
          Concat(Escape(message.data()),
                 is_untrusted ? "; to trust its authority, set SSL_CERT_FILE" : ""),
          /*was_connected=*/!is_untrusted && result != CURLE_COULDNT_RESOLVE_HOST);
    }
    const char* location = nullptr;
    curl.get(easy, CURLINFO_REDIRECT_URL, &location);
    curl.get(easy, CURLINFO_RESPONSE_CODE, &response.status);
    if (location != nullptr) response.location = location;
  }

  const Curl& curl = TheCurl();
  const Socket::Limits limits;
  const bool is_secure;
  CURL* const easy = curl.easy_init();
  CURLM* const multi = curl.multi_init();
  std::string content_type = "Content-Type: application/octet-stream";
  curl_slist upload_headers = {content_type.data(), nullptr};

  // Of the request in hand.
  std::string server;
  std::function<void(Text)> receive;
  Response response;
  Text unsent;
  bool is_all_given = false;
  bool is_done = false;
  bool has_moved = false;
  std::exception_ptr failure;
  std::array<char, CURL_ERROR_SIZE> message{};
};

HttpClient::HttpClient(Socket::Limits limits, bool is_secure)
    : state_(std::make_unique<State>(limits, is_secure)) {}
HttpClient::~HttpClient() = default;

HttpClient::Response HttpClient::Send(const char* method, const std::string& url,
                                      std::function<void(Text)> receive) {
  state_->Begin(method, url, /*uploads=*/false);
  state_->receive = std::move(receive);
  state_->Drive(/*to_the_end=*/true);
  return std::move(state_->response);
}

void HttpClient::BeginUpload(const char* method, const std::string& url) {
  state_->Begin(method, url, /*uploads=*/true);
  state_->receive = {};
}

bool HttpClient::Write(Text bytes) {
  state_->unsent = bytes;
  state_->curl.pause(state_->easy, CURLPAUSE_CONT);
  state_->Drive(/*to_the_end=*/false);
  return !state_->is_done;
}

HttpClient::Response HttpClient::FinishUpload() {
  state_->is_all_given = true;
  state_->curl.pause(state_->easy, CURLPAUSE_CONT);
  state_->Drive(/*to_the_end=*/true);
  return std::move(state_->response);
}

}  // namespace tusk
