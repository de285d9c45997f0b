#include "mr/local/map_phase.h"

#include <algorithm>
#include <deque>

#include "mr/collector.h"
#include "mr/local/first_failure.h"
#include "mr/map_task.h"

namespace tusk::mr {
namespace {

// What a thread takes on at once: part of a large split, or several small ones.
struct Piece {
  struct Part {
    Split split;
    size_t order = 0;
  };

  std::vector<Part> parts;
  uint64_t weight = 0;
  bool shared = false;  // One long stream, which idle threads may help with.
};

std::vector<Piece> CutIntoPieces(const RunningJob& job, std::span<const Split> splits,
                                 uint64_t piece_size) {
  constexpr uint64_t kCostOfOpening = 8192;
  // A mapper that keeps state may be slow whatever its input, as a Streaming program can be.
  const bool is_stateless =
      std::ranges::all_of(job.kernels.mappers, &detail::MapperKernel::stateless);
  const size_t most_parts = is_stateless ? SIZE_MAX : splits.size() / 1024 + 1;
  std::vector<Piece> pieces;
  const auto add = [&](const Split& split, size_t order, bool shared) {
    if (pieces.empty() || pieces.back().shared || shared ||
        pieces.back().parts.size() == most_parts ||
        pieces.back().weight + split.weight > piece_size) {
      pieces.push_back({.parts = {}, .shared = shared});
    }
    pieces.back().parts.push_back({split, order});
    pieces.back().weight += split.weight + kCostOfOpening;
  };
  for (const Split& split : splits) {
    const auto order = static_cast<size_t>(&split - job.plan.splits.data());
    if (!job.kernels.mappers[split.mapper].stateless || split.weight <= piece_size) {
      add(split, order, /*shared=*/false);
    } else if (!split.divisible) {
      add(split, order, /*shared=*/job.settings.threads > 1);
    } else {
      const uint64_t count = (split.weight + piece_size - 1) / piece_size;
      const uint64_t length = (split.end - split.begin + count - 1) / count;
      for (Split part = split; part.begin < split.end; part.begin = part.end) {
        part.end = std::min(part.begin + length, split.end);
        part.weight = part.end - part.begin;
        add(part, order, /*shared=*/false);
      }
    }
  }
  return pieces;
}

class MapPhase {
 public:
  MapPhase(RunningJob& job, std::span<const Split> splits, Shuffle& shuffle)
      : job_(job),
        shuffle_(shuffle),
        pieces_(CutIntoPieces(job, splits, shuffle.budget().sort_batch)) {}

  void Run() {
    const bool has_stream = std::ranges::any_of(pieces_, &Piece::shared);
    const size_t threads = job_.settings.threads;
    RunWorkers(has_stream ? threads : std::min(threads, pieces_.size()),
               [this](size_t /*worker*/) { Work(); });
    failure_.Rethrow();
  }

 private:
  struct Stream {
    Stream(RunningJob& job, const Piece::Part& part, size_t block_size, Shuffle::Lane lane)
        : feed(job, part.split, part.order, /*shared=*/true, block_size), lane(lane) {}

    SplitFeed feed;
    Shuffle::Lane lane;  // Its blocks go before this.
    size_t workers = 0;  // The last to leave closes the lane, which would hinder spilling.
  };

  struct Claim {
    const Piece* piece = nullptr;
    Stream* stream = nullptr;
  };

  // Also begins the collector's stretch, so that stretches are in input order.
  std::optional<Claim> ClaimWork(Collector& collector) {
    const std::scoped_lock lock(mutex_);
    Claim claim;
    if (next_piece_ == pieces_.size()) {
      const auto open = std::ranges::find_if(streams_, [](Stream& s) { return !s.feed.stopped(); });
      if (open == streams_.end()) return std::nullopt;
      claim.stream = &*open;
    } else if (const Piece& piece = pieces_[next_piece_++]; piece.shared) {
      // If order matters, each block becomes a run, and small runs make for slow merging.
      const size_t block_size = Collector::KeepsOrder(job_.kernels) ? shuffle_.budget().sort_batch
                                                                    : MapBlockSize(job_.settings);
      claim.stream = &streams_.emplace_back(job_, piece.parts[0], block_size, shuffle_.OpenLane());
    } else {
      claim.piece = &piece;
    }
    if (claim.stream != nullptr) ++claim.stream->workers;
    collector.Follow(claim.stream == nullptr ? std::nullopt : std::optional(claim.stream->lane));
    collector.Begin();
    return claim;
  }

  void Work() {
    Tally tally;
    MapWorker worker(job_, tally);
    Collector collector(job_, shuffle_, tally);
    FirstFailure::Place place{};
    const auto map = [&](SplitFeed& feed) {
      place = {feed.order, feed.split.begin, 0};
      worker.Map(feed, collector, [&] { return !failure_.Precedes(place); });
    };
    try {
      while (const std::optional<Claim> claim = ClaimWork(collector)) {
        if (claim->stream != nullptr) {
          map(claim->stream->feed);
          const std::scoped_lock lock(mutex_);
          if (--claim->stream->workers == 0) shuffle_.CloseLane(claim->stream->lane);
        } else {
          for (const auto& [split, order] : claim->piece->parts) {
            SplitFeed feed(job_, split, order, /*shared=*/false, MapBlockSize(job_.settings));
            map(feed);
          }
        }
        worker.End(collector);
      }
      if (!failure_.Precedes({UINT64_MAX})) collector.Finish(worker.output);
    } catch (...) {
      place.back() = worker.record();
      failure_.Note(place);
      job_.failed = true;
    }
    job_.Report(tally);
  }

  RunningJob& job_;
  Shuffle& shuffle_;
  const std::vector<Piece> pieces_;
  FirstFailure failure_;

  std::mutex mutex_;  // Guards those below.
  size_t next_piece_ = 0;
  std::deque<Stream> streams_;
};

}  // namespace

void MapToShuffle(RunningJob& job, std::span<const Split> splits, Shuffle& shuffle) {
  MapPhase(job, splits, shuffle).Run();
  shuffle.Finish();
}

size_t MapBlockSize(const Settings& settings) {
  return std::clamp<uint64_t>(settings.memory / 64 / settings.threads, 64, SplitFeed::kBlockSize);
}

}  // namespace tusk::mr
