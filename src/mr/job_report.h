#pragma once

#include <functional>

#include "mr/running_job.h"

namespace tusk::mr {

// Calls `run` and then `commit`, and tells the user how the job is going and how it ended. Under
// Hadoop's rules, a failure of either has the code kJobFailed, since the job had been accepted.
void RunAndReport(RunningJob& job, const std::function<void()>& run,
                  const std::function<void()>& commit);

}  // namespace tusk::mr
