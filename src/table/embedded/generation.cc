#include "table/embedded/generation.h"

#include <algorithm>
#include <condition_variable>

#include "base/machine.h"
#include "table/embedded/editing.h"
#include "table/embedded/rows.h"

namespace tusk::table {
namespace {

// Gives a view's stored rows in order, and keeps few of its pages mapped.
class RowStream {
 public:
  explicit RowStream(View* view) : view_(view) {
    if (view != nullptr) cursor_.emplace(*view, RowRange(), /*reversed=*/false, nullptr);
    Advance();
  }

  bool done() const { return !cursor_; }

  void Advance() {
    constexpr size_t kMostMapped = size_t{8} << 20;
    cells.clear();
    if (cursor_ && !cursor_->Next(key, cells)) cursor_.reset();
    for (const Cell& cell : cells) mapped_ += key.size() + cell.value.size() + sizeof(int64_t);
    if (mapped_ < kMostMapped) return;
    view_->transaction().database().ReleasePages(key);
    mapped_ = 0;
  }

  Text key;
  std::vector<Cell> cells;

 private:
  View* view_;
  std::optional<RowCursor> cursor_;
  size_t mapped_ = 0;
};

}  // namespace

std::shared_ptr<Generation> Generation::Open(const std::string& folder) {
  // Closing a second copy of LMDB's lock file would drop the locks of the first.
  struct Registry {
    std::mutex mutex;
    std::condition_variable closed;
    std::map<std::string, std::weak_ptr<Generation>> open;
  };
  static auto& registry = *new Registry;  // A table may be open while the process exits.

  std::unique_lock lock(registry.mutex);
  for (; registry.open.contains(folder); registry.closed.wait(lock)) {
    if (std::shared_ptr<Generation> generation = registry.open[folder].lock()) return generation;
  }
  std::shared_ptr<Generation> generation(new Generation(folder), [folder](Generation* closing) {
    delete closing;
    const std::scoped_lock closing_lock(registry.mutex);
    registry.open.erase(folder);
    registry.closed.notify_all();
  });
  registry.open[folder] = generation;
  return generation;
}

void Generation::Return::operator()(View* view) const {
  constexpr size_t kMostIdle = 8;
  std::unique_ptr<View> owned(view);
  if (!is_kept) return;
  view->Pause();
  const std::scoped_lock lock(owner->mutex_);
  if (owner->idle_.size() < kMostIdle) owner->idle_.push_back(std::move(owned));
}

Generation::Lease Generation::Read() {
  std::unique_lock lock(mutex_);
  std::unique_ptr<View> view;
  if (!idle_.empty()) {
    view = std::move(idle_.back());
    idle_.pop_back();
  }
  lock.unlock();
  if (view) {
    view->Resume();
  } else {
    view = std::make_unique<View>(database_, /*writes=*/false);
  }
  return {view.release(), {shared_from_this(), /*is_kept=*/true}};
}

Generation::Lease Generation::Write() {
  return {new View(database_, /*writes=*/true), {shared_from_this()}};
}

Draft::Draft(const std::string& parent) : folder_(parent, std::string(kPrefix), 0700) {
  transaction_.emplace(database_.emplace(folder_.path(), Database::Use::kBuilding),
                       /*writes=*/true);
}

void Draft::Add(Text pieces) {
  // LMDB keeps a transaction's pages in memory.
  constexpr size_t kCommitSize = size_t{1} << 20;
  chain_.Add(*transaction_, pieces);
  uncommitted_ += pieces.size();
  if (uncommitted_ < kCommitSize) return;
  transaction_->Commit();
  database_->PrepareForMore();
  transaction_.emplace(*database_, /*writes=*/true);
  uncommitted_ = 0;
}

void Draft::AddRows(View& source, View* newer, const TableRules& rules, Cleaning how) {
  detail::ByteBuilder pieces;
  PieceBuilder builder(source.state().usual_timestamp, pieces);
  VersionTracker tracker(rules, NowNs() / 1'000'000);
  const bool drops_families = &rules != &source.rules();
  std::vector<Cell> merged;
  std::vector<Cell> kept;
  for (RowStream old(&source), added(newer); !old.done() || !added.done();) {
    const bool takes_old = !old.done() && (added.done() || old.key <= added.key);
    const bool takes_added = !added.done() && (old.done() || added.key <= old.key);
    merged.clear();
    MergeCells(takes_old ? old.cells : std::span<const Cell>(),
               takes_added ? added.cells : std::span<const Cell>(), merged);
    if (drops_families) {
      std::erase_if(
          merged, [&](const Cell& cell) { return !rules.schema().families.contains(cell.family); });
    }
    kept.clear();
    tracker.StartRow();
    Clean(merged, how, tracker, kept);
    builder.Add({takes_old ? old.key : added.key, kept});
    Add(pieces.view());
    pieces.Clear();
    if (takes_old) old.Advance();
    if (takes_added) added.Advance();
  }
  builder.Flush();
  Add(pieces.view());
}

void Draft::Finish(const TableState& state, bool durably) {
  chain_.Finish(*transaction_, "");
  TableState fresh = state;
  fresh.may_be_replaced = false;
  CommitState(*transaction_, fresh);
  if (durably) {
    database_->Sync();
    folder_.Sync();
  }
  transaction_.reset();
  database_.reset();
}

}  // namespace tusk::table
