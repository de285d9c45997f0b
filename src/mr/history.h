#pragma once

// The latest jobs, a file for each in $TUSK_HOME/jobs. Nothing is synced, and a job goes on if it
// cannot be recorded.

#include <functional>
#include <vector>

#include "tusk/counters.h"

namespace tusk::mr {

class RunningJob;

struct JobRecord {
  enum class State : uint8_t { kRunning, kSucceeded, kFailed, kKilled };

  std::string key;  // The name of its file.
  std::string id;
  std::string command;
  std::string output;
  State state = State::kRunning;
  int64_t started_ms = 0;
  int64_t percent = -1;                                 // Of the last phase, if that is known.
  std::vector<std::pair<std::string, int64_t>> phases;  // With their milliseconds.
  Counters counters;
  std::string error;
};

// Newest first.
std::vector<JobRecord> ReadHistory();

// Calls `run`, and records the job now and then meanwhile, and at its end.
void RunAndRecord(RunningJob& job, const std::function<void()>& run);

}  // namespace tusk::mr
