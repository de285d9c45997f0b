#include <algorithm>

#include "base/machine.h"
#include "base/strings.h"
#include "table/embedded/embedded_table.h"

namespace tusk::table {
namespace {

std::shared_ptr<const TableRules> Edited(const TableRules& rules,
                                         const std::function<void(TableSchema&)>& edit) {
  TableSchema schema = rules.schema();
  edit(schema);
  return std::make_shared<TableRules>(std::move(schema));
}

class EmbeddedStore final : public TableStore {
 public:
  explicit EmbeddedStore(std::string folder) : catalog_(std::move(folder)) {}

  StoreStatus Status() override { return {.regions = Tables().size()}; }

  std::map<std::string, TableAttributes> Namespaces() override {
    const Contents contents = catalog_.Read();
    return {contents.namespaces.begin(), contents.namespaces.end()};
  }

  void CreateNamespace(Text name, const TableAttributes& attributes) override {
    CheckNamespaceName(name);
    Change([&](Contents& contents) {
      if (contents.namespaces.emplace(name, attributes).second) return;
      throw Error(ErrorCode::kExists, Concat("Namespace ", name, " already exists"));
    });
  }

  void AlterNamespace(Text name, const TableAttributes& attributes) override {
    Change([&](Contents& contents) { contents.Namespace(name) = attributes; });
  }

  void DropNamespace(Text name) override {
    if (name == kDefaultNamespace || name == kSystemNamespace) {
      throw Error(ErrorCode::kUnsupported,
                  Concat("Reserved namespace ", name, " cannot be removed."));
    }
    Change([name](Contents& contents) {
      contents.Namespace(name);
      const auto tables = std::ranges::count(
          contents.tables, name, [](const auto& table) { return NamespaceOf(table.first); });
      if (tables > 0) {
        throw Error(ErrorCode::kUnsupported,
                    Concat("Only empty namespaces can be removed. Namespace ", name, " has ",
                           tables, " tables"));
      }
      contents.namespaces.erase(std::string(name));
    });
  }

  std::vector<std::string> Tables() override {
    std::vector<std::string> names;
    for (const auto& [name, generation] : catalog_.Read().tables) names.push_back(name);
    SortAsListed(names);
    return names;
  }

  void Create(const TableSchema& schema, std::span<const std::string> splits) override {
    CheckSplits(splits);
    const TableState state = {.rules = std::make_shared<TableRules>(schema)};
    AddTable(state.rules->schema().name, *Copy(nullptr, state));
  }

  TableSchema Describe(Text table) override { return Open(table)->Schema(); }

  void Alter(const TableSchema& schema) override {
    TableHandle table(catalog_, schema.name);
    const Generation::Lease view = table.Seize();
    TableState state = view->state();
    state.rules = Edited(view->rules(), [&schema](TableSchema& altered) {
      altered.families = schema.families;
      altered.attributes = schema.attributes;
    });
    const auto keeps_cells = [&](const FamilyRules& old) {
      if (!schema.families.contains(old.name)) return false;
      // The two ways of deleting cannot be mixed.
      const FamilyRules& next = state.rules->Family(old.name);
      return next.deletes_at_once == old.deletes_at_once;
    };
    if (!std::ranges::all_of(view->rules().families(), keeps_cells))
      return table.ReplaceWith(*Copy(view.get(), state));
    view->state() = std::move(state);
    view->state().may_be_replaced = false;
    view->Commit();
  }

  void SetEnabled(Text table, bool enabled) override {
    const Generation::Lease view = TableHandle(catalog_, table).Write();
    view->state().rules =
        Edited(view->rules(), [enabled](TableSchema& schema) { schema.enabled = enabled; });
    view->Commit();
  }

  void Drop(Text table) override {
    const std::string name = CheckTableName(table);
    const Generation::Lease view = SeizeDisabled(name);
    Change([&name](Contents& contents) { contents.tables.erase(name); });
  }

  void Truncate(Text name, bool /*keeps_regions*/) override {
    TableHandle table(catalog_, name);
    const Generation::Lease view = table.SeizeDisabled();
    TableState state = view->state();
    state.rules = Edited(view->rules(), [](TableSchema& schema) { schema.enabled = true; });
    table.ReplaceWith(*Copy(nullptr, state));
  }

  void Flush(Text table) override { Rewrite(table, Cleaning::kFlush); }
  void MajorCompact(Text table) override { Rewrite(table, Cleaning::kMajor); }

  std::vector<SnapshotInfo> Snapshots() override {
    std::vector<SnapshotInfo> found;
    for (const auto& [name, snapshot] : catalog_.Read().snapshots)
      found.push_back({name, snapshot.table, snapshot.created_ms});
    return found;
  }

  void Snapshot(Text table, Text snapshot) override {
    CheckSnapshotName(snapshot);
    const Generation::Lease view = TableHandle(catalog_, table).Read();
    const auto add = [&](Contents& contents, const std::string& made) {
      const Contents::Snapshot entry = {made, view->rules().schema().name, NowNs() / 1'000'000};
      if (contents.snapshots.emplace(snapshot, entry).second) return;
      throw Error(ErrorCode::kExists, Concat("Snapshot '", snapshot, "' already exists"));
    };
    catalog_.Change(add, Copy(view.get(), view->state()).get());
  }

  void RestoreSnapshot(Text snapshot) override {
    const Generation::Lease saved = ReadSnapshot(snapshot);
    const std::string name = saved->rules().schema().name;
    if (!catalog_.Read().tables.contains(name)) return CloneSnapshot(snapshot, name);
    const Generation::Lease view = SeizeDisabled(name);
    TableState state = saved->state();
    state.rules = Edited(saved->rules(), [](TableSchema& schema) { schema.enabled = false; });
    if (view) state.clock = view->state().clock;
    catalog_.Change(
        [&name](Contents& contents, const std::string& made) { contents.Table(name) = made; },
        Copy(saved.get(), state).get());
  }

  void CloneSnapshot(Text snapshot, Text table) override {
    const Generation::Lease saved = ReadSnapshot(snapshot);
    TableState state = saved->state();
    state.rules = Edited(saved->rules(), [table](TableSchema& schema) {
      schema.name = table;
      schema.enabled = true;
    });
    AddTable(state.rules->schema().name, *Copy(saved.get(), state));
  }

  void DeleteSnapshot(Text snapshot) override {
    Change([snapshot](Contents& contents) {
      contents.SnapshotNamed(snapshot);
      contents.snapshots.erase(std::string(snapshot));
    });
  }

  std::unique_ptr<Table> Open(Text table) override { return OpenEmbeddedTable(catalog_, table); }

  std::unique_ptr<TableLoader> Load(Text table, const LoadOptions& options) override {
    return NewEmbeddedLoader(catalog_, table, options);
  }

 private:
  void Change(const std::function<void(Contents&)>& edit) const {
    catalog_.Change([&edit](Contents& contents, const std::string& /*draft*/) { edit(contents); });
  }

  // Of the rows of `source`, or of none.
  std::unique_ptr<Draft> Copy(View* source, const TableState& state,
                              Cleaning how = Cleaning::kFlush) const {
    std::unique_ptr<Draft> draft = catalog_.NewDraft();
    if (source != nullptr) draft->AddRows(*source, nullptr, *state.rules, how);
    draft->Finish(state);
    return draft;
  }

  void AddTable(const std::string& name, Draft& draft) const {
    catalog_.Change(
        [&name](Contents& contents, const std::string& made) {
          contents.CheckNewTable(name);
          contents.tables[name] = made;
        },
        &draft);
  }

  void Rewrite(Text name, Cleaning how) const {
    TableHandle table(catalog_, name);
    const Generation::Lease view = table.Seize();
    table.ReplaceWith(*Copy(view.get(), view->state(), how));
  }

  // Null if the table is too damaged to say whether it is enabled, so that it can still be removed.
  Generation::Lease SeizeDisabled(const std::string& name) const {
    catalog_.Read().Table(name);
    try {
      return TableHandle(catalog_, name).SeizeDisabled();
    } catch (const Error& error) {
      if (error.code() != ErrorCode::kCorrupt) throw;
      return {};
    }
  }

  Generation::Lease ReadSnapshot(Text name) const {
    return catalog_
        .Open([name](Contents& contents) { return contents.SnapshotNamed(name).generation; })
        ->Read();
  }

  Catalog catalog_;
};

}  // namespace

std::unique_ptr<TableStore> NewEmbeddedStore(std::string folder) {
  return std::make_unique<EmbeddedStore>(std::move(folder));
}

}  // namespace tusk::table
