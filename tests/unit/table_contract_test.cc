// What every TableStore must do.

#include <thread>

#include "base/machine.h"
#include "base/strings.h"
#include "support/stores.h"

namespace tusk::test {
namespace {

using Texts = std::vector<std::string>;

class TableContract : public StoreTest {};

TEST_P(TableContract, TablesAndNamespacesComeAndGo) {
  EXPECT_THAT([&] { store->Open("t"); }, FailsWith("Unknown table t"));
  EXPECT_THAT([&] { store->Create({"ns:t", {{"f", {}}}}); }, FailsWith("Unknown namespace ns"));
  EXPECT_THAT([&] { store->Create({"../t", {{"f", {}}}}); }, FailsWith("Illegal table name"));
  EXPECT_THAT([&] { store->Create({"t", {}}); }, FailsWith("at least one column family"));
  store->CreateNamespace("ns", {{"a", "b"}});
  const TableSchema schema = {
      "ns:t", {{"f", {{"VERSIONS", "3"}, {"BLOOMFILTER", "NONE"}}}}, {{"x", "y"}}};
  store->Create(schema);
  store->Create({"default:u", {{"f", {}}}});
  EXPECT_EQ(store->Describe("ns:t"), schema);
  EXPECT_EQ(store->Tables(), (Texts{"u", "ns:t"}));
  EXPECT_EQ(store->Namespaces().at("ns").at("a"), "b");
  EXPECT_THAT([&] { store->Create(schema); }, FailsWith("already exists"));
  EXPECT_THAT([&] { store->DropNamespace("ns"); }, FailsWith("has 1 tables"));
  EXPECT_THAT([&] { store->Drop("ns:t"); }, FailsWith("Disable it first"));
  store->SetEnabled("ns:t", false);
  EXPECT_THAT([&] { store->Open("ns:t")->Get("r"); }, FailsWith("disabled"));
  store->Drop("ns:t");
  store->DropNamespace("ns");
  EXPECT_EQ(store->Tables(), Texts{"u"});
}

TEST_P(TableContract, AnOpenTableFollowsItsName) {
  Table& t = Make();
  t.Apply(Mutation("r").Put("f:a", "1").Put("g:a", "2"));
  store->Snapshot("t", "s");
  store->Alter({"t", {{"f", {}}}});
  store->Alter({"t", {{"f", {}}, {"g", {}}}});
  EXPECT_EQ(Rows(t), Texts{"r f:a=1"});
  store->SetEnabled("t", false);
  store->Truncate("t");
  t.Apply(Mutation("new").Put("f:a", "3"));
  EXPECT_EQ(Rows(*store->Open("t")), Texts{"new f:a=3"});

  store->SetEnabled("t", false);
  store->RestoreSnapshot("s");
  store->SetEnabled("t", true);
  store->CloneSnapshot("s", "clone");
  store->DeleteSnapshot("s");
  EXPECT_EQ(Rows(t), Texts{"r f:a=1 g:a=2"});
  EXPECT_EQ(Rows(*store->Open("clone")), Rows(t));
  store->SetEnabled("t", false);
  store->Drop("t");
  EXPECT_THAT([&] { t.Apply(Mutation("r").Put("f:a", "lost")); }, FailsWith("Unknown table"));
}

TEST_P(TableContract, AMutationIsWholeOrRefused) {
  Table& t = Make();
  const auto put = [&t](Text row, Text column, Text value) {
    t.Apply(Mutation(row).Put("f:first", "").Put(column, value));
  };
  EXPECT_THAT([&] { put("r", "h:q", ""); }, FailsWith("Unknown column family 'h'"));
  EXPECT_THAT([&] { put("", "f:q", ""); }, FailsWith("Row length is 0"));
  EXPECT_THAT([&] { put(std::string(32'768, 'r'), "f:q", ""); }, FailsWith("Row length is 32768"));
  EXPECT_THAT([&] { put("r", "f:q", std::string(10 << 20, 'v')); },
              FailsWith("larger than 10 MiB"));
  EXPECT_THAT([&] { t.Read({.columns = {"h"}}); }, FailsWith("Unknown column family"));
  EXPECT_EQ(Rows(t), Texts{});
}

TEST_P(TableContract, AssignedTimesKeepTheOrderOfWrites) {
  Table& t = Make({{"VERSIONS", "50"}});
  std::vector<Mutation> batch;
  for (int i = 0; i < 20; ++i) {
    batch.push_back(Mutation("r").Put("f:versions", Concat(i)));
    batch.push_back(Mutation("s").DeleteRow());
    batch.push_back(Mutation("s").Put("f:q", Concat(i)));
    batch.push_back(Mutation("u").Put("f:q", "gone").DeleteColumn("f:q").Put("f:q", Concat(i)));
  }
  t.Apply(std::span(batch).first(40));
  for (const Mutation& mutation : std::span(batch).subspan(40)) t.Apply(mutation);
  EXPECT_EQ(t.Get("r", {.versions = 99}).cells.size(), 20);
  EXPECT_EQ(Rows(t, {.start_row = "s", .versions = 99}), (Texts{"s f:q=19", "u f:q=19"}));
  t.Apply(Mutation("r").DeleteVersion("f:versions").DeleteVersion("f:versions"));
  EXPECT_EQ(t.Get("r").row().Get("f:versions"), "17");
}

TEST_P(TableContract, MarkersMaskUntilAMajorCompaction) {
  Table& t = Make();
  t.Apply(Mutation("r").DeleteColumn("f:q", 5));
  t.Apply(Mutation("r").Put("f:q", "late", 5));
  EXPECT_EQ(Rows(t, {.versions = 9, .raw = true}, true), Texts{"r f:q@5! f:q@5=late"});
  store->Flush("t");
  EXPECT_EQ(Rows(t, {.versions = 9, .raw = true}, true), Texts{"r f:q@5!"});
  store->MajorCompact("t");
  t.Apply(Mutation("r").Put("f:q", "again", 5));
  EXPECT_EQ(Rows(t), Texts{"r f:q=again"});
}

TEST_P(TableContract, AttributesChangeWhatADeleteMeans) {
  Table& t = Make({{"NEW_VERSION_BEHAVIOR", "true"}}, {{"KEEP_DELETED_CELLS", "TRUE"}});
  t.Apply(Mutation("r").Put("f:q", "old", 1).Put("f:gone", "", 1).Put("g:q", "kept", 1));
  t.Apply(Mutation("r").DeleteRow(9));
  t.Apply(Mutation("r").Put("f:q", "new", 2));
  store->MajorCompact("t");
  EXPECT_EQ(Rows(t), Texts{"r f:q=new"});
  EXPECT_EQ(Rows(t, {.max_timestamp = 9}), Texts{"r f:q=new g:q=kept"});
}

TEST_P(TableContract, CellsExpire) {
  const int64_t now = NowNs() / 1'000'000;
  Table& t = Make({{"TTL", "3600"}}, {{"TTL", "3600"}, {"MIN_VERSIONS", "1"}, {"VERSIONS", "3"}});
  t.Apply(Mutation("r")
              .Put("f:young", "", now)
              .Put("f:old", "", 1, /*ttl_ms=*/now * 2)
              .Put("f:brief", "", now - 9, /*ttl_ms=*/1)
              .Put("g:q", "1", 1)
              .Put("g:q", "2", 2));
  EXPECT_EQ(Rows(t, {.versions = 3}), Texts{"r f:young= g:q=2"});
}

TEST_P(TableContract, CountersAppendsAndConditions) {
  Table& t = Make();
  t.Apply(Mutation("r").Put("f:n", ToBytes<int64_t>(5), /*timestamp=*/kNow - 9));
  EXPECT_EQ(t.Increment("r", "f:n", -7), -2);
  EXPECT_EQ(t.Get("r").row().Get<int64_t>("f:n"), -2);
  EXPECT_THAT([&] { t.Increment("r", "f:n", INT64_MIN); }, FailsWith("overflow"));
  EXPECT_EQ(t.Append("r", "f", "a"), "a");
  EXPECT_EQ(t.Append("r", "f:", "b"), "ab");
  EXPECT_THAT([&] { t.Increment("r", "f"); }, FailsWith("2 bytes wide"));

  const Mutation change = Mutation("r").Put("g:q", "m");
  EXPECT_FALSE(t.ApplyIf({"g:q", "m"}, change));
  EXPECT_TRUE(t.ApplyIf({"g:q"}, change));
  EXPECT_FALSE(t.ApplyIf({"g:q"}, change));
  EXPECT_TRUE(t.ApplyIf({"g:q", "z", Comparison::kLess}, change));
  EXPECT_FALSE(t.ApplyIf({"g:q", "m", Comparison::kGreater}, change));
}

TEST_P(TableContract, ThreadsLoseNoCountWhileTheTableIsRewritten) {
  Table& t = Make();
  std::vector<std::jthread> threads;
  for (int i = 0; i < 3; ++i) {
    threads.emplace_back([&] {
      for (int n = 1; n <= 40; ++n) {
        const int64_t count = t.Increment("r", "f:n");
        EXPECT_GE(store->Open("t")->Get("r").row().Get<int64_t>("f:n"), count);
      }
    });
  }
  for (int i = 0; i < 5; ++i) store->MajorCompact("t");
  threads.clear();
  EXPECT_EQ(t.Increment("r", "f:n", 0), 120);
}

TEST_P(TableContract, Filters) {
  Table& t = Make({{"VERSIONS", "2"}});
  t.Apply(std::vector{Mutation("a1").Put("f:x", "old", 1).Put("f:x", "It's", 2).Put("g:y", "5", 2),
                      Mutation("a2").Put("f:x", "two", 3).Put("f:xy", "É", 1),
                      Mutation("b").Put("g:y", "7", 4)});
  const std::vector<std::pair<std::string, Texts>> cases = {
      {"PrefixFilter('a') AND KeyOnlyFilter()", {"a1 f:x= g:y=", "a2 f:x= f:xy="}},
      {"KeyOnlyFilter() AND ValueFilter(=, 'binary:7')", {"b g:y="}},
      {"PageFilter(1) AND PrefixFilter('b')", {"b g:y=7"}},
      {"FirstKeyOnlyFilter() AND PageFilter(2)", {"a1 f:x=It's", "a2 f:x=two"}},
      {"ValueFilter(=, 'binary:It''s') OR RowFilter(>, 'binary:a2')", {"a1 f:x=It's", "b g:y=7"}},
      {"ValueFilter(=, 'binary:old')", {"a1 f:x=old"}},
      {"ValueFilter(=, 'substring:é')", {"a2 f:xy=É"}},
      {"RowFilter(!=, 'regexstring:^a\\d$')", {"b g:y=7"}},
      {"FamilyFilter(>=, 'binary:g') AND InclusiveStopFilter('a2')", {"a1 g:y=5"}},
      {"QualifierFilter(=, 'binaryprefix:xy')", {"a2 f:xy=É"}},
      {"MultipleColumnPrefixFilter('xy', 'y')", {"a1 g:y=5", "a2 f:xy=É", "b g:y=7"}},
      {"ColumnRangeFilter('x', false, 'y', false)", {"a2 f:xy=É"}},
      {"ColumnPaginationFilter(1, 1)", {"a1 g:y=5", "a2 f:xy=É"}},
      {"TimestampsFilter(1, 4)", {"a1 f:x=old", "a2 f:xy=É", "b g:y=7"}},
      {"SingleColumnValueFilter('g', 'y', >, 'binary:5')", {"a2 f:x=two f:xy=É", "b g:y=7"}},
      {"SingleColumnValueFilter('f', 'x', =, 'binary:old', true, true)", {}},
      {"SingleColumnValueExcludeFilter('f', 'x', =, 'binary:old', true, false)", {"a1 g:y=5"}},
      {"ColumnValueFilter('g', 'y', <, 'binary:7')", {"a1 g:y=5"}},
      {"DependentColumnFilter('g', 'y', true)", {"a1 f:x=It's"}},
      {"SKIP ValueFilter(!=, 'binary:5')", {"a2 f:x=two f:xy=É", "b g:y=7"}},
      {"WHILE ValueFilter(!=, 'binary:É')", {"a1 f:x=It's g:y=5", "a2 f:x=two"}},
      {"PrefixFilter('b') OR PrefixFilter('a') AND (ColumnCountGetFilter(0))", {"b g:y=7"}},
  };
  for (const auto& [filter, rows] : cases) EXPECT_EQ(Rows(t, {.filter = filter}), rows) << filter;
  for (const std::string& filter :
       Texts{"Nothing()", "PrefixFilter(a)", "PrefixFilter('a'", "PageFilter(1) and",
             "RowFilter(<, 'substring:a')", "RowFilter(=, 'a')", std::string(9999, '(')}) {
    EXPECT_THROW(t.Read({.filter = filter}), Error) << filter;
  }
}

TEST_P(TableContract, AWideRowWithTheLongestKey) {
  Table& t = Make();
  const std::string key(32'767, '\0');
  size_t count = Environment("TUSK_TEST_SEEDS").empty() ? 60'000 : 1'000'000;
  const auto make_row = [&] {
    Mutation wide(key);
    for (size_t i = 0; i < count; ++i) wide.Put(Concat("f:", i), Concat(i));
    return wide;
  };
  // HBase repeats the key in each cell.
  if (GetParam() == ConnectToHbase) {
    EXPECT_THAT([&] { t.Apply(make_row()); }, FailsWith("more than HBase takes"));
    count = 600;
  }
  const Mutation wide = make_row();
  t.Apply(std::vector{wide, Mutation(key.substr(1)).Put("f:a", ""), Mutation("z").Put("f:a", "")});
  EXPECT_EQ(t.Get(key).cells.size(), count);
  EXPECT_EQ(Rows(t).at(1), Show(t.Get(key).row(), /*with_times=*/false));
  EXPECT_EQ(t.Get(key, {.columns = {"f:599", "g:none"}}).row().Get("f:599"), "599");
  EXPECT_EQ(Rows(t, {.reversed = true, .columns = {"f:7", "f:a"}}).at(1), key + " f:7=7");
  t.Apply(Mutation(key).DeleteFamily("f"));
  EXPECT_TRUE(t.Get(key, {.columns = {"f:599"}}).rows.empty());
  EXPECT_EQ(Rows(t).size(), 2);
}

INSTANTIATE_TEST_SUITE_P(All, TableContract, EveryStore());

}  // namespace
}  // namespace tusk::test
