#include "table/hbase/hbase_table.h"

#include <unordered_map>

#include "base/machine.h"
#include "base/strings.h"
#include "table/hbase/range_scanner.h"

namespace tusk::table::hbase {
namespace {

bool Masks(const Cell& marker, const Cell& cell) {
  return cell.kind == CellKind::kPut && marker.family == cell.family &&
         (IsForFamily(marker) || marker.qualifier == cell.qualifier);
}

// The places of the changes in each round. Those of one round may land in any order.
std::vector<std::vector<size_t>> Rounds(std::span<const Mutation> batch,
                                        std::span<const std::vector<Cell>> cells) {
  struct History {
    size_t after_deletes = 0;
    size_t after_all = 0;
    std::map<Column, size_t> after_puts;
  };
  std::unordered_map<Text, History> rows;
  std::vector<std::vector<size_t>> rounds;
  for (size_t i = 0; i < batch.size(); ++i) {
    History& row = rows[batch[i].row()];
    size_t round = row.after_deletes;
    for (const Cell& cell : cells[i])
      round = std::max(
          round, cell.kind == CellKind::kPut ? row.after_puts[ColumnOf(cell)] : row.after_all);
    for (const Cell& cell : cells[i])
      (cell.kind == CellKind::kPut ? row.after_puts[ColumnOf(cell)] : row.after_deletes) =
          round + 1;
    row.after_all = std::max(row.after_all, round + 1);
    if (round == rounds.size()) rounds.emplace_back();
    rounds[round].push_back(i);
  }
  return rounds;
}

class HbaseTable final : public Table {
 public:
  HbaseTable(Cluster& cluster, Writer& writer, std::string name)
      : cluster_(cluster), writer_(writer), name_(std::move(name)) {}

  TableSchema Schema() override { return cluster_.Describe(name_); }
  RowBatch Get(Text row, const Scan& what) override {
    if (what.filter.empty() || RunsOnServer(ParseFilter(what.filter), /*reversed=*/false))
      return cluster_.Get(name_, row, what);
    CheckRowKey(row);
    Scan one_row = what;
    one_row.start_row = one_row.stop_row = one_row.prefix = row;
    one_row.includes_start = one_row.includes_stop = true;
    one_row.limit = 1;
    RowBatch found;
    Read(one_row)->Next(found);
    return found;
  }

  std::unique_ptr<Scanner> Read(const Scan& scan) override {
    return OpenScanner(cluster_, name_, scan);
  }
  std::unique_ptr<TableReader> Freeze() override { return OpenTable(cluster_, writer_, name_); }

  std::vector<std::string> RangeStarts(uint64_t /*bytes*/) override {
    std::vector<std::string> starts;
    cluster_.Persist(name_, /*is_repeatable=*/true, [&] {
      for (const Region& region : cluster_.Regions(name_)) starts.push_back(region.rows.begin);
    });
    return starts;
  }

  void Apply(std::span<const Mutation> batch) override {
    // A batch is checked whole before any of it is sent.
    std::optional<TableRules> rules;
    if (batch.size() > 1) rules.emplace(Schema()).CheckWritable();
    std::vector<std::vector<Cell>> cells;
    for (const Mutation& mutation : batch) cells.push_back(Checked(mutation, rules));
    size_t written = 0;
    std::vector<Row> rows;
    try {
      for (const std::vector<size_t>& round : Rounds(batch, cells)) {
        for (size_t size = 0; const size_t i : round) {
          TimeDeletes(batch[i].row(), cells[i]);
          rows.push_back({batch[i].row(), cells[i]});
          size += batch[i].encoded_cells().size() + cells[i].size() * batch[i].row().size();
          if (i != round.back() && size < Writer::kBytesAtOnce && rows.size() < Writer::kRowsAtOnce)
            continue;
          writer_.Write(name_, rows);
          written += std::exchange(rows, {}).size();
          size = 0;
        }
      }
    } catch (const Error& error) {
      if (batch.size() == 1) throw;
      throw Error(error.code(), Concat(error.what(), ". Of ", batch.size(), " mutations, ", written,
                                       " were written, and ", rows.size(), " more may have been"));
    }
  }

  bool ApplyIf(const Condition& condition, const Mutation& mutation) override {
    std::optional<TableRules> rules;
    std::vector<Cell> cells = Checked(mutation, rules);
    TimeDeletes(mutation.row(), cells);
    return writer_.WriteIf(name_, condition, {mutation.row(), cells});
  }

  int64_t Increment(Text row, Text column, int64_t amount) override {
    const auto [family, qualifier] = ParseColumn(column);
    const auto add = [&, at = Cell{family, qualifier, {}}](uint64_t number) {
      const std::string bytes = ToBytes(number);
      return FromBytes<int64_t>(writer_.Increment(name_, row, {at.family, at.qualifier, bytes}));
    };
    const int64_t sum = add(amount);
    if (int64_t before = 0; !__builtin_sub_overflow(sum, amount, &before)) return sum;
    add(-static_cast<uint64_t>(amount));  // HBase has wrapped round.
    RefuseOverflow();
  }

  std::string Append(Text row, Text column, Text suffix) override {
    const auto [family, qualifier] = ParseColumn(column);
    return writer_.Append(name_, row, {family, qualifier, suffix});
  }

 private:
  // It asks for the rules only if it needs them.
  std::vector<Cell> Checked(const Mutation& mutation, std::optional<TableRules>& rules) {
    std::vector<Cell> cells = CheckedCells(mutation);
    if (!rules && std::ranges::count(cells, "", &Cell::family) > 0) rules.emplace(Schema());
    if (rules) return rules->Spread(cells);
    for (const Cell& cell : cells) CheckFamilyName(cell.family);
    return cells;
  }

  // HBase gives a mutation's cells one time, at which a delete would mask a later put. So such a
  // delete takes the time of the newest cell that it is for. So does a delete of the newest
  // version, which can then be sent twice.
  void TimeDeletes(Text row, std::vector<Cell>& cells) {
    std::map<Column, uint32_t> versions_deleted;
    std::vector<Cell> kept;
    for (size_t i = 0; i < cells.size(); ++i) {
      Cell cell = cells[i];
      const auto is_masked = [&cell](const Cell& other) { return Masks(cell, other); };
      const auto is_new_and_masked = [&](const Cell& other) {
        return other.timestamp == kNow && is_masked(other);
      };
      const bool is_untimed = cell.kind != CellKind::kPut && cell.timestamp == kNow;
      const bool precedes_put =
          is_untimed && std::ranges::any_of(std::span(cells).subspan(i), is_new_and_masked);
      if (is_untimed && cell.kind == CellKind::kDeleteVersion) {
        if (std::ranges::any_of(kept, is_masked)) {
          throw Error(ErrorCode::kUnsupported,
                      "HBase cannot put to a column and delete its newest version in one mutation");
        }
        const uint32_t count = ++versions_deleted[ColumnOf(cell)];
        const std::vector<int64_t> times = TimesUnder(row, cell, {.versions = count});
        if (times.size() == count) cell.timestamp = times.back();
      } else if (precedes_put) {
        std::erase_if(kept, is_masked);
        const std::vector<int64_t> times =
            TimesUnder(row, cell, {.max_timestamp = NowNs() / 1'000'000 + kClockSkewMs});
        if (!times.empty()) cell.timestamp = std::ranges::max(times);
      }
      if (!precedes_put || cell.timestamp != kNow) kept.push_back(cell);
    }
    cells = std::move(kept);
  }

  std::vector<int64_t> TimesUnder(Text row, const Cell& marker, Scan what) {
    what.columns = {NameOfTarget(marker)};
    what.filter = "KeyOnlyFilter()";
    std::vector<int64_t> times;
    for (const Cell& cell : Get(row, what).cells) times.push_back(cell.timestamp);
    return times;
  }

  Cluster& cluster_;
  Writer& writer_;
  const std::string name_;
};

}  // namespace

std::unique_ptr<Table> OpenTable(Cluster& cluster, Writer& writer, std::string name) {
  cluster.CheckExists(name);
  return std::make_unique<HbaseTable>(cluster, writer, std::move(name));
}

}  // namespace tusk::table::hbase
