#include "mr/remote/tasks.h"

#include <dlfcn.h>

#include "mr/local/local_runner.h"
#include "mr/local/map_phase.h"
#include "mr/local/reduce_phase.h"
#include "mr/shuffle/range_cutter.h"
#include "tusk/bytes.h"
#include "tusk/error.h"

namespace tusk::mr {
namespace {

// Each value starts with this, and then has a block as run.h lays it out.
struct BlockHead {
  uint64_t records = 0;
  uint64_t records_in_earlier_partitions = 0;  // Only in a task's first for the partition.
};

std::string LibraryOf(const detail::JobKernels& kernels) {
  Dl_info code{};
  Dl_info engine{};
  dladdr(reinterpret_cast<void*>(kernels.mappers.front().run), &code);
  dladdr(reinterpret_cast<void*>(LibraryOf), &engine);
  return code.dli_fbase == engine.dli_fbase ? "" : code.dli_fname;
}

void SendPartitions(RunningJob& job, const Shuffle& shuffle, uint32_t task, const SendBlock& send) {
  Sorter sorter(job.kernels);
  detail::Buffer value;
  uint64_t sent = 0;
  for (uint32_t partition = 0; partition < job.settings.reducers; ++partition) {
    uint64_t sequence = 0;
    const auto send_block = [&](BlockHead head, const Records& records) {
      const size_t size = sizeof head + (head.records == 0 ? 0 : BlockSize(records));
      detail::Store(value.Reserve<char>(size), head);
      if (head.records > 0) WriteBlock(records, value.data() + sizeof head);
      send(partition, ToBytes(task) + ToBytes(sequence++), {value.data(), size});
      sent += head.records;
    };
    send_block({.records_in_earlier_partitions = sent}, {});
    RangeCutter cutter(shuffle.runs(), partition, job.kernels, shuffle.budget());
    for (Range range; cutter.Next(range);) {
      const Records sorted = range.Sorted(sorter);
      send_block({.records = sorted.count}, sorted);
    }
  }
}

}  // namespace

RemotePlan PlanRemoteTasks(const RunningJob& job, uint64_t task_size) {
  constexpr uint64_t kCostOfOpening = 256 << 10;
  RemotePlan plan = {.job = job.plan, .task_starts = {0}, .library = LibraryOf(job.kernels)};
  uint64_t room = task_size;
  for (size_t i = 0; const Split& split : job.plan.splits) {
    const bool goes_alone = !job.kernels.mappers[split.mapper].stateless || IsTable(split.source);
    if (room == 0 || (goes_alone && i > 0)) {
      plan.task_starts.push_back(i);
      room = task_size;
    }
    room -= goes_alone ? room : std::min(room, split.weight + kCostOfOpening);
    ++i;
  }
  plan.task_starts.push_back(job.plan.splits.size());
  return plan;
}

const detail::JobKernels& LoadKernels(const RemotePlan& plan) {
  if (!plan.library.empty() && dlopen(plan.library.c_str(), RTLD_NOW) == nullptr)
    throw Error(ErrorCode::kJobFailed, "load", plan.library, dlerror());
  return FindKernels(plan.job.name);
}

void RunRemoteMap(RunningJob& job, const RemotePlan& plan, uint32_t task, const SendBlock& send) {
  const size_t first = plan.task_starts.at(task);
  const auto splits =
      std::span(job.plan.splits).subspan(first, plan.task_starts.at(task + 1) - first);
  uint64_t size = 0;
  for (const Split& split : splits) size += split.weight;
  job.progress.StartPhase("map", size);
  if (job.kernels.reduce == nullptr) {
    for (size_t i = 0; i < splits.size(); ++i)
      MapToPart(job, first + i,
                job.kernels.mappers[splits[i].mapper].stateless ? job.settings.threads : 1);
    return;
  }
  Shuffle shuffle(job.kernels, job.settings, size);
  MapToShuffle(job, splits, shuffle);
  SendPartitions(job, shuffle, task, send);
  job.tally().Count(counter::kSpilled, shuffle.spilled_records());
}

void RunRemoteReduce(RunningJob& job, uint32_t partition, const ReceiveBlock& receive) {
  Shuffle shuffle(job.kernels, job.settings, 0);
  const auto lane = shuffle.OpenLane();
  std::vector<uint32_t> ends(partition + 1);
  uint64_t position = 0;
  uint64_t records = 0;
  for (std::string value; receive(value);) {
    const auto head = detail::Load<BlockHead>(value.data());
    position += head.records_in_earlier_partitions;
    records += head.records;
    job.tally().Count(counter::kShuffleBytes, value.size());
    ends.back() = static_cast<uint32_t>(head.records);
    if (head.records > 0)
      shuffle.Add(lane, ViewBlock(value.data() + sizeof head, job.kernels.map_output, head.records),
                  ends);
  }
  shuffle.CloseLane(lane);
  shuffle.Finish();
  job.progress.StartPhase("reduce", records);
  ReducePartition(job, shuffle, partition, position, job.settings.threads);
  job.tally().Count(counter::kReduceInput, records);
  job.tally().Count(counter::kSpilled, shuffle.spilled_records());
}

}  // namespace tusk::mr
