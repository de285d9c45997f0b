#include "mr/progress.h"

#include <algorithm>
#include <chrono>

#include "base/log.h"
#include "base/strings.h"

namespace tusk::mr {

void Progress::Show(Style style) {
  thread_ = std::thread([this, style] { Report(style); });
}

void Progress::Hide() {
  if (!thread_.joinable()) return;
  {
    const std::scoped_lock lock(mutex_);
    hiding_ = true;
  }
  hidden_.notify_all();
  thread_.join();
}

void Progress::StartPhase(Text name, uint64_t total) {
  NotePhase(name);
  const std::scoped_lock lock(mutex_);
  phase_ = name;
  total_ = total;
  done_ = 0;
}

float Progress::share() {
  const std::scoped_lock lock(mutex_);
  return total_ == 0 ? 0 : std::min(1.0F, static_cast<float>(done_) / static_cast<float>(total_));
}

int Progress::percent() {
  const float done = share();
  const std::scoped_lock lock(mutex_);
  return total_ == 0 || starts_.back().first != phase_ ? -1 : static_cast<int>(100 * done);
}

void Progress::NotePhase(Text name) {
  const std::scoped_lock lock(mutex_);
  if (starts_.back().first != name) starts_.emplace_back(name, Clock::now());
}

std::vector<std::pair<Text, std::chrono::milliseconds>> Progress::phases() {
  const std::scoped_lock lock(mutex_);
  std::vector<std::pair<Text, std::chrono::milliseconds>> times;
  for (size_t i = 0; i < starts_.size(); ++i) {
    const Clock::time_point end = i + 1 < starts_.size() ? starts_[i + 1].second : Clock::now();
    times.emplace_back(starts_[i].first,
                       std::chrono::round<std::chrono::milliseconds>(end - starts_[i].second));
  }
  return times;
}

void Progress::Report(Style style) {
  const bool as_bar = style == Style::kBar;
  constexpr Text kClearLine = "\r\x1b[K";
  constexpr size_t kBarWidth = 40;
  const std::chrono::milliseconds interval(as_bar ? 250 : 3000);
  bool drawn = false;
  std::unique_lock lock(mutex_);
  while (!hidden_.wait_for(lock, interval, [this] { return hiding_; })) {
    if (phase_.empty()) continue;
    const uint64_t percent = total_ == 0 ? 0 : std::min<uint64_t>(100, done_ * 100 / total_);
    const std::string amount = total_ == 0 ? FormatBytes(done_) : Concat(percent, "%");
    if (style == Style::kHadoop) {
      const bool maps = phase_ == "map";
      LogAsHadoop(LogLevel::kInfo, "mapreduce.Job",
                  Concat(" map ", maps ? percent : 100, "% reduce ", maps ? 0 : percent, "%"));
      continue;
    }
    if (!as_bar) {
      Log(Concat(phase_, " ", amount, "\n"));
      continue;
    }
    std::string bar(percent * kBarWidth / 100, '#');
    bar.resize(kBarWidth, ' ');
    Log(Concat(kClearLine, phase_, total_ == 0 ? " " : Concat(" [", bar, "] "), amount));
    drawn = true;
  }
  if (drawn) Log(kClearLine);
}

}  // namespace tusk::mr
