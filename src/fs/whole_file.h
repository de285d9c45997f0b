#pragma once

#include <functional>

#include "tusk/text.h"

namespace tusk {

// As ReadWholeFile, into the memory that `allocate` returns. Returns the bytes that it read.
Text ReadWholeFileInto(Text name, uint64_t most, const std::function<char*(size_t size)>& allocate);

}  // namespace tusk
