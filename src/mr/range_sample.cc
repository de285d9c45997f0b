#include "mr/range_sample.h"

#include <algorithm>

#include "base/parallel.h"
#include "mr/map_task.h"

namespace tusk::mr {
namespace {

constexpr uint64_t kProbes = 256;
constexpr size_t kProbeSize = size_t{32} << 10;
constexpr size_t kLongestBoundary = 256;

// Keeps the groups of an evenly spaced few of the records that it is offered.
class Sample final : public Sink {
 public:
  Sample(const detail::JobKernels& kernels, size_t most) : kernels_(kernels), most_(most) {}

  void Begin() override {}
  void End(detail::RecordBuilder& records) override { Drain(records); }
  void Drain(detail::RecordBuilder& records) override {
    for (size_t i = 0; i < records.count; ++i) {
      if (seen_++ % stride_ != 0) continue;
      // No group has keys on both sides of a prefix of its name.
      const Text key = records.view().keys[i];
      const size_t size = kernels_.group_size == nullptr ? key.size() : kernels_.group_size(key);
      keys.emplace_back(key.substr(0, std::min(size, kLongestBoundary)));
      if (keys.size() < 2 * most_) continue;
      for (size_t kept = 1; kept < most_; ++kept) keys[kept] = std::move(keys[2 * kept]);
      keys.resize(most_);
      stride_ *= 2;
    }
    records.Clear();
  }

  std::vector<std::string> keys;

 private:
  const detail::JobKernels& kernels_;
  size_t most_;
  uint64_t seen_ = 0;
  uint64_t stride_ = 1;
};

struct Probe {
  Split split;
  size_t order = 0;
  uint64_t weight = 1;  // How many of the evenly spaced points it stands for.
};

std::vector<Probe> PlaceProbes(const std::vector<Split>& splits) {
  uint64_t total = 0;
  for (const Split& split : splits) total += split.weight;
  const uint64_t spacing = total / kProbes + 1;
  std::vector<Probe> probes;
  uint64_t next = 0;  // From the start of the split in hand.
  for (const Split& split : splits) {
    for (bool probed = false; next < split.weight; next += spacing, probed = true) {
      if (!split.divisible && probed) {
        // It can be read only from its start, so read further.
        ++probes.back().weight;
        continue;
      }
      Split& part = probes
                        .emplace_back(Probe{.split = split,
                                            .order = static_cast<size_t>(&split - splits.data())})
                        .split;
      if (!split.divisible) continue;
      part.begin += next;
      part.end = std::min(split.end, part.begin + spacing);
    }
    next -= split.weight;
  }
  return probes;
}

}  // namespace

std::vector<std::string> SampleBoundaries(RunningJob& job) {
  const uint32_t reducers = job.settings.reducers;
  const std::vector<Probe> probes = PlaceProbes(job.plan.splits);
  const size_t keys_per_point = std::clamp<size_t>(reducers / 4, 64, 1024);
  std::vector<std::vector<std::string>> samples(probes.size());
  ParallelFor(probes.size(), job.settings.threads, [&](size_t i) {
    Tally unreported;
    MapWorker worker(job, unreported);
    worker.IgnoreBadRecords();
    SplitFeed feed(job, probes[i].split, probes[i].order, /*shared=*/false, kProbeSize);
    Sample sample(job.kernels, keys_per_point * probes[i].weight);
    uint64_t blocks = 0;
    worker.Map(feed, sample, [&] {
      if (blocks++ == probes[i].weight) feed.Stop();
      return true;
    });
    worker.End(sample);
    samples[i] = std::move(sample.keys);
  });

  std::vector<std::string> keys;
  for (std::vector<std::string>& sample : samples)
    std::ranges::move(sample, std::back_inserter(keys));
  std::ranges::sort(keys);
  std::vector<std::string> boundaries;
  for (size_t partition = 1; partition < reducers && !keys.empty(); ++partition) {
    boundaries.push_back(keys[partition * keys.size() / reducers]);
  }
  return boundaries;
}

}  // namespace tusk::mr
