#include "table/hbase/writer.h"

#include <thread>

#include "base/machine.h"
#include "base/parallel.h"
#include "base/strings.h"

namespace tusk::table::hbase {
namespace {

constexpr size_t kLargestCall = size_t{250} << 20;  // A server drops the connection at 256 MiB.

enum MutationType : uint8_t { kAppend, kIncrement, kPut, kDelete };

ProtoWriter EncodeMutation(uint64_t type, Text row, std::span<const Cell> cells,
                           std::string& block) {
  ProtoWriter mutation = ProtoWriter().Bytes(1, row).Number(2, type).Number(8, cells.size());
  if (type == kPut && cells.front().ttl_ms > 0)
    mutation.Message(5, ProtoWriter().Bytes(1, "_ttl").Bytes(2, ToBytes(cells.front().ttl_ms)));
  for (const Cell& cell : cells) {
    AppendKeyValue(row, cell, block);
    if (block.size() <= kLargestCall) continue;
    throw Error(ErrorCode::kLimit,
                Concat("the row ", Quote(row), " is more than HBase takes at once, which is ",
                       FormatBytes(kLargestCall), " with the key in each cell"));
  }
  return mutation;
}

// One of HBase's mutations either puts or deletes, and has one TTL.
bool NeedTwoMutations(const Cell& a, const Cell& b) {
  return (a.kind == CellKind::kPut) != (b.kind == CellKind::kPut) || a.ttl_ms != b.ttl_ms;
}

bool IsOneMutation(const Row& row) {
  return std::ranges::adjacent_find(row.cells, NeedTwoMutations) == row.cells.end();
}

void AddActions(const Row& row, uint64_t index, ProtoWriter& region_action, std::string& block) {
  for (std::span<const Cell> rest = row.cells; !rest.empty();) {
    const size_t last = std::ranges::adjacent_find(rest, NeedTwoMutations) - rest.begin();
    const std::span<const Cell> run = rest.first(std::min(last + 1, rest.size()));
    const MutationType type = run.front().kind == CellKind::kPut ? kPut : kDelete;
    region_action.Message(
        3, ProtoWriter().Number(1, index++).Message(2, EncodeMutation(type, row.key, run, block)));
    rest = rest.subspan(run.size());
  }
}

ProtoWriter RegionAction(Text region, bool is_atomic) {
  return ProtoWriter().Message(1, EncodeRegionName(region)).Flag(2, is_atomic);
}

ServerError ExceptionIn(const ProtoReader& pair) {
  return JavaException(pair.Bytes(1), pair.Bytes(2));
}

}  // namespace

struct Writer::Pending {
  void Fail(const auto& error) {
    failure = std::make_exception_ptr(error);
    outcome = OutcomeOf(error);
    may_be_stored = may_be_stored || outcome == Outcome::kUnknown;
  }

  Row row;
  std::exception_ptr failure{};
  Outcome outcome = Outcome::kNotDone;
  bool may_be_stored = false;
};

void Writer::Write(const std::string& table, std::span<const Row> rows) {
  constexpr size_t kServersAtOnce = 16;
  const int64_t started_ms = NowNs() / 1'000'000;
  std::vector<Pending> pending;
  for (const Row& row : rows) pending.push_back({row});
  const auto attempt = [&] {
    std::map<std::string, std::map<std::string, std::vector<Pending*>>> servers;
    std::vector<Pending*>* last_group = nullptr;
    RowRange last_rows;
    for (Pending& each : pending) {
      const Text key = each.row.key;
      if (each.may_be_stored && IsStored(table, each.row, started_ms)) {
        each.failure = nullptr;
        continue;
      }
      if (last_group == nullptr || !last_rows.Holds(key)) {
        const Region region = cluster_.Locate(table, key);
        last_group = &servers[region.address][region.name];
        last_rows = region.rows;
      }
      last_group->push_back(&each);
    }
    ParallelFor(servers.size(), kServersAtOnce, [&](size_t i) {
      const auto& [address, regions] = *std::next(servers.begin(), static_cast<ptrdiff_t>(i));
      SendToServer(address, regions);
    });
    std::erase_if(pending, [](const Pending& each) { return !each.failure; });
    if (!pending.empty())
      std::rethrow_exception(std::ranges::min_element(pending, {}, &Pending::outcome)->failure);
  };
  InTurn(rows, [&] { cluster_.Persist(table, /*is_repeatable=*/true, attempt); });
}

void Writer::SendToServer(const std::string& address,
                          const std::map<std::string, std::vector<Pending*>>& regions) {
  ProtoWriter request;
  std::string block;
  std::vector<std::vector<Pending*>> groups;  // Of each RegionAction.
  const auto add = [&](Text region, std::vector<Pending*> group, bool is_atomic) {
    ProtoWriter action = RegionAction(region, is_atomic);
    for (size_t i = 0; i < group.size(); ++i) AddActions(group[i]->row, i, action, block);
    request.Message(1, action);
    groups.push_back(std::move(group));
  };
  for (const auto& [region, rows] : regions) {
    std::vector<Pending*> simple;
    for (Pending* const each : rows) {
      each->failure = nullptr;
      IsOneMutation(each->row) ? simple.push_back(each) : add(region, {each}, /*is_atomic=*/true);
    }
    if (!simple.empty()) add(region, simple, /*is_atomic=*/false);
  }
  const auto fail = [](std::span<Pending* const> group, const auto& error) {
    for (Pending* const each : group) each->Fail(error);
  };
  try {
    const Reply reply = cluster_.rpc().Call(Service::kClient, address, "Multi", request, block);
    const std::vector<Text> results = reply.message.AllBytes(1);
    if (results.size() != groups.size()) WireReader::Fail();
    for (size_t i = 0; i < groups.size(); ++i) {
      const ProtoReader result(results[i]);
      if (result.Has(2)) fail(groups[i], ExceptionIn(result.Message(2)));
      const std::vector<Text> answers = result.AllBytes(1);
      if (!result.Has(2) && answers.size() < groups[i].size()) WireReader::Fail();
      for (const Text each : answers) {
        const ProtoReader answer(each);
        if (answer.Has(3))
          groups[i][std::min(answer.Number(1), groups[i].size() - 1)]->Fail(
              ExceptionIn(answer.Message(3)));
      }
    }
  } catch (const ServerError& error) {
    for (const auto& group : groups) fail(group, error);
  } catch (const ConnectionError& error) {
    for (const auto& group : groups) fail(group, error);
  }
}

// Sent twice, a put that has no timestamp would make two versions.
bool Writer::IsStored(const std::string& table, const Row& row, int64_t since_ms) {
  Scan recent = {.min_timestamp = since_ms - kClockSkewMs};
  for (const Cell& cell : row.cells) {
    if (cell.kind != CellKind::kPut || cell.timestamp != kNow || cell.ttl_ms != 0) return false;
    recent.columns.push_back(Concat(cell.family, ":", cell.qualifier));
  }
  const RowBatch found = cluster_.Get(table, row.key, recent);
  return std::ranges::all_of(row.cells, [&found](const Cell& cell) {
    const auto stored = std::ranges::lower_bound(found.cells, ColumnOf(cell), {}, ColumnOf);
    return stored != found.cells.end() && ColumnOf(*stored) == ColumnOf(cell) &&
           stored->value == cell.value;
  });
}

bool Writer::WriteIf(const std::string& table, const Condition& condition, const Row& row) {
  // HBase compares the given value with the stored one, and not the other way round.
  constexpr std::array<uint64_t, 6> kMirrored = {5, 4, 2, 3, 1, 0};
  const auto [family, qualifier] = ParseColumn(condition.column);
  ProtoWriter test = ProtoWriter().Bytes(1, row.key).Bytes(2, family).Bytes(3, qualifier);
  test.Number(4, kMirrored.at(static_cast<size_t>(condition.comparison)));
  test.Message(5, EncodeComparator("binary", condition.value));
  bool held = false;
  const auto attempt = [&] {
    const Region region = cluster_.Locate(table, row.key);
    ProtoWriter action = RegionAction(region.name, /*is_atomic=*/true);
    std::string block;
    AddActions(row, 0, action, block);
    // The condition may also go in the action, but a server before 2.4 would ignore it there.
    const Reply reply =
        cluster_.rpc().Call(Service::kClient, region.address, "Multi",
                            ProtoWriter().Message(1, action).Message(3, test), block);
    if (const ProtoReader result = reply.message.Message(1); result.Has(2))
      throw ExceptionIn(result.Message(2));
    held = reply.message.Number(2) != 0;
  };
  InTurn({&row, 1}, [&] { cluster_.Persist(table, /*is_repeatable=*/false, attempt); });
  return held;
}

std::string Writer::Increment(const std::string& table, Text row, const Cell& amount) {
  return Update(table, kIncrement, {row, {&amount, 1}});
}

std::string Writer::Append(const std::string& table, Text row, const Cell& suffix) {
  return Update(table, kAppend, {row, {&suffix, 1}});
}

// A nonce would not make it safe to repeat: a region that moves leaves its nonces behind.
std::string Writer::Update(const std::string& table, uint64_t type, const Row& row) {
  CheckRowKey(row.key);
  CheckFamilyName(row.cells.front().family);
  CheckCell(row.key, row.cells.front());
  std::string block;
  const ProtoWriter mutation = EncodeMutation(type, row.key, row.cells, block);
  Reply reply;
  const auto attempt = [&] {
    const Region region = cluster_.Locate(table, row.key);
    reply = cluster_.rpc().Call(
        Service::kClient, region.address, "Mutate",
        ProtoWriter().Message(1, EncodeRegionName(region.name)).Message(2, mutation), block);
  };
  InTurn({&row, 1}, [&] { cluster_.Persist(table, /*is_repeatable=*/false, attempt); });
  WireReader in(reply.cells);
  Cell result;
  TakeKeyValue(in, result);
  return std::string(result.value);
}

void Writer::InTurn(std::span<const Row> rows, const std::function<void()>& write) {
  const auto time_of = [this](const Row& row) -> auto& {
    return written_.at(std::hash<Text>()(row.key) % written_.size());
  };
  std::chrono::steady_clock::time_point last;
  for (const Row& row : rows) last = std::max(last, time_of(row).load());
  std::this_thread::sleep_until(last + Milliseconds(1));
  write();
  const auto now = std::chrono::steady_clock::now();
  for (const Row& row : rows) time_of(row) = now;
}

}  // namespace tusk::table::hbase
