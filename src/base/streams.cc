#include "base/streams.h"

#include <algorithm>

#include "base/interrupt.h"
#include "tusk/detail/buffer.h"

namespace tusk {

void Pump(InputStream& from, const std::function<void(Text)>& write, uint64_t most) {
  constexpr size_t kBufferSize = size_t{256} << 10;
  const detail::Buffer buffer(kBufferSize);
  while (most > 0) {
    CheckInterrupt();
    const size_t size = from.Read(buffer.data(), std::min<uint64_t>(most, kBufferSize));
    if (size == 0) return;
    write({buffer.data(), size});
    most -= size;
  }
}

void Pump(InputStream& from, OutputStream& to) {
  Pump(from, [&to](Text bytes) { to.Write(bytes); });
}

}  // namespace tusk
