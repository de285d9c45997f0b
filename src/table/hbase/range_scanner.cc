#include "table/hbase/range_scanner.h"

// NOLINTBEGIN(misc-no-recursion): finding a region scans hbase:meta, and finding that does not.
namespace tusk::table::hbase {
namespace {

Text FirstRowOf(Text key_values) {
  WireReader in(key_values);
  Cell unused;
  return TakeKeyValue(in, unused);
}

}  // namespace

RangeScanner::RangeScanner(Cluster& cluster, std::string table, Scan scan, std::string filter,
                           RowRange range)
    : cluster_(cluster),
      table_(std::move(table)),
      scan_(std::move(scan)),
      filter_(std::move(filter)),
      rest_(std::move(range)) {}

RangeScanner::~RangeScanner() {
  if (!scanner_id_) return;
  try {
    cluster_.rpc().Call(Service::kClient, region_.address, "Scan",
                        ProtoWriter().Number(3, *scanner_id_).Number(4, 0).Flag(5, true));
  } catch (const Error&) {  // NOLINT(bugprone-empty-catch): its lease will run out.
  }
}

bool RangeScanner::Next(RowBatch& batch) {
  for (batch = {}; batch.rows.empty() && !done_;) batch = Fetch();
  return !batch.rows.empty();
}

RowBatch RangeScanner::Fetch() {
  constexpr uint64_t kMostRows = 100'000;
  Reply reply;
  cluster_.Persist(table_, /*is_repeatable=*/true, [&] { reply = Ask(); });
  const ProtoReader& answer = reply.message;
  const bool has_ended = scan_.limit == 0 || (answer.Has(3) && answer.Number(3) == 0);
  const bool stays = !has_ended && answer.Number(8) != 0;
  if (stays) scanner_id_ = answer.Number(2);
  rows_wanted_ = std::min(8 * rows_wanted_, kMostRows);

  RowBatch batch = TakeWholeRows(reply, stays);
  batch.rows.resize(std::min<uint64_t>(batch.rows.size(), scan_.limit));
  if (!batch.rows.empty()) {
    const Row& last = batch.rows.back();
    batch.cells.resize(last.cells.data() + last.cells.size() - batch.cells.data());
    (scan_.reversed ? rest_.end : rest_.begin) =
        std::string(last.key).append(scan_.reversed ? 0 : 1, '\0');
    scan_.limit -= batch.rows.size();
  }
  if (!stays) LeaveRegion();
  done_ = done_ || has_ended || scan_.limit == 0;
  return batch;
}

Reply RangeScanner::Ask() {
  ProtoWriter request;
  // It is taken, so that a failure leaves none, and the next attempt opens another.
  if (const std::optional<uint64_t> id = std::exchange(scanner_id_, std::nullopt)) {
    request.Number(3, *id);
  } else {
    partial_.clear();
    sequence_ = 0;
    region_ = scan_.reversed ? cluster_.LocateBefore(table_, rest_.end)
                             : cluster_.Locate(table_, rest_.begin);
    request.Message(1, EncodeRegionName(region_.name));
    request.Message(2, EncodeScan(scan_, rest_, filter_));
  }
  request.Number(4, std::min(rows_wanted_, scan_.limit)).Flag(5, scan_.limit == 0);
  // It can take parts of rows, and heartbeats.
  request.Number(6, sequence_++).Flag(7, true).Flag(8, true);
  if (scan_.limit < INT32_MAX) request.Number(11, scan_.limit);
  return cluster_.rpc().Call(Service::kClient, region_.address, "Scan", request);
}

RowBatch RangeScanner::TakeWholeRows(const Reply& reply, bool may_go_on) {
  const std::vector<uint64_t> are_partial = reply.message.AllNumbers(7);
  if (may_go_on && are_partial.empty()) return {};
  const bool ends_in_part = may_go_on && are_partial.back() != 0;
  if (ends_in_part && are_partial.size() == 1 &&
      (partial_.empty() || FirstRowOf(partial_) == FirstRowOf(reply.cells))) {
    partial_ += reply.cells;
    return {};
  }
  Text bytes = reply.cells;
  std::shared_ptr<const void> owner = reply.owner;
  if (!partial_.empty()) {
    const auto joined = std::make_shared<std::string>(std::exchange(partial_, {}).append(bytes));
    bytes = *joined;
    owner = joined;
  }
  RowBatch batch = DecodeRows(bytes, owner);
  if (ends_in_part && !batch.rows.empty()) {
    const Row last = batch.rows.back();
    for (const Cell& cell : last.cells) AppendKeyValue(last.key, cell, partial_);
    batch.rows.pop_back();
  }
  return batch;
}

void RangeScanner::LeaveRegion() {
  const std::string& bound = scan_.reversed ? region_.rows.begin : region_.rows.end;
  (scan_.reversed ? rest_.end : rest_.begin) = bound;
  done_ = bound.empty() || rest_.empty();
}

}  // namespace tusk::table::hbase
// NOLINTEND(misc-no-recursion)
