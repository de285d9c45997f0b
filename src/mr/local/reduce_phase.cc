#include "mr/local/reduce_phase.h"

#include <condition_variable>
#include <deque>
#include <mutex>

#include "base/parallel.h"
#include "mr/part_writer.h"
#include "mr/reduce_task.h"
#include "mr/shuffle/range_cutter.h"

namespace tusk::mr {
namespace {

struct SharedCutter {
  RangeCutter cutter;
  std::mutex mutex{};   // Guards the cutter, and is held until the end of a group has been cut.
  bool broken = false;  // A thread failed while it held the mutex.
};

// One of several reducers that keep no state, each taking ranges of a partition as it is free.
class RangeReducer final : public PartitionReducer {
 public:
  RangeReducer(RunningJob& job, Tally& tally, uint32_t partition, Sink& sink, SharedCutter& shared)
      : PartitionReducer(job, tally, partition, sink),
        shared_(shared),
        lock_(shared.mutex, std::defer_lock),
        sorter_(job.kernels) {}

  bool NextInput() override {
    SetInput({});
    if (!ranges_.empty()) ranges_.pop_front();
    if (ranges_.empty()) CutRanges();
    if (ranges_.empty()) return false;
    const Range& range = ranges_.front();
    SetInput(range.Sorted(sorter_), range.position, range.continues);
    job().progress.Advance(range.count);
    return true;
  }

 private:
  void CutRanges() {
    if (!lock_.owns_lock()) {
      EndStretch();
      lock_.lock();
      if (std::exchange(shared_.broken, true)) throw Cancelled();
      sink().Begin();
    }
    // Cutting a whole group frees the other threads, but would load all of a spilled one.
    for (Range range; shared_.cutter.Next(range);) {
      if (!ranges_.emplace_back(std::exchange(range, {})).continues) break;
      if (!shared_.cutter.resident()) return;
    }
    shared_.broken = false;
    lock_.unlock();
  }

  SharedCutter& shared_;
  std::unique_lock<std::mutex> lock_;
  Sorter sorter_;
  std::deque<Range> ranges_;
};

// Sorts the coming ranges on other threads, for a reducer that must see them all in order.
class SortAhead {
 public:
  struct Batch {
    explicit Batch(const JobKernels& kernels) : sorter(kernels) {}

    Range range;
    Sorter sorter;
    Records sorted;
    bool ready = false;
  };

  SortAhead(RangeCutter& cutter, const JobKernels& kernels, size_t threads) : cutter_(cutter) {
    for (size_t i = 0; i < 2 * threads - 1; ++i) batches_.emplace_back(kernels);
  }

  // The batch lasts until the next call. Null at the end.
  const Batch* Next() {
    std::unique_lock lock(mutex_);
    if (std::exchange(lent_, false)) At(released_++).ready = false;
    changed_.notify_all();
    while (!At(released_).ready) {
      if (cancelled_) throw Cancelled();
      if (exhausted_ && released_ == started_) return nullptr;
      SortOrWait(lock);
    }
    lent_ = true;
    return &At(released_);
  }

  void Help() {
    std::unique_lock lock(mutex_);
    while (!exhausted_ && !cancelled_) SortOrWait(lock);
  }

  void Cancel() {
    const std::scoped_lock lock(mutex_);
    cancelled_ = true;
    changed_.notify_all();
  }

 private:
  Batch& At(uint64_t index) { return batches_[index % batches_.size()]; }

  void SortOrWait(std::unique_lock<std::mutex>& lock) {
    if (exhausted_ || started_ - released_ == batches_.size()) return changed_.wait(lock);
    Batch& batch = At(started_);
    cancelled_ = true;  // A cutter that has thrown cannot be used again.
    exhausted_ = !cutter_.Next(batch.range);
    cancelled_ = false;
    if (!exhausted_) {
      ++started_;
      lock.unlock();
      batch.sorted = batch.range.Sorted(batch.sorter);
      lock.lock();
      batch.ready = true;
    }
    changed_.notify_all();
  }

  std::mutex mutex_;  // Guards all but the contents of a batch that is being sorted or is lent.
  std::condition_variable changed_;
  RangeCutter& cutter_;
  std::deque<Batch> batches_;
  uint64_t started_ = 0;
  uint64_t released_ = 0;
  bool lent_ = false;
  bool exhausted_ = false;
  bool cancelled_ = false;
};

class WholePartitionReducer final : public PartitionReducer {
 public:
  WholePartitionReducer(RunningJob& job, Tally& tally, uint32_t partition, Sink& sink,
                        SortAhead& batches)
      : PartitionReducer(job, tally, partition, sink), batches_(batches) {}

  bool NextInput() override {
    SetInput({});
    const SortAhead::Batch* const batch = batches_.Next();
    if (batch == nullptr) return false;
    SetInput(batch->sorted, batch->range.position, batch->range.continues);
    job().progress.Advance(batch->range.count);
    return true;
  }

 private:
  SortAhead& batches_;
};

}  // namespace

void ReducePartition(RunningJob& job, const Shuffle& shuffle, uint32_t partition, uint64_t position,
                     size_t threads) {
  PartWriter writer(job, partition, threads);
  SharedCutter shared{{shuffle.runs(), partition, job.kernels, shuffle.budget(), position}};
  const auto reduce = [&]<class Reducer>(std::type_identity<Reducer> /*type*/, auto& source) {
    Tally tally;
    PartSink sink(job, writer, tally);
    Reducer(job, tally, partition, sink, source).Reduce();
    job.Report(tally);
  };
  if (job.kernels.stateless_reducer) {
    RunWorkers(
        threads, [&](size_t /*worker*/) { reduce(std::type_identity<RangeReducer>(), shared); },
        [&] { writer.Cancel(); });
  } else {
    SortAhead batches(shared.cutter, job.kernels, threads);
    RunWorkers(
        threads,
        [&](size_t worker) {
          worker == 0 ? reduce(std::type_identity<WholePartitionReducer>(), batches)
                      : batches.Help();
        },
        [&] { batches.Cancel(); });
  }
  writer.Close();
}

}  // namespace tusk::mr
