#include "fs/cluster/chunked_input.h"

#include <algorithm>
#include <deque>
#include <future>

#include "tusk/detail/buffer.h"

namespace tusk {
namespace {

class ChunkedInput final : public InputStream {
 public:
  ChunkedInput(uint64_t begin, uint64_t end, FetchRange fetch)
      : fetch_(std::move(fetch)), begin_(begin), next_(begin), end_(end) {}

  size_t Read(char* to, size_t size) override {
    if (unread_.empty() && (next_ < end_ || !ahead_.empty())) Refill(size);
    size = unread_.copy(to, size);
    unread_.remove_prefix(size);
    return size;
  }

 private:
  static constexpr uint64_t kSmallest = 64 << 10;
  static constexpr uint64_t kLargest = 4 << 20;
  static constexpr uint64_t kFar = 32 << 20;
  static constexpr size_t kMostAhead = 3;

  struct Chunk {
    detail::Buffer buffer;
    size_t size = 0;
    std::future<void> filled{};  // Its destructor waits, and so must run first.
  };

  void Refill(size_t wanted) {
    const bool reads_ahead = next_ - begin_ >= kFar;
    while (next_ < end_ && ahead_.size() <= (reads_ahead ? kMostAhead : 0)) {
      const uint64_t size = std::min(
          end_ - next_,
          std::clamp<uint64_t>(std::max(wanted, (next_ - begin_) / 2), kSmallest, kLargest));
      Chunk& chunk = ahead_.emplace_back(Chunk{std::move(current_), size});
      chunk.filled = std::async(reads_ahead ? std::launch::async : std::launch::deferred,
                                std::cref(fetch_), next_, size, chunk.buffer.Reserve<char>(size));
      next_ += size;
    }
    Chunk chunk = std::move(ahead_.front());
    ahead_.pop_front();
    chunk.filled.get();
    current_ = std::move(chunk.buffer);
    unread_ = {current_.data(), chunk.size};
  }

  const FetchRange fetch_;
  const uint64_t begin_;
  uint64_t next_;
  const uint64_t end_;
  detail::Buffer current_;
  Text unread_;
  std::deque<Chunk> ahead_;
};

}  // namespace

std::unique_ptr<InputStream> ReadInChunks(uint64_t begin, uint64_t end, FetchRange fetch) {
  return std::make_unique<ChunkedInput>(begin, end, std::move(fetch));
}

}  // namespace tusk
