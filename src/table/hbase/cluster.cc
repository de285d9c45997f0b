// ZooKeeper says where the master and hbase:meta are. That table has a row for each region of the
// others, named "TABLE,FIRST_ROW,ID", and a row for each table's state.

#include "table/hbase/cluster.h"

#include "base/log.h"
#include "base/strings.h"
#include "table/hbase/range_scanner.h"
#include "table/hbase/schemas.h"

// NOLINTBEGIN(misc-no-recursion): finding a region reads hbase:meta, and finding that does not.
namespace tusk::table::hbase {
namespace {

constexpr const char* kMeta = "hbase:meta";
constexpr const char* kMaster = "";  // Its place is kept as if it were a table's.

// Each without "Exception".
constexpr Text kRegionIsElsewhere = "NotServingRegion RegionMoved RegionOpening RegionOffline";
constexpr Text kTryAgainLater =
    "CallDropped CallQueueTooBig Lease MasterNotRunning MultiActionResultTooLarge "
    "OutOfOrderScannerNext PleaseHold RegionTooBusy RetryImmediately RpcThrottling ScannerReset "
    "ServerNotRunningYet UnknownScanner";
constexpr Text kServerIsFailing =
    "IO InterruptedIO TimeoutIO DamagedWAL DroppedSnapshot FileNotFound MasterStopped "
    "RegionServerAborted RegionServerStopped WALSyncTimeoutIO";

bool IsOneOf(const Error& error, Text names) {
  const auto* const thrown = dynamic_cast<const ServerError*>(&error);
  return thrown != nullptr && std::ranges::any_of(SplitList(names, ' '), [thrown](Text name) {
           return thrown->Is(name) || thrown->Is(Concat(name, "Exception"));
         });
}

ServerError Unplaced(Text what) {
  return {"NotServingRegionException", Concat(what, " has no server; is HBase running?")};
}

bool Holds(const RowRange& range, Text row, bool before) {
  if (before)
    return row.empty() ? range.end.empty()
                       : range.begin < row && (range.end.empty() || row <= range.end);
  return range.Holds(row);
}

// Nothing for one that has been split.
std::optional<Region> RegionIn(const Row& row) {
  const std::optional<Text> stored = row.Get("info:regioninfo");
  if (!stored) return std::nullopt;
  const ProtoReader info(AfterMark(*stored));
  if (info.Number(5) != 0 || info.Number(6) != 0) return std::nullopt;
  return Region{std::string(row.key),
                {std::string(info.Bytes(3)), std::string(info.Bytes(4))},
                std::string(row.Get("info:server").value_or(""))};
}

// Of the regions that sort before `end`, or else of all.
RangeScanner ScanMeta(Cluster& cluster, Text table, const std::optional<std::string>& end,
                      Scan scan) {
  scan.columns = {"info:regioninfo", "info:server"};
  return {cluster, kMeta, scan, "", {Concat(table, ",,"), end.value_or(Concat(table, "\x01,,"))}};
}

}  // namespace

Outcome OutcomeOf(const Error& error) {
  if (const auto* const lost = dynamic_cast<const ConnectionError*>(&error))
    return lost->was_connected ? Outcome::kUnknown : Outcome::kNotDone;
  if (IsOneOf(error, kRegionIsElsewhere) || IsOneOf(error, kTryAgainLater))
    return Outcome::kNotDone;
  return IsOneOf(error, kServerIsFailing) ? Outcome::kUnknown : Outcome::kRefused;
}

Cluster::Cluster(const Config& site)
    : rpc_(site),
      zookeeper_(site, rpc_.limits()),
      most_retries_(site.GetInt("hbase.client.retries.number", 15)),
      first_pause_(site.GetInt("hbase.client.pause", 100)) {}

void Cluster::Persist(const std::string& table, bool is_repeatable,
                      const std::function<void()>& attempt) {
  constexpr int kLongestPause = 200;  // In first pauses.
  constexpr int kQuietRetries = 7;
  Milliseconds pause(0);  // A stale place needs none.
  for (int64_t retries = 0;; ++retries) {
    try {
      return attempt();
    } catch (const Error& error) {
      const Outcome outcome = OutcomeOf(error);
      if (outcome == Outcome::kRefused) {
        if (const auto* const thrown = dynamic_cast<const ServerError*>(&error))
          Explain(table, *thrown);
        throw;
      }
      {
        const std::scoped_lock lock(mutex_);
        places_.erase(table);
      }
      if (outcome == Outcome::kUnknown && !is_repeatable) {
        throw Error(ErrorCode::kIo, Concat(error.what(),
                                           ". HBase may or may not have made the "
                                           "change, so it was not sent again"));
      }
      if (table != kMaster && IsOneOf(error, kRegionIsElsewhere) && !IsEnabled(table))
        RefuseDisabledTable(table);
      if (retries >= most_retries_)
        throw Error(ErrorCode::kIo,
                    Concat("gave up after ", retries + 1, " tries: ", error.what()));
      if (retries == kQuietRetries) Log(Concat("Trying again: ", error.what(), "\n"));
    }
    SleepFor(
        std::exchange(pause, std::clamp(2 * pause, first_pause_, kLongestPause * first_pause_)));
  }
}

void Cluster::Explain(const std::string& table, const ServerError& error) {
  constexpr Text kBeforeFamily = "Column family ";
  const Text cause = error.cause();
  if (const size_t end = cause.find(" does not exist in region ");
      end != Text::npos && cause.starts_with(kBeforeFamily))
    TableRules(Describe(table)).Family(cause.substr(0, end).substr(kBeforeFamily.size()));
  if (cause.starts_with("region is read only")) TableRules(Describe(table)).CheckWritable();
  Rethrow(error);
}

Region Cluster::Find(const std::string& table, Text row, bool before) {
  std::unique_lock lock(mutex_);
  const Places& known = places_[table];
  const auto next = !before       ? known.upper_bound(row)
                    : row.empty() ? known.end()
                                  : known.lower_bound(row);
  if (next != known.begin() && Holds(std::prev(next)->second.rows, row, before))
    return std::prev(next)->second;
  lock.unlock();
  Region region =
      table == kMeta || table == kMaster ? AskZooKeeper(table) : AskMeta(table, row, before);
  lock.lock();
  // One that overlaps it is stale, and will be forgotten when its server says so.
  places_[table][region.rows.begin] = region;
  return region;
}

Region Cluster::AskZooKeeper(const std::string& table) {
  const std::optional<std::string> node =
      zookeeper_.Read(table == kMeta ? "meta-region-server" : "master");
  if (!node) throw Unplaced(table == kMeta ? kMeta : "the master");
  return {Concat(table, ",,1"), {}, DecodeAddress(ProtoReader(*node).Message(1))};
}

Region Cluster::AskMeta(const std::string& table, Text row, bool before) {
  constexpr Text kAfterEveryId = ":";
  constexpr uint64_t kCandidates = 5;  // Split regions linger.
  std::optional<std::string> end;
  // No region starts with a longer row, since its name is a row too.
  const Text bounded = row.substr(0, kLongestRow - table.size() - 3);
  if (!before || !row.empty())
    end = Concat(table, ",", bounded, ",", before && bounded == row ? "" : kAfterEveryId);
  RangeScanner scanner = ScanMeta(*this, table, end, {.reversed = true, .limit = kCandidates});
  for (RowBatch batch; scanner.Next(batch);) {
    for (const Row& found : batch.rows) {
      const std::optional<Region> region = RegionIn(found);
      if (region && Holds(region->rows, row, before) && !region->address.empty()) return *region;
    }
  }
  throw Unplaced(Concat("a region of ", table));
}

std::vector<Region> Cluster::Regions(const std::string& table) {
  if (table == kMeta) return {Locate(table, "")};
  std::vector<Region> regions;
  RangeScanner scanner = ScanMeta(*this, table, std::nullopt, {});
  for (RowBatch batch; scanner.Next(batch);) {
    for (const Row& row : batch.rows) {
      if (const std::optional<Region> region = RegionIn(row)) regions.push_back(*region);
    }
  }
  const auto leave_gap = [](const Region& a, const Region& b) {
    return a.rows.end != b.rows.begin;
  };
  if (regions.empty() || !regions.front().rows.begin.empty() || !regions.back().rows.end.empty() ||
      std::ranges::adjacent_find(regions, leave_gap) != regions.end() ||
      std::ranges::count(regions, "", &Region::address) > 0)
    throw Unplaced(Concat("a region of ", table));
  return regions;
}

Reply Cluster::CallMaster(Text method, const ProtoWriter& request, bool is_repeatable) {
  Reply reply;
  Persist(kMaster, is_repeatable, [&] {
    reply = rpc_.Call(Service::kMaster, Locate(kMaster, "").address, method, request);
  });
  return reply;
}

RowBatch Cluster::Get(const std::string& table, Text row, const Scan& what) {
  CheckRowKey(row);
  const ProtoWriter get = EncodeGet(row, what);
  Reply reply;
  Persist(table, /*is_repeatable=*/true, [&] {
    const Region region = Locate(table, row);
    reply = rpc_.Call(Service::kClient, region.address, "Get",
                      ProtoWriter().Message(1, EncodeRegionName(region.name)).Message(2, get));
  });
  return DecodeRows(reply.cells, reply.owner);
}

bool Cluster::IsEnabled(const std::string& table) {
  constexpr uint64_t kDisabled = 1;
  constexpr uint64_t kDisabling = 2;
  if (table == kMeta) return true;
  const RowBatch found = Get(kMeta, table, {.columns = {"table:state"}});
  if (found.cells.empty()) RefuseUnknown("table", table);
  const uint64_t state = ProtoReader(found.cells.front().value).Number(1);
  return state != kDisabled && state != kDisabling;
}

void Cluster::CheckExists(const std::string& table) {
  std::unique_lock lock(mutex_);
  if (!places_[table].empty()) return;
  lock.unlock();
  IsEnabled(table);
}

TableSchema Cluster::Describe(const std::string& table) {
  const bool is_enabled = IsEnabled(table);
  const Reply reply = CallMaster("GetTableDescriptors",
                                 ProtoWriter().Message(1, EncodeTableName(table)).Flag(3, true));
  if (!reply.message.Has(1)) RefuseUnknown("table", table);
  TableSchema schema = DecodeSchema(reply.message.Message(1));
  schema.enabled = is_enabled;
  return schema;
}

}  // namespace tusk::table::hbase
// NOLINTEND(misc-no-recursion)
