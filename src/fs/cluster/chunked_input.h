#pragma once

#include <functional>
#include <memory>

#include "tusk/stream.h"

namespace tusk {

// Reads exactly that range of a file. Thread-safe.
using FetchRange = std::function<void(uint64_t offset, size_t size, char* to)>;

// A stream of the bytes from `begin` to `end`. It fetches little more than it is asked for at
// first, since a job may want only a piece. Once it has gone far, it fetches several ranges side by
// side.
std::unique_ptr<InputStream> ReadInChunks(uint64_t begin, uint64_t end, FetchRange fetch);

}  // namespace tusk
