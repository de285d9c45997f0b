#pragma once

#include <functional>
#include <memory>
#include <mutex>

#include "mr/running_job.h"
#include "mr/sink.h"

namespace tusk::mr {

// Hands out a split's records a block at a time, to one thread or to several.
class SplitFeed {
 public:
  // `order` is the split's place in the plan. With `shared`, each block is a stretch of its
  // own.
  SplitFeed(RunningJob& job, const Split& split, size_t order, bool shared, size_t block_size);

  // Reads a block, or returns false at the end or after a failure. `first_record` becomes its place
  // in the split. If the feed is shared, it begins a stretch of `sink` either way.
  bool Read(InputBlock& block, uint64_t& first_record, Sink& sink);
  // Ends the feed early.
  void Stop() { stopped_ = true; }
  bool stopped() const { return stopped_; }

  static constexpr size_t kBlockSize = size_t{256} << 10;  // Stays in the second-level cache.

  const Split& split;
  const size_t order;
  const bool shared;

 private:
  RunningJob& job_;
  const size_t block_size_;
  std::atomic<bool> stopped_ = false;

  std::mutex mutex_;  // Guards those below.
  std::unique_ptr<RecordReader> reader_;
  uint64_t records_ = 0;
  uint64_t progress_ = 0;
};

// One thread's means of running mappers. It is reused from split to split.
class MapWorker final : public EngineTask<detail::MapTask> {
 public:
  MapWorker(RunningJob& job, Tally& tally);

  // Runs a fresh mapper on what it can get of the feed. The sink must have a stretch open, and has
  // one afterwards. `keep_going` is asked before each block.
  void Map(SplitFeed& feed, Sink& sink, const std::function<bool()>& keep_going);
  void End(Sink& sink);

  // The place in its split of the record in hand.
  uint64_t record() const { return first_record_ + current; }

  // For sampling, where the real run is left to report them.
  void IgnoreBadRecords() { ignores_bad_records_ = true; }

  bool NextInput() override;
  uint64_t index() const override { return feed_->split.task; }
  SplitInfo split() const override {
    return {feed_->split.source, feed_->split.task_start, feed_->split.task_length};
  }
  Origin origin() const override;
  using EngineTask::BadRecord;
  void BadRecord(Text cause) override;
  void Drain() override;

 private:
  // Counts the records written since the last call, then lets `drain` take some.
  void Offer(void (Sink::*drain)(detail::RecordBuilder&), Sink& sink);
  std::string Where() const;

  SplitFeed* feed_ = nullptr;
  Sink* sink_ = nullptr;
  const std::function<bool()>* keep_going_ = nullptr;
  InputBlock block_;
  uint64_t first_record_ = 0;
  size_t counted_ = 0;  // Of the records in `output`.
  bool ignores_bad_records_ = false;
  Counter input_records_;
  Counter output_records_;
};

}  // namespace tusk::mr
