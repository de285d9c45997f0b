#include "base/interrupt.h"

#include <array>
#include <atomic>
#include <csignal>
#include <mutex>

#include "tusk/error.h"

namespace tusk {
namespace {

constexpr std::array kSignals = {SIGINT, SIGTERM, SIGHUP, SIGPIPE, SIGXFSZ};

std::atomic<int> caught_signal = 0;

std::mutex scopes_mutex;  // Guards the two below.
int open_scopes = 0;
std::array<struct sigaction, kSignals.size()> earlier_actions;

void Catch(int signal) { caught_signal = signal; }

}  // namespace

InterruptScope::InterruptScope() {
  const std::scoped_lock lock(scopes_mutex);
  if (open_scopes++ > 0) return;
  for (size_t i = 0; i < kSignals.size(); ++i) {
    sigaction(kSignals[i], nullptr, &earlier_actions[i]);
    // As under nohup, or in a program with handlers of its own.
    if (earlier_actions[i].sa_handler != SIG_DFL) continue;
    struct sigaction action{};
    action.sa_handler = kSignals[i] == SIGPIPE || kSignals[i] == SIGXFSZ ? SIG_IGN : Catch;
    action.sa_flags = static_cast<int>(SA_RESETHAND);
    sigaction(kSignals[i], &action, nullptr);
  }
}

InterruptScope::~InterruptScope() {
  const std::scoped_lock lock(scopes_mutex);
  if (--open_scopes > 0) return;
  for (size_t i = 0; i < kSignals.size(); ++i) sigaction(kSignals[i], &earlier_actions[i], nullptr);
  if (caught_signal != 0) static_cast<void>(raise(caught_signal));
}

void CheckInterrupt() {
  if (caught_signal.load(std::memory_order_relaxed) != 0) {
    throw Error(ErrorCode::kInterrupted, "interrupted");
  }
}

}  // namespace tusk
