#include "mr/shuffle/shuffle.h"

#include <algorithm>
#include <set>

#include "base/parallel.h"
#include "mr/shuffle/range_cutter.h"

namespace tusk::mr {
namespace {

// What it costs in memory to read a run.
size_t LargestLoad(const Run& run) {
  if (run.resident()) return 0;
  return std::ranges::max(run.extents, {}, &Extent::size).size + sizeof(Extent);
}

}  // namespace

Shuffle::Shuffle(const JobKernels& kernels, const Settings& settings, uint64_t input_size,
                 size_t readers)
    : kernels_(kernels),
      settings_(settings),
      budget_(settings.memory, settings.threads, input_size, kernels.fold != nullptr, readers) {}

Shuffle::Lane Shuffle::OpenLane(std::optional<Lane> before) {
  const std::scoped_lock lock(mutex_);
  return slots_.emplace(before.value_or(slots_.end()));
}

void Shuffle::CloseLane(Lane lane) {
  const std::scoped_lock lock(mutex_);
  slots_.erase(lane);
}

Shuffle::Space Shuffle::Allocate(size_t size) {
  // Runs start on their own cache lines, and none reads its padding while another writes there.
  size = (size + 2 * detail::kPadding - 1) / detail::kPadding * detail::kPadding;
  const std::scoped_lock lock(mutex_);
  if (!slab_ || slab_used_ + size > slab_->capacity()) {
    // Slabs start small, for small jobs.
    slab_ = slabs_.Take(
        std::max(size, spills_ > 0 ? budget_.slab : std::min(resident_size_, budget_.slab)));
    slab_used_ = 0;
  }
  slab_used_ += size;
  return {.slab = slab_, .data = slab_->data() + slab_used_ - size, .size = size};
}

void Shuffle::Add(Lane lane, const Records& records, std::span<const uint32_t> ends) {
  if (records.count == 0) return;
  Space space = Allocate(BlockSize(records));
  const Records stored = WriteBlock(records, space.data);
  Run run;
  for (uint32_t partition = 0, begin = 0; partition < ends.size(); begin = ends[partition++]) {
    if (begin == ends[partition]) continue;
    const Records slice = stored.Slice(begin, ends[partition]);
    run.extents.push_back(
        {.partition = partition, .block = {space.slab, slice}, .size = slice.Footprint()});
  }
  const size_t resident_size = space.size + sizeof(Slot) + run.extents.capacity() * sizeof(Extent);
  space.slab.reset();  // So that spilling can free it.

  std::unique_lock lock(mutex_);
  slots_.insert(lane, {.run = std::move(run), .resident_size = resident_size});
  resident_size_ += resident_size;
  // A slab is held until the last of its runs has spilled, so slabs can outweigh their runs.
  while (std::max(resident_size_, slabs_.lent()) > budget_.resident_runs) {
    if (SpillSome(lock)) continue;
    if (spills_under_way_ == 0) break;
    spill_ended_.wait(lock);
  }
}

bool Shuffle::SpillSome(std::unique_lock<std::mutex>& lock) {
  // Only neighbours can be merged, or values would lose their input order.
  auto best = slots_.end();
  auto best_end = slots_.end();
  size_t best_size = 0;
  for (auto begin = slots_.begin(); begin != slots_.end() && best_size < budget_.spill_batch;) {
    auto end = begin;
    size_t size = 0;
    for (; end != slots_.end() && end->resident_size > 0 && size < budget_.spill_batch; ++end) {
      size += end->resident_size;
    }
    if (size > best_size) std::tie(best, best_end, best_size) = std::tuple(begin, end, size);
    begin = end == begin ? std::next(end) : end;
  }
  // Waiting for a spill under way is better than making a small run.
  if (best_size == 0 || (spills_under_way_ > 0 && best_size < budget_.spill_batch / 4))
    return false;

  std::vector<Run> runs;
  for (auto slot = best; slot != best_end; ++slot) runs.push_back(*std::move(slot->run));
  const auto merged = slots_.emplace(slots_.erase(best, best_end));
  ++spills_under_way_;
  const auto end_spill = [&] {
    runs.clear();
    lock.lock();
    resident_size_ -= best_size;
    --spills_under_way_;
    spill_ended_.notify_all();
  };
  lock.unlock();
  Run spilled;
  try {
    spilled = MergeToDisk(runs);
  } catch (...) {
    end_spill();
    throw;
  }
  end_spill();
  merged->run = std::move(spilled);
  return true;
}

// One file for each thread, since writers to one file take turns.
ScratchFile& Shuffle::NextScratchFile() {
  const std::scoped_lock lock(mutex_);
  if (files_.size() < settings_.threads) {
    files_.push_back(std::make_unique<ScratchFile>(settings_.scratch));
  }
  return *files_[spills_++ % files_.size()];
}

Run Shuffle::MergeToDisk(std::span<const Run> runs) {
  std::set<uint32_t> partitions;
  for (const Run& run : runs) {
    for (const Extent& extent : run.extents) partitions.insert(extent.partition);
  }
  ScratchFile& file = NextScratchFile();
  Sorter sorter(kernels_);
  RecordBuilder pending(kernels_.map_output);
  detail::Buffer block;
  Run merged;
  for (const uint32_t partition : partitions) {
    const auto write = [&](const Records& records) {
      if (records.count == 0) return;
      const size_t size = BlockSize(records);
      block.Reserve(size);
      WriteBlock(records, block.data());
      merged.extents.push_back({.partition = partition,
                                .block = {.owner = {}, .records = {{}, {}, records.count}},
                                .file = &file,
                                .offset = file.Append({block.data(), size}),
                                .size = size});
      spilled_records_ += records.count;
      pending.Clear();
    };
    RangeCutter cutter(runs, partition, kernels_, budget_);
    for (Range range; cutter.Next(range);) {
      Records sorted = range.Sorted(sorter);
      const auto is_small = [&] {
        return sorted.Footprint() + sorted.count < budget_.merge_batch / 2;
      };
      if (pending.count > 0 || is_small()) {
        pending.Append(sorted);
        sorted = pending.view();
      }
      if (!is_small()) write(sorted);
    }
    write(pending.view());
  }
  return merged;
}

void Shuffle::Finish() {
  for (Slot& slot : slots_) {
    if (slot.run) runs_.push_back(*std::move(slot.run));
  }
  slots_.clear();
  slab_.reset();
  slabs_ = {};
  while (MergeSpilledRuns()) {
  }
}

// One pass, which merges no more than is needed. Returns false if nothing is.
bool Shuffle::MergeSpilledRuns() {
  size_t load = 0;
  for (const Run& run : runs_) load += LargestLoad(run);
  std::vector<std::span<const Run>> groups;
  bool merges = false;
  for (size_t begin = 0, end = 0; begin < runs_.size(); begin = end) {
    size_t group_load = LargestLoad(runs_[begin]);
    size_t spilled = group_load > 0 ? 1 : 0;
    for (end = begin + 1; spilled > 0 && end < runs_.size() && load > budget_.loaded_blocks;
         ++end) {
      const size_t next = LargestLoad(runs_[end]);
      if (spilled >= 2 && group_load + next > budget_.loaded_blocks / settings_.threads) break;
      group_load += next;
      load -= next;
      spilled += next > 0 ? 1 : 0;
    }
    if (spilled < 2) end = begin + 1;
    merges = merges || spilled >= 2;
    groups.emplace_back(runs_.data() + begin, end - begin);
  }
  if (!merges) return false;
  std::vector<Run> merged(groups.size());
  ParallelFor(groups.size(), settings_.threads, [&](size_t i) {
    merged[i] = groups[i].size() == 1 ? groups[i].front() : MergeToDisk(groups[i]);
    if (groups[i].size() == 1) return;
    // The last pass does not do this, since it can force cached bytes out to the disk.
    for (const Run& run : groups[i]) {
      for (const Extent& extent : run.extents) {
        if (extent.file != nullptr) extent.file->Discard(extent.offset, extent.size);
      }
    }
  });
  runs_ = std::move(merged);
  return true;
}

std::vector<uint64_t> Shuffle::CountByPartition() const {
  std::vector<uint64_t> counts(settings_.reducers);
  for (const Run& run : runs_) {
    for (const Extent& extent : run.extents) counts[extent.partition] += extent.block.records.count;
  }
  return counts;
}

}  // namespace tusk::mr
