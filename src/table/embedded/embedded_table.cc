#include "table/embedded/embedded_table.h"

#include "base/strings.h"
#include "table/embedded/editing.h"
#include "table/embedded/rows.h"

namespace tusk::table {
namespace {

// With a colon, even if the qualifier is empty.
Scan OnlyColumn(Text column) {
  const auto [family, qualifier] = ParseColumn(column);
  return {.columns = {Concat(family, ":", qualifier)}};
}

class FrozenTable final : public TableReader {
 public:
  explicit FrozenTable(std::shared_ptr<View> view) : view_(std::move(view)) {
    view_->rules().CheckEnabled();
  }

  TableSchema Schema() override { return view_->rules().schema(); }
  RowBatch Get(Text row, const Scan& what) override { return GetRow(*view_, row, what); }
  std::unique_ptr<Scanner> Read(const Scan& scan) override { return NewScanner(view_, scan); }
  std::vector<std::string> RangeStarts(uint64_t bytes) override {
    return view_->RangeStarts(bytes);
  }

 private:
  std::shared_ptr<View> view_;
};

class EmbeddedTable final : public Table {
 public:
  EmbeddedTable(const Catalog& catalog, Text name) : handle_(catalog, name) {}

  TableSchema Schema() override { return handle_.Read()->rules().schema(); }

  RowBatch Get(Text row, const Scan& what) override {
    const Generation::Lease view = handle_.Read();
    view->rules().CheckEnabled();
    return GetRow(*view, row, what);
  }

  std::unique_ptr<Scanner> Read(const Scan& scan) override {
    return FrozenTable(handle_.Read()).Read(scan);
  }
  std::vector<std::string> RangeStarts(uint64_t bytes) override {
    return Freeze()->RangeStarts(bytes);
  }
  std::unique_ptr<TableReader> Freeze() override {
    return std::make_unique<FrozenTable>(handle_.Read());
  }

  void Apply(std::span<const Mutation> batch) override {
    const Generation::Lease view = handle_.Write();
    Editor editor(*view);
    for (const Mutation& mutation : batch) editor.Apply(mutation);
    editor.Commit();
  }

  bool ApplyIf(const Condition& condition, const Mutation& mutation) override {
    const Generation::Lease view = handle_.Write();
    Editor editor(*view);
    const RowBatch found = editor.Get(mutation.row(), OnlyColumn(condition.column));
    const std::optional<Text> value = found.row().Get(condition.column);
    const bool holds =
        condition.value.empty()
            ? value.value_or("").empty() == (condition.comparison != Comparison::kNotEqual)
            : value && Satisfies(value->compare(condition.value), condition.comparison);
    if (!holds) return false;
    editor.Apply(mutation);
    editor.Commit();
    return true;
  }

  int64_t Increment(Text row, Text column, int64_t amount) override {
    return FromBytes<int64_t>(Update(row, column, [amount](std::optional<Text> value) {
      if (value && value->size() != sizeof(int64_t)) {
        throw Error(ErrorCode::kBadValue,
                    Concat("Field is not a long, it's ", value->size(), " bytes wide"));
      }
      int64_t sum = 0;
      if (__builtin_add_overflow(value ? FromBytes<int64_t>(*value) : 0, amount, &sum))
        RefuseOverflow();
      return ToBytes(sum);
    }));
  }

  std::string Append(Text row, Text column, Text suffix) override {
    return Update(row, column, [suffix](std::optional<Text> value) {
      return Concat(value.value_or(""), suffix);
    });
  }

 private:
  std::string Update(Text row, Text column,
                     const std::function<std::string(std::optional<Text>)>& next) {
    const Generation::Lease view = handle_.Write();
    Editor editor(*view);
    const RowBatch found = editor.Get(row, OnlyColumn(column));
    std::string value = next(found.row().Get(column));
    editor.Succeed(row, column, value, found.row());
    editor.Commit();
    return value;
  }

  TableHandle handle_;
};

}  // namespace

TableHandle::TableHandle(const Catalog& catalog, Text name)
    : catalog_(catalog), name_(CheckTableName(name)), generation_(catalog.OpenTable(name_)) {}

Generation::Lease TableHandle::Read() { return Current(&Generation::Read); }

Generation::Lease TableHandle::Write() {
  Generation::Lease view = Current(&Generation::Write);
  view->state().may_be_replaced = false;  // Whoever set it no longer has the lock.
  return view;
}

Generation::Lease TableHandle::Seize() {
  // Committing lets go of the lock, and another writer may get between.
  while (true) {
    Generation::Lease view = Current(&Generation::Write);
    if (std::exchange(view->state().may_be_replaced, true)) return view;
    view->Commit();
  }
}

Generation::Lease TableHandle::SeizeDisabled() {
  Read()->rules().CheckDisabled();  // Seizing slows reads until the next write.
  Generation::Lease view = Seize();
  view->rules().CheckDisabled();
  return view;
}

void TableHandle::ReplaceWith(Draft& draft) const {
  catalog_.Change(
      [this](Contents& contents, const std::string& made) { contents.Table(name_) = made; },
      &draft);
}

Generation::Lease TableHandle::Current(Generation::Lease (Generation::*begin)()) {
  while (true) {
    std::unique_lock lock(mutex_);
    const std::shared_ptr<Generation> generation = generation_;
    lock.unlock();
    Generation::Lease view = (*generation.*begin)();
    if (!view->state().may_be_replaced) return view;
    const std::shared_ptr<Generation> latest = catalog_.OpenTable(name_);
    if (latest == generation) return view;
    lock.lock();
    generation_ = latest;
  }
}

std::unique_ptr<Table> OpenEmbeddedTable(const Catalog& catalog, Text name) {
  return std::make_unique<EmbeddedTable>(catalog, name);
}

}  // namespace tusk::table
