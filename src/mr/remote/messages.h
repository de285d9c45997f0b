#pragma once

// What passes between a job's driver and tasks in other processes. Both sides are the same program,
// and nothing here outlives the job, so it has no version.

#include "mr/job_plan.h"
#include "mr/tally.h"

namespace tusk::mr {

struct RemotePlan {
  JobPlan job;
  // Map task t has the splits from task_starts[t] to task_starts[t + 1].
  std::vector<uint64_t> task_starts{};
  std::string library{};  // The job's code, unless it is in the program.
  Config site{};
  Config hbase_site{};  // Empty unless HBase is configured.

  size_t map_tasks() const { return task_starts.size() - 1; }
};

std::string EncodePlan(const RemotePlan& plan);
RemotePlan DecodePlan(Text bytes);

// Describing the skipped records may read the input again.
std::string EncodeTally(const Tally& tally);
Tally DecodeTally(Text bytes);

}  // namespace tusk::mr
