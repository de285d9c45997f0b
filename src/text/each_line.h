#pragma once

#include <functional>
#include <memory>

#include "tusk/stream.h"

namespace tusk {

// Calls `visit` with each line until it returns false. Throws kLimit for a line of more than 1 MiB.
void ForEachLine(std::unique_ptr<InputStream> stream, const std::function<bool(Text line)>& visit);

}  // namespace tusk
