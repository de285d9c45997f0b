#pragma once

#include <condition_variable>
#include <list>
#include <memory>
#include <mutex>
#include <optional>
#include <span>
#include <vector>

#include "mr/settings.h"
#include "mr/shuffle/budget.h"
#include "mr/shuffle/run.h"
#include "mr/shuffle/sorter.h"

namespace tusk::mr {

// Holds the map output as sorted runs, in input order, and within the budget: past it, neighbouring
// runs are merged into one on disk. Thread-safe until Finish.
class Shuffle {
  struct Slot {
    std::optional<Run> run;  // Absent for a lane, and for a merge under way.
    size_t resident_size = 0;
  };

 public:
  // A place in the input order that runs can still be added to.
  using Lane = std::list<Slot>::iterator;

  // `readers` is how many partitions may be read at once, if runs spill.
  Shuffle(const JobKernels& kernels, const Settings& settings, uint64_t input_size,
          size_t readers = 1);

  // Opens a lane just before another, or else after all the others.
  Lane OpenLane(std::optional<Lane> before = std::nullopt);
  void CloseLane(Lane lane);

  // Copies `records`, which are sorted by partition and then key. Partition p ends at ends[p].
  void Add(Lane lane, const Records& records, std::span<const uint32_t> ends);

  // Once every lane is closed, merges spilled runs until one block of each fits in memory.
  void Finish();

  // For use after Finish.
  std::span<const Run> runs() const { return runs_; }
  std::vector<uint64_t> CountByPartition() const;
  uint64_t spilled_records() const { return spilled_records_; }

  const Budget& budget() const { return budget_; }

 private:
  struct Space {
    std::shared_ptr<detail::Buffer> slab;
    char* data;
    size_t size;
  };

  Space Allocate(size_t size);
  // Returns false if nothing can be spilled just now.
  bool SpillSome(std::unique_lock<std::mutex>& lock);
  Run MergeToDisk(std::span<const Run> runs);
  ScratchFile& NextScratchFile();
  bool MergeSpilledRuns();

  const JobKernels& kernels_;
  const Settings& settings_;
  const Budget budget_;
  std::vector<Run> runs_;
  std::atomic<uint64_t> spilled_records_ = 0;

  std::mutex mutex_;  // Guards those below.
  std::condition_variable spill_ended_;
  std::list<Slot> slots_;
  size_t resident_size_ = 0;
  size_t spills_under_way_ = 0;
  BufferPool slabs_;
  std::shared_ptr<detail::Buffer> slab_;
  size_t slab_used_ = 0;
  std::vector<std::unique_ptr<ScratchFile>> files_;
  size_t spills_ = 0;
};

}  // namespace tusk::mr
