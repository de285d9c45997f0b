// Random operations, on a store and on a naive model of HBase's rules.

#include <map>
#include <set>

#include "base/machine.h"
#include "base/strings.h"
#include "support/stores.h"
#include "tusk/numbers.h"

namespace tusk::test {
namespace {

constexpr int64_t kLatest = 6;  // So few that no write discards a surplus version.

size_t VersionsOf(Text family) { return family == "f" ? 1 : 3; }

class Model {
 public:
  void Apply(const Mutation& mutation) {
    for (const Cell& cell : mutation.cells()) {
      for (const Text family : {"f", "g"}) {
        if (cell.family != family && !cell.family.empty()) continue;
        Stored& row = rows_[mutation.row()];
        const Name name = {std::string(family), std::string(cell.qualifier)};
        int64_t time = cell.timestamp;
        if (time == kNow && Live(row, name).empty()) continue;
        if (time == kNow) time = Live(row, name).front();
        cell.kind == CellKind::kPut ? static_cast<void>(row.puts[name][time] = cell.value)
                                    : static_cast<void>(row.markers.emplace(name, cell.kind, time));
      }
    }
  }

  void Compact(bool major) {
    for (auto& [key, row] : rows_) {
      for (auto& [name, versions] : row.puts) {
        std::vector<int64_t> live = Live(row, name);
        live.resize(std::min(live.size(), VersionsOf(name.first)));
        std::erase_if(versions, [&](const auto& version) {
          return std::ranges::count(live, version.first) == 0;
        });
      }
      if (major) row.markers.clear();
    }
  }

  std::vector<std::string> Read(const Scan& scan) {
    std::vector<std::string> found;
    for (auto& [key, row] : rows_) {
      const auto is_after = [&](Text a, Text b, bool or_equal) {
        return a == b ? or_equal : (a > b) != scan.reversed;
      };
      if ((!scan.start_row.empty() && !is_after(key, scan.start_row, scan.includes_start)) ||
          (!scan.stop_row.empty() && !is_after(scan.stop_row, key, scan.includes_stop)) ||
          !key.starts_with(scan.prefix)) {
        continue;
      }
      const std::vector<Cell> cells = Visible(row, scan);
      if (!cells.empty()) found.push_back(Show({key, cells}, /*with_times=*/true));
    }
    if (scan.reversed) std::ranges::reverse(found);
    found.resize(std::min<size_t>(found.size(), scan.limit));
    return found;
  }

 private:
  using Name = std::pair<std::string, std::string>;
  struct Stored {
    std::map<Name, std::map<int64_t, std::string>> puts;
    std::set<std::tuple<Name, CellKind, int64_t>> markers;
  };

  // Newest first.
  static std::vector<int64_t> Live(Stored& row, const Name& name) {
    std::vector<int64_t> times;
    const Name family = {name.first, ""};
    for (const auto& [time, value] : row.puts[name]) {
      bool masked = row.markers.contains({name, CellKind::kDeleteVersion, time}) ||
                    row.markers.contains({family, CellKind::kDeleteFamilyVersion, time});
      for (int64_t later = time; later <= kLatest; ++later) {
        masked = masked || row.markers.contains({name, CellKind::kDeleteColumn, later}) ||
                 row.markers.contains({family, CellKind::kDeleteFamily, later});
      }
      if (!masked) times.insert(times.begin(), time);
    }
    return times;
  }

  static std::vector<Cell> Visible(Stored& row, const Scan& scan) {
    std::vector<Cell> cells;
    for (auto& [name, versions] : row.puts) {
      const auto names_it = [&](Text column) {
        return column == name.first || column == name.first + ":" + name.second;
      };
      if (!scan.columns.empty() && std::ranges::none_of(scan.columns, names_it)) continue;
      size_t left = std::min<size_t>(scan.versions, VersionsOf(name.first));
      for (const int64_t time : Live(row, name)) {
        if (time < scan.min_timestamp || time >= scan.max_timestamp || left == 0) continue;
        cells.push_back({name.first, name.second, versions[time], time});
        --left;
      }
    }
    return cells;
  }

  std::map<std::string, Stored> rows_;
};

// Names that share long prefixes, and have the bytes that the store must escape.
class Generator {
 public:
  explicit Generator(uint64_t seed)
      : random(seed), stem_(random.Pick({0, 0, 238, 479, 1500}), random.Pick({'a', '\0'})) {}

  std::string Key() {
    return (random.OneIn(8) ? "" : stem_) + random.String(1 + random.Below(3), Text("\0a\xff", 3));
  }
  std::string Family() { return random.Pick({"f", "g"}); }
  std::string Column() {
    return Family() + ":" + (random.OneIn(4) ? stem_ : "") +
           random.String(random.Below(3), Text("\0q", 2));
  }
  int64_t Time() { return static_cast<int64_t>(1 + random.Below(kLatest)); }

  Mutation Puts(const std::string& key) {
    Mutation mutation(key);
    for (size_t n = 1 + random.Below(random.Pick({2, 12})); n > 0; --n) {
      mutation.Put(Column(),
                   random.String(random.Below(4), "xyz") +
                       std::string(random.Pick({0, 0, 0, 900, 5000}), '.'),
                   Time());
    }
    return mutation;
  }

  Mutation Change() {
    Mutation mutation(Key());
    switch (random.Below(24)) {
      case 0:
        return mutation.DeleteRow(Time());
      case 1:
        return mutation.DeleteFamily(Family(), Time());
      case 2:
        return mutation.DeleteFamilyVersion(Family(), Time());
      case 3:
      case 4:
        return mutation.DeleteColumn(Column(), Time());
      case 5:
      case 6:
      case 7:
        return mutation.DeleteVersion(Column(), random.OneIn(2) ? Time() : kNow);
      default:
        return Puts(mutation.row());
    }
  }

  Scan Query() {
    const auto maybe_key = [this] { return random.OneIn(2) ? Key() : ""; };
    Scan scan = {
        maybe_key(),    maybe_key(), random.OneIn(2), random.OneIn(2), random.OneIn(4) ? Key() : "",
        random.OneIn(2)};
    if (random.OneIn(4)) scan.limit = random.Below(4);
    while (random.OneIn(2)) scan.columns.push_back(random.OneIn(5) ? Family() : Column());
    if (random.OneIn(4)) scan.max_timestamp = (scan.min_timestamp = Time()) + Time();
    scan.versions = random.Pick({1, 2, 9});
    return scan;
  }

  Random random;

 private:
  std::string stem_;
};

class TableModel : public StoreTest {
 protected:
  // A load into a table that it must rewrite also flushes it, so this one flushes in any case.
  void Load(Generator& make, Model& model) {
    std::map<std::string, Mutation> rows;
    for (size_t n = make.random.Below(20); n > 0; --n) {
      const Mutation mutation = make.Puts(make.Key());
      rows.emplace(mutation.row(), mutation);
    }
    const bool replaces = make.random.OneIn(4);
    if (replaces) model = {};
    const auto loader = store->Load(
        "t", {.replaces = replaces, .memory = make.random.Pick<uint64_t>({1, 1 << 30})});
    for (const auto& [key, mutation] : rows) {
      const std::vector<Cell> cells = mutation.cells();
      detail::ByteBuilder encoded;
      loader->Encode(std::array{Row{key, cells}}, encoded);
      loader->Write(encoded.view());
      model.Apply(mutation);
    }
    loader->Commit();
    Compact(model, /*major=*/false);
  }

  // HBase flushes without looking at its older files, and compacts them when it likes. So what is
  // left can be foretold only after a major compaction.
  void Compact(Model& model, bool major) {
    major = major || GetParam() == ConnectToHbase;
    major ? store->MajorCompact("t") : store->Flush("t");
    model.Compact(major);
  }

  void Step(Generator& make, Model& model) {
    const size_t choice = make.random.Below(20);
    if (choice == 0) return Reopen();
    if (choice == 1) return Load(make, model);
    if (choice < 4) return Compact(model, /*major=*/choice == 3);
    std::vector<Mutation> batch;
    for (size_t n = make.random.Pick({1, 1, 15}); n > 0; --n)
      model.Apply(batch.emplace_back(make.Change()));
    table->Apply(batch);
  }
};

TEST_P(TableModel, AgreesAcrossFlushesCompactionsLoadsAndReopening) {
  const int64_t seeds = ParseInt(Environment("TUSK_TEST_SEEDS")).value_or(10);
  for (int64_t seed = 0; seed < seeds; ++seed) {
    Generator make(seed);
    Model model;
    const std::set<std::string> splits = {make.Key(), make.Key()};
    Make({}, {{"VERSIONS", "3"}}, {splits.begin(), splits.end()});
    for (int step = 0; step < 50; ++step) {
      SCOPED_TRACE(Concat("seed ", seed, ", step ", step));
      Step(make, model);
      Scan scan = make.Query();
      ASSERT_EQ(Rows(*table, scan, /*with_times=*/true), model.Read(scan));

      const RowBatch got = table->Get(scan.start_row = scan.stop_row = make.Key(), scan);
      scan.includes_start = scan.includes_stop = true;
      scan.prefix.clear();
      scan.limit = 1;
      const std::vector<std::string> expected = model.Read(scan);
      ASSERT_EQ(Show(got.row(), /*with_times=*/true), expected.empty() ? "" : expected.front())
          << ::testing::PrintToString(scan.columns) << ", " << scan.versions << " versions from "
          << scan.min_timestamp << " to " << scan.max_timestamp;
    }
    ASSERT_TRUE(Rows(*table, {.versions = 9}, /*with_times=*/true) == model.Read({.versions = 9}))
        << seed;
  }
}

INSTANTIATE_TEST_SUITE_P(All, TableModel, EveryStore());

}  // namespace
}  // namespace tusk::test
