// Random filters, on the embedded store and on a real HBase.

#include "base/strings.h"
#include "support/stores.h"

namespace tusk::test {
namespace {

class FilterMaker {
 public:
  explicit FilterMaker(Random& random) : random_(random) {}

  std::string Any() {
    const size_t shape = random_.Below(8);
    if (shape == 0) return Whole();
    if (shape == 1) return Concat(random_.Pick({"SKIP ", "WHILE "}), Test());
    if (shape == 2) return Concat(Test(), " OR ", Test());
    if (shape == 3) return Concat("(", Test(), " OR ", Test(), ") AND ", Whole());
    return random_.OneIn(2) ? Concat(Test(), " AND ", Whole()) : Concat(Whole(), " AND ", Test());
  }

 private:
  std::string Word(Text letters) {
    return Concat("'", random_.String(1 + random_.Below(2), letters), "'");
  }
  std::string Compared(Text letters) {
    const std::string operand = random_.String(1 + random_.Below(2), letters);
    if (random_.OneIn(3))
      return Concat(random_.Pick({"=", "!="}), ", '", random_.Pick({"substring:", "regexstring:^"}),
                    operand, "'");
    return Concat(random_.Pick({"<", "<=", "=", "!=", ">=", ">"}), ", '",
                  random_.Pick({"binary:", "binaryprefix:"}), operand, "'");
  }
  std::string Flag() { return random_.Pick({"true", "false"}); }
  std::string Column() { return Concat(random_.Pick({"'f', ", "'g', "}), Word("pq")); }

  // It judges each cell by itself.
  std::string Test() {
    return random_.Pick<std::string>({
        Concat("RowFilter(", Compared("abc"), ")"),
        Concat("PrefixFilter(", Word("abc"), ")"),
        Concat("FamilyFilter(", Compared("fg"), ")"),
        Concat("QualifierFilter(", Compared("pq"), ")"),
        Concat("ValueFilter(", Compared("xy"), ")"),
        Concat("ColumnPrefixFilter(", Word("pq"), ")"),
        Concat("MultipleColumnPrefixFilter('pq', 'q", random_.String(random_.Below(2), "pq"), "')"),
        Concat("ColumnRangeFilter(", Word("p"), ", ", Flag(), ", ", Word("q"), ", ", Flag(), ")"),
        Concat("ColumnValueFilter(", Column(), ", ", Compared("xy"), ")"),
        Concat("TimestampsFilter(", 1 + random_.Below(3), ", 4)"),
    });
  }

  std::string Whole() {
    return random_.Pick<std::string>({
        Test(),
        Concat("InclusiveStopFilter(", Word("abc"), ")"),
        Concat("PageFilter(", 1 + random_.Below(4), ")"),
        Concat("KeyOnlyFilter(", Flag(), ")"),
        "FirstKeyOnlyFilter()",
        Concat("ColumnPaginationFilter(", 1 + random_.Below(3), ", ", random_.Below(3), ")"),
        Concat("SingleColumnValueFilter(", Column(), ", ", Compared("xy"), ", ", Flag(), ", ",
               Flag(), ")"),
        Concat("SingleColumnValueExcludeFilter(", Column(), ", ", Compared("xy"), ")"),
        Concat("DependentColumnFilter(", Column(), ", ", Flag(), ")"),
    });
  }

  Random& random_;
};

TEST(TableFilters, GiveTheSameCellsAsOnHbase) {
  if (!HasTestCluster()) GTEST_SKIP() << "needs scripts/test --cluster";
  Random random(1);
  std::vector<Mutation> rows;
  while (rows.size() < 150) {
    rows.emplace_back(random.String(1 + random.Below(2), "abc"))
        .Put(Concat(random.Pick({"f:", "g:"}), random.String(1 + random.Below(2), "pq")),
             random.String(1 + random.Below(2), "xy"), static_cast<int64_t>(1 + random.Below(4)));
  }
  const TemporaryFolder folder;
  const std::array stores = {table::NewEmbeddedStore(folder.Path("tables")), ConnectToHbase({})};
  for (const auto& store : stores) {
    Empty(*store);
    store->Create({"t", {{"f", {{"VERSIONS", "4"}}}, {"g", {{"VERSIONS", "4"}}}}},
                  std::array<std::string, 2>{"ab", "c"});
    store->Open("t")->Apply(rows);
  }
  for (int i = 0; i < 3000; ++i) {
    const Scan scan = {.reversed = random.OneIn(4),
                       .versions = random.Pick<uint32_t>({1, 1, 3}),
                       .filter = FilterMaker(random).Any()};
    EXPECT_TRUE(Rows(*stores[0]->Open("t"), scan, true) == Rows(*stores[1]->Open("t"), scan, true))
        << scan.filter << ", reversed " << scan.reversed << ", versions " << scan.versions;
  }
}

}  // namespace
}  // namespace tusk::test
