#pragma once

#include "text/compression.h"

namespace tusk {

// Decodes on several threads. Damage throws Error with only a cause.
std::unique_ptr<InputStream> ReadBzip2(std::unique_ptr<InputStream> file,
                                       const Allowance& allowance);

}  // namespace tusk
