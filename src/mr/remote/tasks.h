#pragma once

// One task of a job whose shuffle is another system's. That is given sorted blocks of records, and
// not single ones, so it has little to sort. Their keys are in input order, which is what keeps
// each key's values in that order.

#include <functional>

#include "mr/remote/messages.h"
#include "mr/running_job.h"

namespace tusk::mr {

// A task has neighbouring splits of about `task_size` in all, or one if that is a region or its
// mapper keeps state.
RemotePlan PlanRemoteTasks(const RunningJob& job, uint64_t task_size);

// Loads the plan's library.
const detail::JobKernels& LoadKernels(const RemotePlan& plan);

using SendBlock = std::function<void(uint32_t partition, Text key, Text value)>;
// Sets the next value in the order of their keys, or returns false.
using ReceiveBlock = std::function<bool(std::string& value)>;

// Every partition is sent something.
void RunRemoteMap(RunningJob& job, const RemotePlan& plan, uint32_t task, const SendBlock& send);
void RunRemoteReduce(RunningJob& job, uint32_t partition, const ReceiveBlock& receive);

}  // namespace tusk::mr
