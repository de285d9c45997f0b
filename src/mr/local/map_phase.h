#pragma once

#include <span>

#include "mr/running_job.h"
#include "mr/shuffle/shuffle.h"

namespace tusk::mr {

// Maps `splits`, which are in the plan, on every thread, and finishes the shuffle.
void MapToShuffle(RunningJob& job, std::span<const Split> splits, Shuffle& shuffle);

// How much input a mapper is handed at once.
size_t MapBlockSize(const Settings& settings);

}  // namespace tusk::mr
