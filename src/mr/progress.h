#pragma once

#include <atomic>
#include <condition_variable>
#include <cstdint>
#include <mutex>
#include <thread>
#include <vector>

#include "tusk/text.h"

namespace tusk::mr {

// Shows on standard error how far long work has come: a bar on a terminal, and a line now and then
// elsewhere. Short work shows nothing. Thread-safe.
class Progress {
 public:
  Progress() = default;
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;
  ~Progress() { Hide(); }

  enum class Style : uint8_t { kBar, kLines, kHadoop };

  void Show(Style style);
  void Hide();

  // `name` is a literal. A `total` of zero is unknown, and the work done is shown as bytes.
  void StartPhase(Text name, uint64_t total);
  void Advance(uint64_t amount) { done_.fetch_add(amount, std::memory_order_relaxed); }
  // Of the phase, from 0 to 1.
  float share();
  // Negative if the total is unknown.
  int percent();

  // For the history, which also has phases that are not shown.
  void NotePhase(Text name);
  std::vector<std::pair<Text, std::chrono::milliseconds>> phases();

 private:
  using Clock = std::chrono::steady_clock;

  void Report(Style style);

  std::atomic<uint64_t> done_ = 0;
  std::thread thread_;

  std::mutex mutex_;  // Guards those below.
  std::condition_variable hidden_;
  bool hiding_ = false;
  Text phase_;
  uint64_t total_ = 0;
  std::vector<std::pair<Text, Clock::time_point>> starts_ = {{"plan", Clock::now()}};
};

}  // namespace tusk::mr
