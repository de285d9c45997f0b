#include "base/parallel.h"

#include <algorithm>
#include <atomic>
#include <exception>
#include <mutex>
#include <thread>
#include <vector>

namespace tusk {

void RunWorkers(size_t count, const std::function<void(size_t worker)>& work,
                const std::function<void()>& cancel) {
  std::mutex mutex;  // Guards the two below.
  std::exception_ptr failure;
  bool cancelled = false;
  const auto guard = [&](const std::function<void()>& action) {
    try {
      action();
      return;
    } catch (const Cancelled&) {
      const std::scoped_lock lock(mutex);
      cancelled = true;
    } catch (...) {
      const std::scoped_lock lock(mutex);
      if (!failure) failure = std::current_exception();
    }
    if (cancel) cancel();
  };

  {
    std::vector<std::jthread> threads;
    guard([&] {
      for (size_t worker = 1; worker < count; ++worker) {
        threads.emplace_back([&, worker] { guard([&] { work(worker); }); });
      }
      if (count > 0) work(0);
    });
  }
  if (failure) std::rethrow_exception(failure);
  if (cancelled) throw Cancelled();
}

void ParallelFor(size_t items, size_t threads, const std::function<void(size_t item)>& work,
                 const std::function<void()>& cancel) {
  std::atomic<size_t> next = 0;
  RunWorkers(
      std::min(items, threads),
      [&](size_t /*worker*/) {
        for (size_t item = next++; item < items; item = next++) work(item);
      },
      [&] {
        next = items;
        if (cancel) cancel();
      });
}

}  // namespace tusk
