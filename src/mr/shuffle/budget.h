#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>

namespace tusk::mr {

// How --memory is shared out. None of these sizes can change a job's output.
struct Budget {
  Budget(uint64_t memory, size_t threads, uint64_t input_size, bool folds, size_t readers)
      : sort_batch(std::min(BestBatch(input_size), memory / 32 / threads)),
        merge_batch(std::min(kMiB / 2, memory / 64 / threads)),
        largest_merge_batch(std::min(16 * kMiB, memory / 64 / threads)),
        table(folds ? memory / 4 / threads : 0),
        resident_runs(memory / 4 * 3 - table * threads),
        spill_batch(std::min<uint64_t>(resident_runs / threads, kLargestSpill)),
        loaded_blocks(memory / 5 / readers),
        slab(std::min(8 * sort_batch, memory / 32)) {}

  static constexpr uint64_t kMiB = uint64_t{1} << 20;
  static constexpr size_t kWorthwhileSlice = 2048;  // Of one run, in a merge.
  // Or a job that just outgrows a large budget would send nearly everything to disk.
  static constexpr uint64_t kLargestSpill = 256 * kMiB;

  // Sorting slows as a batch outgrows the cache, and so does merging, which takes a slice of every
  // run. This makes the two the same size.
  static uint64_t BestBatch(uint64_t input_size) {
    const double even = std::sqrt(static_cast<double>(input_size) * kWorthwhileSlice);
    return std::clamp(static_cast<uint64_t>(even), 2 * kMiB, 32 * kMiB);
  }

  // For each thread. Sorting a batch takes about four times its size.
  size_t sort_batch;
  size_t merge_batch;          // Fits the second-level cache, with its sorted copy.
  size_t largest_merge_batch;  // For when there are thousands of runs.
  size_t table;

  // For the whole job.
  size_t resident_runs;
  size_t spill_batch;    // How much of the resident runs one thread merges to disk at once.
  size_t loaded_blocks;  // One block of each spilled run, while they are merged.
  size_t slab;           // Resident runs are carved from allocations of this size.
};

}  // namespace tusk::mr
