#pragma once

#include <atomic>
#include <memory>
#include <mutex>
#include <vector>

#include "tusk/detail/buffer.h"

namespace tusk::mr {

// Reuses buffers, which spares the kernel from clearing and mapping their pages again. A buffer may
// be released on any thread, and after the pool has gone.
class BufferPool {
 public:
  std::shared_ptr<detail::Buffer> Take(size_t size) {
    detail::Buffer buffer;
    {
      const std::scoped_lock lock(spares_->mutex);
      if (!spares_->buffers.empty()) {
        buffer = std::move(spares_->buffers.back());
        spares_->buffers.pop_back();
      }
    }
    if (buffer.capacity() > 4 * size) buffer = {};
    buffer.Reserve(size);
    spares_->lent += buffer.capacity();
    return {new detail::Buffer(std::move(buffer)), GiveBack{spares_}};
  }

  // The size of the buffers that have not come back.
  size_t lent() const { return spares_->lent; }

 private:
  struct Spares {
    std::atomic<size_t> lent = 0;
    std::mutex mutex;
    std::vector<detail::Buffer> buffers;
  };

  struct GiveBack {
    std::weak_ptr<Spares> pool;

    void operator()(detail::Buffer* released) const {
      const std::unique_ptr<detail::Buffer> buffer(released);
      if (const std::shared_ptr<Spares> spares = pool.lock()) {
        const std::scoped_lock lock(spares->mutex);
        spares->lent -= buffer->capacity();
        spares->buffers.push_back(std::move(*buffer));
      }
    }
  };

  std::shared_ptr<Spares> spares_ = std::make_shared<Spares>();
};

}  // namespace tusk::mr
