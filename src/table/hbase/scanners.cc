// A scan is cut at its regions' bounds, and the next few are read while the caller takes the first.

#include <deque>
#include <future>

#include "base/interrupt.h"
#include "table/filter_arguments.h"
#include "table/hbase/range_scanner.h"

namespace tusk::table::hbase {
namespace {

class ParallelScanner final : public Scanner {
 public:
  ParallelScanner(Cluster& cluster, std::string table, const Scan& scan, std::string filter)
      : cluster_(cluster),
        table_(std::move(table)),
        scan_(scan),
        filter_(std::move(filter)),
        rest_(RowRange::Of(scan)) {
    // The server is asked even for no rows, so that it finds a mistake.
    if (rest_->empty()) {
      scan_.limit = 0;
      rest_.emplace();
    }
    AddLane();
    if (RowBatch first = lanes_.front().scanner->Fetch(); !first.rows.empty())
      ready_.push_back(std::move(first));
  }

  ParallelScanner(const ParallelScanner&) = delete;
  ParallelScanner& operator=(const ParallelScanner&) = delete;
  ~ParallelScanner() override { is_closing_ = true; }

  bool Next(RowBatch& batch) override {
    constexpr size_t kLanes = 4;
    while (ready_.empty()) {
      CheckInterrupt();
      while (!lanes_.empty() && !lanes_.front().coming.valid() && lanes_.front().scanner->done())
        lanes_.pop_front();
      while (rest_ && lanes_.size() < kLanes) AddLane();
      if (lanes_.empty()) return (batch = {}, false);
      for (Lane& lane : lanes_) ReadAhead(lane);
      ready_ = lanes_.front().coming.get();
      ReadAhead(lanes_.front());
    }
    batch = std::move(ready_.front());
    ready_.pop_front();
    return true;
  }

 private:
  struct Lane {
    std::unique_ptr<RangeScanner> scanner;
    std::future<std::deque<RowBatch>> coming{};  // While it is valid, it has the scanner.
  };

  // A limit is for the whole scan, so that has one lane.
  void AddLane() {
    RowRange range = *std::exchange(rest_, std::nullopt);
    if (scan_.limit == UINT64_MAX) {
      Region region;
      cluster_.Persist(table_, /*is_repeatable=*/true, [&] {
        region = scan_.reversed ? cluster_.LocateBefore(table_, range.end)
                                : cluster_.Locate(table_, range.begin);
      });
      const std::string& bound = scan_.reversed ? region.rows.begin : region.rows.end;
      const RowRange after =
          scan_.reversed ? RowRange{range.begin, bound} : RowRange{bound, range.end};
      if (!bound.empty() && !after.empty()) rest_ = after;
      range.Narrow(region.rows);
    }
    lanes_.push_back({std::make_unique<RangeScanner>(cluster_, table_, scan_, filter_, range)});
  }

  void ReadAhead(Lane& lane) {
    constexpr size_t kBatchesAhead = 8;
    if (lane.coming.valid() || lane.scanner->done()) return;
    const size_t most = &lane == &lanes_.front() ? 1 : kBatchesAhead;
    lane.coming = std::async(std::launch::async, [this, most, &scanner = *lane.scanner] {
      std::deque<RowBatch> batches;
      while (batches.size() < most && !scanner.done() && !is_closing_) {
        CheckInterrupt();
        if (RowBatch batch = scanner.Fetch(); !batch.rows.empty())
          batches.push_back(std::move(batch));
      }
      return batches;
    });
  }

  Cluster& cluster_;
  const std::string table_;
  Scan scan_;
  const std::string filter_;
  std::optional<RowRange> rest_;  // What no lane has yet.
  std::deque<RowBatch> ready_;
  std::atomic<bool> is_closing_ = false;
  std::deque<Lane> lanes_;
};

// For a filter that must run here.
class FilteringScanner final : public Scanner {
 public:
  FilteringScanner(Cluster& cluster, const std::string& table, Scan scan)
      : state_(std::make_shared<State>(std::move(scan), cluster.Describe(table))),
        rows_left_(state_->scan.limit),
        source_(cluster, table, Unfiltered(state_->scan), "") {}

  bool Next(RowBatch& batch) override {
    const auto goes_on = [this] { return rows_left_ > 0 && !state_->selection.exhausted(); };
    batch = {};
    for (RowBatch all; batch.rows.empty() && goes_on() && source_.Next(all);) {
      batch.cells.reserve(all.cells.size());  // So that none moves.
      batch.owner =
          std::make_shared<std::pair<std::shared_ptr<const void>, std::shared_ptr<State>>>(
              all.owner, state_);
      for (const Row& row : all.rows) {
        if (!goes_on()) break;
        const size_t first = batch.cells.size();
        batch.cells.append_range(row.cells);
        state_->selection.Apply(row.key, batch.cells, first);
        if (batch.cells.size() == first) continue;
        batch.rows.push_back({row.key, std::span(batch.cells).subspan(first)});
        --rows_left_;
      }
    }
    return !batch.rows.empty();
  }

 private:
  // A filter's cells may be views of it.
  struct State {
    State(Scan scan, TableSchema schema)
        : scan(std::move(scan)), rules(std::move(schema)), selection(this->scan, rules) {}

    Scan scan;
    TableRules rules;
    Selection selection;
  };

  static Scan Unfiltered(Scan scan) {
    scan.versions = UINT32_MAX;
    scan.limit = UINT64_MAX;
    return scan;
  }

  std::shared_ptr<State> state_;
  uint64_t rows_left_;
  ParallelScanner source_;
};

// Takes out each PageFilter that all rows must pass, since it is only a limit.
void TakeLimit(std::optional<FilterSyntax>& filter, uint64_t& limit) {
  const auto take = [&limit](const FilterSyntax& syntax) {
    if (syntax.name != "PageFilter") return false;
    limit = std::min<uint64_t>(limit, FilterArguments(syntax, {}).Number(0));
    return true;
  };
  if (!filter) return;
  const bool is_list = filter->name == "AND";
  if (is_list) std::erase_if(filter->operands, take);
  if (is_list ? filter->operands.empty() : take(*filter)) filter.reset();
}

}  // namespace

std::unique_ptr<Scanner> OpenScanner(Cluster& cluster, const std::string& table, const Scan& scan) {
  std::optional<FilterSyntax> filter = CheckScan(scan);
  Scan limited = scan;
  TakeLimit(filter, limited.limit);
  if (filter && !RunsOnServer(*filter, scan.reversed))
    return std::make_unique<FilteringScanner>(cluster, table, scan);
  return std::make_unique<ParallelScanner>(cluster, table, limited,
                                           filter ? EncodeFilter(*filter).bytes() : "");
}

}  // namespace tusk::table::hbase
