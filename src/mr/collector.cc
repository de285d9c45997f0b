#include "mr/collector.h"

#include <algorithm>
#include <numeric>
#include <ranges>

#include "base/strings.h"
#include "tusk/error.h"

namespace tusk::mr {

Collector::Collector(RunningJob& job, Shuffle& shuffle, Tally& tally)
    : job_(job),
      kernels_(job.kernels),
      shuffle_(shuffle),
      sorter_(kernels_),
      partitioned_(kernels_.map_output) {
  if (kernels_.combine != nullptr) combiner_.emplace(job, tally);
  if (kernels_.fold != nullptr) table_ = std::make_unique<FoldTable>(kernels_);
  table_pays_ = table_ != nullptr;
  if (!KeepsOrder(kernels_)) lane_ = shuffle_.OpenLane();
}

void Collector::Begin() {
  if (KeepsOrder(kernels_)) lane_ = shuffle_.OpenLane(followed_);
}

void Collector::Drain(RecordBuilder& records) {
  if (table_pays_) return Fold(records);
  if (records.view().Footprint() + records.count < shuffle_.budget().sort_batch) return;
  const size_t count = records.count;
  const size_t left = StoreRun(records);
  table_pays_ = table_ != nullptr && left <= count / 2;
}

void Collector::End(RecordBuilder& records) {
  if (!KeepsOrder(kernels_)) return Drain(records);
  StoreRun(records);
  shuffle_.CloseLane(lane_.value());
}

void Collector::Finish(RecordBuilder& records) {
  if (KeepsOrder(kernels_)) return;
  if (table_ != nullptr) EmptyTable(records);
  StoreRun(records);
  shuffle_.CloseLane(lane_.value());
}

void Collector::Fold(RecordBuilder& records) {
  const Records batch = records.view();
  const bool is_full = table_->MemoryToAdd(batch) > shuffle_.budget().table;
  // Once it has outgrown the cache, a table that finds few repeats is slower than sorting.
  constexpr size_t kCachedKeys = 100'000;
  const bool is_on_trial =
      is_full || (table_->size() > kCachedKeys && table_->WouldGrow(batch.count));
  if (is_on_trial && table_->size() >= table_input_ - table_input_ / 16) table_pays_ = false;
  if (is_full || !table_pays_) {
    const size_t slots = table_->SlotsWithin(shuffle_.budget().table);
    EmptyTable(records);
    StoreRun(records);
    // It would grow again, and could not get as large while it held its old slots too.
    if (table_pays_) table_->Grow(slots);
    return;
  }
  table_->Add(batch);
  table_input_ += batch.count;
  records.Clear();
}

void Collector::EmptyTable(RecordBuilder& spare) {
  table_->Drain(spare, shuffle_.budget().sort_batch, [&] { StoreRun(spare); });
  table_input_ = 0;
}

size_t Collector::StoreRun(RecordBuilder& records) {
  if (records.count == 0) return 0;
  Records sorted = sorter_.Sort(records.view());
  // A combiner may change keys. If it has not, sorting again is only a check.
  if (combiner_) sorted = sorter_.Sort(combiner_->Combine(sorted));
  if (job_.settings.reducers == 1) {
    ends_.assign(1, static_cast<uint32_t>(sorted.count));
  } else if (kernels_.partition == nullptr) {
    PartitionByRange(sorted);
  } else {
    sorted = PartitionByFunction(sorted);
  }
  shuffle_.Add(lane_.value(), sorted, ends_);
  records.Clear();
  return sorted.count;
}

void Collector::PartitionByRange(const Records& sorted) {
  const auto count = static_cast<uint32_t>(sorted.count);
  ends_.clear();
  for (const std::string& boundary : job_.plan.boundaries) {
    const auto indices = std::views::iota(ends_.empty() ? 0 : ends_.back(), count + 1);
    ends_.push_back(*std::ranges::partition_point(
        indices, [&](uint32_t i) { return i < count && sorted.keys[i] < boundary; }));
  }
  ends_.push_back(count);
}

Records Collector::PartitionByFunction(const Records& sorted) {
  const uint32_t reducers = job_.settings.reducers;
  partitions_.resize(sorted.count);
  kernels_.partition(job_.plan.config, sorted, reducers, partitions_.data());
  ends_.assign(reducers, 0);
  for (const uint32_t partition : partitions_) {
    if (partition >= reducers) {
      throw Error(ErrorCode::kJobFailed,
                  Concat("the partitioner chose partition ", static_cast<int32_t>(partition),
                         ", but with ", reducers, " reducers it must be from 0 to ", reducers - 1));
    }
    ++ends_[partition];
  }
  std::exclusive_scan(ends_.begin(), ends_.end(), ends_.begin(), uint32_t{0});
  order_.resize(sorted.count);
  for (uint32_t i = 0; i < sorted.count; ++i) order_[ends_[partitions_[i]]++] = i;
  partitioned_.Clear();
  partitioned_.Gather(sorted, order_.data(), sorted.count);
  return partitioned_.view();
}

}  // namespace tusk::mr
