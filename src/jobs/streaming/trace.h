#pragma once

// `-D tusk.trace=DIR`, which keeps what each program read and wrote.

#include <array>

#include "jobs/streaming/task_setting.h"

namespace tusk::streaming {

// Makes the folder, or clears an earlier trace from it. Throws if it holds anything else.
void PrepareTrace(const std::string& folder);

class Trace {
 public:
  enum class Stream : uint8_t { kInput, kOutput, kErrors };

  // It does nothing if `folder` is empty.
  Trace(const std::string& folder, const TaskIdentity& task);

  void Add(Stream stream, Text bytes);

 private:
  std::vector<Descriptor> files_;
  std::array<uint64_t, 3> sizes_{};
};

}  // namespace tusk::streaming
