#pragma once

#include <string>

#include "mr/running_job.h"
#include "mr/sink.h"

namespace tusk::mr {

// Runs a reducer on sorted batches. A subclass says where they come from.
class ReduceWorker : public EngineTask<detail::ReduceTask> {
 public:
  // Runs a fresh reducer until NextInput returns false.
  void Run(void (*kernel)(detail::ReduceTask&));
  using EngineTask::BadRecord;
  void BadRecord(Text cause) override;
  uint64_t index() const override { return partition_; }

 protected:
  ReduceWorker(RunningJob& job, detail::Layout layout, Tally& tally, uint32_t partition)
      : EngineTask(job, layout, tally), partition_(partition) {}

  // For NextInput. It calls SetInput({}) before it lets go of a batch.
  void SetInput(const detail::Records& records, uint64_t first_position = 0, bool goes_on = false);

 private:
  std::string Where() const;

  uint32_t partition_;
};

// Runs the job's reducer on a partition, or on a share of one, and prints what it writes.
class PartitionReducer : public ReduceWorker {
 public:
  // The sink has a stretch open from the start to the end.
  void Reduce();
  void Drain() override;

 protected:
  PartitionReducer(RunningJob& job, Tally& tally, uint32_t partition, Sink& sink)
      : ReduceWorker(job, job.kernels.job_output, tally, partition), sink_(sink) {}

  void EndStretch();
  Sink& sink() const { return sink_; }

 private:
  Sink& sink_;
  uint64_t output_records_ = 0;
};

// Runs a combiner of the reducer kind.
class BatchCombiner final : public ReduceWorker {
 public:
  BatchCombiner(RunningJob& job, Tally& tally)
      : ReduceWorker(job, job.kernels.map_output, tally, 0) {}

  // The result lasts until the next call.
  detail::Records Combine(const detail::Records& sorted);

  bool NextInput() override;
  void Drain() override { AllowMore(); }

 private:
  detail::Records pending_;
};

}  // namespace tusk::mr
