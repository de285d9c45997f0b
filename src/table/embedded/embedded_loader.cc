// A load builds a generation of its own. That becomes the table if there are no rows to keep, and
// is otherwise merged in.

#include <algorithm>
#include <set>

#include "base/machine.h"
#include "base/strings.h"
#include "table/embedded/editing.h"
#include "table/embedded/embedded_table.h"
#include "table/embedded/rows.h"

namespace tusk::table {
namespace {

bool IsEmpty(View& view) {
  const Block first = view.BlockAt("");
  return first.body.empty() && first.high.empty();
}

class EmbeddedLoader final : public TableLoader {
 public:
  EmbeddedLoader(const Catalog& catalog, Text name, LoadOptions options)
      : catalog_(catalog), name_(CheckTableName(name)), options_(std::move(options)) {
    Contents contents = catalog.Read();
    if (options_.creates && !contents.tables.contains(name_)) {
      contents.CheckNewTable(name_);
    } else {
      rules_ = TableHandle(catalog, name_).Read()->state().rules;
      rules_->CheckWritable();
    }
    for (const std::string& family : options_.families) AddFamily(family);
    draft_ = catalog.NewDraft();
  }

  // The cells that have no time are stored as having the usual one, which is chosen at the commit.
  void Encode(std::span<const Row> rows, detail::ByteBuilder& out) const override {
    PieceBuilder builder(kNow, out);
    std::vector<Cell> sorted;
    std::span<const Cell> ordered;
    const Row* last = nullptr;
    for (const Row& row : rows) {
      CheckLoadedRow(row, last);
      // Most rows have the same columns as the last, and so are as well ordered.
      const bool is_in_order =
          HaveIdenticalColumns(row.cells, ordered) ||
          std::ranges::adjacent_find(row.cells, std::greater_equal(), [](const Cell& cell) {
            return ColumnOf(cell);
          }) == row.cells.end();
      if (is_in_order) ordered = row.cells;
      builder.Add({row.key, is_in_order ? row.cells : Prepare(row, sorted)});
      last = &row;
    }
    builder.Flush();
  }

  void Write(Text encoded) override {
    for (Unpacker in(encoded); !in.done();) {
      reader_.Start(Piece::Take(in).body, kNow);
      for (const Column& column : reader_.columns()) AddFamily(column.family);
    }
    size_ += encoded.size();
    draft_->Add(encoded);
  }

  void Commit() override {
    if (!options_.creates || !Create()) AddToExisting();
  }

 private:
  std::span<const Cell> Prepare(const Row& row, std::vector<Cell>& sorted) const {
    sorted.assign(row.cells.begin(), row.cells.end());
    SortCells(sorted);
    // Beside a version that has a time, one without needs its own now, to be in order.
    for (size_t i = 1; i < sorted.size(); ++i) {
      if (sorted[i - 1].timestamp == kNow && ColumnOf(sorted[i - 1]) == ColumnOf(sorted[i]))
        sorted[i - 1].timestamp = started_ms_;
    }
    SortCells(sorted);
    return sorted;
  }

  void AddFamily(Text family) {
    if (families_.contains(family)) return;
    rules_ ? static_cast<void>(rules_->Family(family)) : CheckFamilyName(family);
    families_.emplace(family);
  }

  // Returns false if there is such a table.
  bool Create() {
    if (!options_.must_create && catalog_.Read().tables.contains(name_)) return false;
    TableState state = {.rules = std::make_shared<TableRules>(SchemaForLoad(name_, families_))};
    Finish(state, /*durably=*/true);
    catalog_.Change(
        [this](Contents& contents, const std::string& made) {
          contents.CheckNewTable(name_);
          contents.tables[name_] = made;
        },
        draft_.get());
    return true;
  }

  // Advances the clock of `state`.
  void Finish(TableState& state, bool durably) {
    const int64_t time = state.clock.StampLoad();
    draft_->Finish({.rules = state.rules, .usual_timestamp = time, .clock = state.clock}, durably);
  }

  void AddToExisting() {
    TableHandle table(catalog_, name_);
    const Generation::Lease view = table.Seize();
    view->rules().CheckWritable();
    for (const std::string& family : families_) view->rules().Family(family);
    const bool keeps_rows = !options_.replaces && !IsEmpty(*view);
    Finish(view->state(), /*durably=*/!keeps_rows);
    if (!keeps_rows) return table.ReplaceWith(*draft_);

    const Generation::Lease added = Generation::Open(draft_->folder().path())->Read();
    if (MergeInPlace(*added, *view)) return;
    const std::unique_ptr<Draft> merged = catalog_.NewDraft();
    merged->AddRows(*view, added.get(), view->rules(), Cleaning::kFlush);
    merged->Finish(view->state());
    table.ReplaceWith(*merged);
  }

  // Returns false, with nothing changed, if the pages that it would touch might not fit in memory.
  bool MergeInPlace(View& added, View& view) const {
    constexpr size_t kCostOfRow = size_t{128} << 10;  // The kernel maps pages around the one read.
    constexpr size_t kGrowthAsCells = 32;
    const uint64_t table_size = view.transaction().database().size();
    if (size_ * kGrowthAsCells > options_.memory / 4) return false;
    std::deque<std::vector<Cell>> cells;
    std::vector<Row> rows;
    RowCursor cursor(added, {}, /*reversed=*/false, nullptr);
    for (Text key; cursor.Next(key, cells.emplace_back());) rows.push_back({key, cells.back()});
    if (std::min(rows.size() * kCostOfRow, 3 * table_size) > options_.memory / 2) return false;
    StoreRows(view, rows);
    view.state().may_be_replaced = false;
    view.Commit();
    return true;
  }

  const Catalog& catalog_;
  const std::string name_;
  const LoadOptions options_;
  const int64_t started_ms_ = NowNs() / 1'000'000;
  std::shared_ptr<const TableRules> rules_;  // If the table was there at the start.
  std::unique_ptr<Draft> draft_;
  std::set<std::string, std::less<>> families_;
  BlockReader reader_;
  uint64_t size_ = 0;
};

}  // namespace

std::unique_ptr<TableLoader> NewEmbeddedLoader(const Catalog& catalog, Text name,
                                               const LoadOptions& options) {
  return std::make_unique<EmbeddedLoader>(catalog, name, options);
}

}  // namespace tusk::table
