#include "mr/local/local_runner.h"

#include <algorithm>
#include <numeric>

#include "base/parallel.h"
#include "mr/local/first_failure.h"
#include "mr/local/map_phase.h"
#include "mr/local/reduce_phase.h"
#include "mr/map_task.h"
#include "mr/part_writer.h"

namespace tusk::mr {
namespace {

// Writes parts of the given sizes in order: small ones side by side, and each large one with every
// thread. `write` is told how many threads it may use.
void WriteParts(const RunningJob& job, const std::vector<uint64_t>& sizes, uint64_t worth_sharing,
                const std::function<void(size_t part, size_t threads)>& write) {
  const size_t threads = job.settings.threads;
  const uint64_t fair_share = std::reduce(sizes.begin(), sizes.end()) / threads;
  const auto is_large = [&](uint64_t size) {
    return size > worth_sharing && (size > fair_share / 4 || job.output->sequential());
  };
  for (auto begin = sizes.begin(); begin != sizes.end();) {
    const auto first = static_cast<size_t>(begin - sizes.begin());
    const auto end = std::find_if(begin, sizes.end(), is_large);
    if (begin == end) {
      write(first, threads);
      ++begin;
      continue;
    }
    ParallelFor(static_cast<size_t>(end - begin), job.output->sequential() ? 1 : threads,
                [&](size_t i) { write(first + i, 1); });
    begin = end;
  }
}

class Local final : public JobRunner {
 public:
  bool in_process() const override { return true; }

  void Run(RunningJob& job) const override {
    std::vector<uint64_t> weights;
    for (const Split& split : job.plan.splits) weights.push_back(split.weight);
    const uint64_t input_size = std::reduce(weights.begin(), weights.end());
    const bool has_pipe = std::ranges::any_of(job.plan.splits, &Split::read_once);
    job.progress.StartPhase("map", has_pipe ? 0 : input_size);
    job.kernels.reduce == nullptr ? RunMapOnly(job, weights) : RunWithShuffle(job, input_size);
  }

 private:
  static void RunMapOnly(RunningJob& job, const std::vector<uint64_t>& weights) {
    const bool can_share =
        std::ranges::all_of(job.kernels.mappers, &detail::MapperKernel::stateless);
    WriteParts(job, weights, can_share ? MapBlockSize(job.settings) : UINT64_MAX,
               [&](size_t split, size_t threads) { MapToPart(job, split, threads); });
  }

  static void RunWithShuffle(RunningJob& job, uint64_t input_size) {
    // A reducer that keeps state uses one core, so its partitions go side by side.
    const bool side_by_side = !job.kernels.stateless_reducer && !job.output->sequential();
    const size_t at_once =
        side_by_side ? std::min<size_t>(job.settings.reducers, job.settings.threads) : 1;
    Shuffle shuffle(job.kernels, job.settings, input_size, at_once);
    MapToShuffle(job, job.plan.splits, shuffle);

    const std::vector<uint64_t> counts = shuffle.CountByPartition();
    std::vector<uint64_t> positions(counts.size() + 1);
    std::inclusive_scan(counts.begin(), counts.end(), positions.begin() + 1);
    job.progress.StartPhase("reduce", positions.back());
    // Spilled runs are loaded once for each partition under way, which the budget must allow for.
    const bool spilled = shuffle.spilled_records() > 0;
    const uint64_t worth_sharing = shuffle.budget().merge_batch / 64;
    const auto reduce = [&](size_t partition, size_t threads) {
      ReducePartition(job, shuffle, static_cast<uint32_t>(partition), positions[partition],
                      threads);
    };
    if (spilled || side_by_side) {
      const auto helpers = [&](size_t partition) {
        return counts[partition] > worth_sharing ? job.settings.threads / at_once : 1;
      };
      ParallelFor(counts.size(), at_once,
                  [&](size_t partition) { reduce(partition, helpers(partition)); });
    } else {
      WriteParts(job, counts, worth_sharing, reduce);
    }
    job.tally().Count(counter::kReduceInput, positions.back());
    job.tally().Count(counter::kSpilled, shuffle.spilled_records());
  }
};

}  // namespace

const JobRunner& LocalRunner() {
  static const Local runner;
  return runner;
}

void MapToPart(RunningJob& job, size_t split, size_t threads) {
  PartWriter writer(job, job.plan.splits[split].task, threads);
  SplitFeed feed(job, job.plan.splits[split], split, threads > 1, MapBlockSize(job.settings));
  FirstFailure failure;
  RunWorkers(
      threads,
      [&](size_t /*worker*/) {
        Tally tally;
        MapWorker worker(job, tally);
        PartSink sink(job, writer, tally);
        try {
          sink.Begin();
          worker.Map(feed, sink, [] { return true; });
          worker.End(sink);
        } catch (...) {
          failure.Note({split, 0, worker.record()});
          job.failed = true;
          feed.Stop();
          writer.Cancel();
        }
        job.Report(tally);
      },
      [&] { writer.Cancel(); });
  failure.Rethrow();
  writer.Close();
}

}  // namespace tusk::mr
