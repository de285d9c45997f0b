#pragma once

#include <functional>

#include "tusk/file_system.h"

namespace tusk {

// As ReadWholeFile, into the memory that `allocate` returns. Returns the bytes that it read.
Text ReadWholeFileInto(const Location& location, uint64_t most,
                       const std::function<char*(size_t size)>& allocate);

std::string ReadWholeFile(const Location& location, uint64_t most = UINT64_MAX);

}  // namespace tusk
