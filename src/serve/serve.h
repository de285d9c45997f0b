#pragma once

// The web pages, WebHDFS and HBase's Thrift service, over the default stores. docs/serve.md is the
// guide.

#include <chrono>
#include <cstdint>
#include <functional>
#include <optional>

namespace tusk::serve {

struct Ports {
  // Each is left out for no such service, or zero for any free port.
  std::optional<uint16_t> web{};
  std::optional<uint16_t> thrift{};
};

inline constexpr Ports kUsualPorts = {9870, 9090};
inline constexpr std::chrono::seconds kUsualIdleLimit(300);

// Calls `on_ready` once it is listening, and serves until the process is interrupted.
[[noreturn]] void Serve(Ports ports, std::chrono::seconds idle_limit,
                        const std::function<void(Ports chosen)>& on_ready);

}  // namespace tusk::serve
