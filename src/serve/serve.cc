#include "serve/serve.h"

#include <sys/resource.h>

#include "base/interrupt.h"
#include "serve/listener.h"
#include "serve/routes.h"
#include "serve/thrift/server.h"

namespace tusk::serve {
namespace {

// A connection may have a few files open, and the usual limit is too low for many.
void AllowManyFiles() {
  rlimit limit{};
  if (getrlimit(RLIMIT_NOFILE, &limit) != 0) return;
  limit.rlim_cur = limit.rlim_max;
  setrlimit(RLIMIT_NOFILE, &limit);
}

}  // namespace

void Serve(Ports ports, std::chrono::seconds idle_limit,
           const std::function<void(Ports chosen)>& on_ready) {
  const InterruptScope interrupts;
  AllowManyFiles();
  std::optional<HttpServer> web;
  thrift::Server thrift(idle_limit);
  Listener listener;
  if (ports.web) {
    web.emplace(idle_limit, [](const Request& request) {
      return request.path.starts_with(kWebHdfsPrefix) ? ServeWebHdfs(request) : ServePage(request);
    });
    ports.web = listener.Listen(*ports.web, std::bind_front(&HttpServer::Adopt, &*web), kForbidden);
  }
  if (ports.thrift)
    ports.thrift =
        listener.Listen(*ports.thrift, std::bind_front(&thrift::Server::Adopt, &thrift), {});
  on_ready(ports);
  while (true) {
    listener.AcceptForAMoment();
    CheckInterrupt();
  }
}

}  // namespace tusk::serve
