#pragma once

#include <cstdint>
#include <functional>

#include "tusk/stream.h"

namespace tusk {

// Passes all of a stream to `write`, or its first `most` bytes.
void Pump(InputStream& from, const std::function<void(Text)>& write, uint64_t most = UINT64_MAX);

// Copies all of a stream, and leaves `to` open.
void Pump(InputStream& from, OutputStream& to);

// Passes on what it is given. Closing it does nothing.
class ForwardingStream final : public OutputStream {
 public:
  explicit ForwardingStream(std::function<void(Text)> write) : write_(std::move(write)) {}

  void Write(Text bytes) override { write_(bytes); }
  void Close() override {}

 private:
  std::function<void(Text)> write_;
};

}  // namespace tusk
