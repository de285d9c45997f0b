#include "base/strings.h"
#include "fs/find_files.h"
#include "fs/paths.h"
#include "fuzz/targets.h"
#include "jobs/query/query.h"
#include "jobs/tables/column_spec.h"
#include "support/helpers.h"
#include "table/embedded/block.h"
#include "table/embedded/catalog.h"
#include "table/embedded/clock.h"
#include "table/embedded/damage.h"
#include "table/embedded/embedded_table.h"
#include "table/hbase/wire.h"

namespace tusk::fuzz {
namespace {

void ReadGlob(Text input) {
  const Halves halves = Cut(input, '\n');
  MatchesGlob(halves.head, std::string(halves.tail), 0);
  const std::optional<Uri> uri = ParseUri(halves.head);
  const std::string normal = NormalPath(uri ? uri->path : halves.head);
  Require(NormalPath(normal) == normal);
}

void ReadClauses(Text input) {
  namespace query = jobs::query;
  const uint8_t choice = TakeChoice(input);
  if (choice == 'c') {
    std::vector<std::string> items;
    for (const jobs::ColumnSpec& column : jobs::ParseColumns(input)) items.push_back(column.Item());
    Require(jobs::ParseColumns(Join(items, ",")).size() == items.size());
    return;
  }
  const std::vector<Text> clauses = SplitList(input, '\n');
  query::ParseQuery({clauses.begin(), clauses.end()}, choice == ',' ? ',' : '.',
                    [](const query::Reference& to) {
                      return query::Column{to.side.value_or(query::kR),
                                           to.place ? Concat("#", *to.place) : "=" + to.name};
                    });
}

const table::TableRules& Rules() {
  static const table::TableRules rules(
      {"t", {{"f", {{"VERSIONS", "2"}, {"TTL", "9"}, {"MIN_VERSIONS", "1"}}}, {"g", {}}}});
  return rules;
}

std::vector<Cell> SomeCells() {
  return {{"f", "", "", 9, 0, CellKind::kDeleteColumn},
          {"f", "a", "new", 2},
          {"f", "a", "old", 1, 5},
          {"g", "b", "8 bytes!", 2}};
}

void ReadFilter(Text input) {
  const Scan scan = {.reversed = TakeChoice(input) % 2 == 1, .filter = std::string(input)};
  table::Selection selection(scan, Rules());
  for (const Text row : {"a", "b"}) {
    std::vector<Cell> cells = SomeCells();
    selection.Apply(row, cells, 0);
    Require(std::ranges::is_sorted(cells, table::CellBefore));
  }
  if (input.empty()) return;
  table::hbase::RunsOnServer(table::ParseFilter(input), scan.reversed);
  table::hbase::EncodeFilter(table::ParseFilter(input));
}

const test::TemporaryFolder& StoreFolder() {
  static const test::TemporaryFolder folder;
  return folder;
}

// Each is given a right checksum, or it would go no further.
void ReadStoreValue(Text input) {
  const uint8_t choice = TakeChoice(input);
  std::string sealed = Concat(std::string(table::kSealSize, '\0'), input);
  table::Seal(sealed.data(), sealed.size());
  if (choice == 'c') {
    StoreFolder().Write("catalog", "tusk table store 1\n" + sealed);
    table::Catalog(StoreFolder().Path("")).Read();
    return;
  }
  if (choice == 's') {
    table::Unpacker in(input);
    table::Clock::Take(in);
    const table::TableRules rules({"t", {{"f", table::TakeAttributes(in)}}});
    return;
  }
  const Scan scan = {.versions = 2, .raw = choice == 'r'};
  table::Selection selection(scan, Rules());
  const table::Block block = table::Block::Parse(sealed);
  table::BlockReader reader;
  reader.Start(block.body, 7);
  for (table::BlockReader::Fragment row; reader.Next(row);) {
    std::vector<Cell> cells;
    reader.Decode(row.cells, cells);
    table::IsInside(block.high, row.key);
    selection.Apply(row.key, cells, 0);
    for (const Cell& cell : cells) Concat(cell.qualifier, cell.value);
  }
}

std::vector<std::string> StoreSeeds() {
  detail::ByteBuilder pieces;
  table::PieceBuilder builder(2, pieces);
  const std::vector<Cell> cells = SomeCells();
  for (const Text row : {"a", "b"}) builder.Add({row, cells});
  builder.Flush();
  table::Unpacker in(pieces.view());
  const std::string block = Concat(
      "\x01"
      "a\x01z",
      table::Piece::Take(in).body);

  const test::TemporaryFolder folder;
  const std::unique_ptr<TableStore> store = table::NewEmbeddedStore(folder.Path("t"));
  store->Create(Rules().schema());
  store->Snapshot("t", "s");
  const std::string catalog = ReadWholeFile(folder.Path("t/catalog"));
  std::string state = "s";
  table::Clock().AppendTo(state);
  table::AppendAttributes(state, Rules().schema().families.at("f"));
  return {Concat("b", block), Concat("r", block),
          Concat("c", Cut(catalog, '\n').tail.substr(table::kSealSize)), state};
}

}  // namespace

const Target kGlobs = {"globs", ReadGlob, []() -> std::vector<std::string> {
                         return {"a{b,{c,d}*}\\{[^x-z]?\nacq{a1", "hdfs://host:1//a/./../b/\nb"};
                       }};

const Target kClauses = {"clauses", ReadClauses, []() -> std::vector<std::string> {
                           return {".join:R2=S3\nres:R4,S5",
                                   ".groupby:R2\nres:count,avg(R3),max(R.pay)",
                                   ",select:R1,gt,-5e2\ndistinct:R2,R3",
                                   ".left-join:R0=S0,R1=S1\nselect:S2,ne,text\nres=R0,S1",
                                   "cKEY:int,f:a,-,f:b\\x2c:float,g:"};
                         }};

const Target kFilters = {
    "filters", ReadFilter, []() -> std::vector<std::string> {
      return {
          "0PrefixFilter('a') AND (SKIP ValueFilter(!=, 'substring:It''s') OR KeyOnlyFilter(true))",
          "1WHILE RowFilter(=, 'regexstring:^a') AND PageFilter(2) OR TimestampsFilter(1, 2)",
          "0SingleColumnValueExcludeFilter('g', 'b', <, 'long:7', true, false) AND PageFilter(1)",
          "0FirstKeyOnlyFilter()",
          "0ColumnRangeFilter('a', true, '', false) OR ColumnPaginationFilter(1, 1)",
          "0MultipleColumnPrefixFilter('a', 'b')",
          "1DependentColumnFilter('f', 'a', true, >=, 'binaryprefix:n') AND PageFilter(1)",
          "0InclusiveStopFilter('a') AND ColumnCountGetFilter(1)"};
    }};

const Target kStoreValues = {"store", ReadStoreValue, StoreSeeds};

}  // namespace tusk::fuzz
