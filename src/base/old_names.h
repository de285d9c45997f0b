#pragma once

// Hadoop's deprecated names for the properties that tusk reads, or that tasks commonly look for.

#include <span>

#include "tusk/text.h"

namespace tusk {

struct OldName {
  Text old;
  Text current;
};

std::span<const OldName> OldNames();

// `name` itself, unless it is deprecated.
Text CurrentName(Text name);

}  // namespace tusk
