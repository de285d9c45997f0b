#pragma once

#include <array>
#include <atomic>
#include <cstdint>
#include <exception>
#include <mutex>

#include "base/parallel.h"

namespace tusk::mr {

// Of the failures of many threads, keeps the one that a single thread would have met first, so the
// same input gives the same message. Thread-safe.
class FirstFailure {
 public:
  using Place = std::array<uint64_t, 3>;  // Split, offset of the piece, record.

  // Call from a catch block.
  void Note(const Place& place) {
    try {
      throw;
    } catch (const Cancelled&) {
      cancelled_ = true;
    } catch (...) {
      const std::scoped_lock lock(mutex_);
      if (failure_ && place_ <= place) return;
      failure_ = std::current_exception();
      place_ = place;
    }
  }

  // Whether work at `place` can no longer matter.
  bool Precedes(const Place& place) {
    const std::scoped_lock lock(mutex_);
    return failure_ && place_ < place;
  }

  // For when the threads have ended.
  void Rethrow() const {
    if (failure_) std::rethrow_exception(failure_);
    if (cancelled_) throw Cancelled();
  }

 private:
  std::atomic<bool> cancelled_ = false;
  std::mutex mutex_;  // Guards those below.
  std::exception_ptr failure_;
  Place place_{};
};

}  // namespace tusk::mr
