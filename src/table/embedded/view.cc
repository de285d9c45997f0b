#include "table/embedded/view.h"

#include "table/embedded/damage.h"

namespace tusk::table {
namespace {

constexpr Text kStateKey("\0state", 6);

std::string EncodeSchema(const TableSchema& schema) {
  std::string out;
  AppendText(out, schema.name);
  AppendVarint(out, schema.enabled ? 1 : 0);
  AppendAttributes(out, schema.attributes);
  for (const auto& [name, attributes] : schema.families) {
    AppendText(out, name);
    AppendAttributes(out, attributes);
  }
  return out;
}

TableSchema DecodeSchema(Text stored) {
  Unpacker in(stored);
  TableSchema schema = {.name = std::string(in.TakeText()), .families = {}};
  schema.enabled = in.TakeVarint() != 0;
  schema.attributes = TakeAttributes(in);
  while (!in.done()) {
    const Text name = in.TakeText();
    schema.families.emplace(name, TakeAttributes(in));
  }
  return schema;
}

}  // namespace

void AppendAttributes(std::string& out, const TableAttributes& attributes) {
  AppendVarint(out, attributes.size());
  for (const auto& [name, value] : attributes) {
    AppendText(out, name);
    AppendText(out, value);
  }
}

TableAttributes TakeAttributes(Unpacker& in) {
  TableAttributes attributes;
  for (uint64_t count = in.TakeVarint(); count > 0; --count) {
    const Text name = in.TakeText();
    attributes.emplace(name, in.TakeText());
  }
  return attributes;
}

void CommitState(Transaction& transaction, const TableState& state) {
  std::string record(kSealSize, '\0');
  AppendVarint(record, transaction.last_commit() + 1);
  AppendVarint(record, state.may_be_replaced ? 1 : 0);
  AppendVarint(record, state.usual_timestamp);
  state.clock.AppendTo(record);
  record += EncodeSchema(state.rules->schema());
  Seal(record.data(), record.size());
  record.copy(transaction.Put(kStateKey, record.size()), record.size());
  transaction.Commit();
}

View::View(Database& database, bool writes) : transaction_(database, writes) { ReadState(); }

void View::Resume() {
  transaction_.Resume();
  if (transaction_.last_commit() != commit_) ReadState();
}

void View::ReadState() {
  const std::optional<Transaction::Entry> entry = transaction_.Seek(kStateKey);
  Unpacker in(Verified(entry && entry->key == kStateKey ? entry->value : Text()).substr(kSealSize));
  // If they differ, damage has led to a page of an earlier commit.
  commit_ = in.TakeVarint();
  if (commit_ != transaction_.last_commit()) ThrowDamaged(transaction_.database().folder());
  state_.may_be_replaced = in.TakeVarint() != 0;
  state_.usual_timestamp = static_cast<int64_t>(in.TakeVarint());
  state_.clock = Clock::Take(in);
  if (in.rest() == stored_schema_) return;
  stored_schema_ = in.rest();
  state_.rules = std::make_shared<TableRules>(DecodeSchema(stored_schema_));
}

Text View::Verified(Text stored) const {
  const std::string& folder = transaction_.database().folder();
  if (!Guarded(folder, [stored] { return IsSealed(stored); })) ThrowDamaged(folder);
  return stored;
}

Block View::BlockAt(Text position) { return BlockBefore(std::string(position) + '\0'); }

Block View::BlockBefore(Text position) {
  std::unique_lock lock(mutex_);
  const Text stored = FindBlock(transaction_, position);
  lock.unlock();
  const Block block = Block::Parse(Verified(stored));
  // Each block names its own bounds, so one that the index has lost cannot go unnoticed.
  const bool covers = position.empty()
                          ? block.high.empty()
                          : block.low < position && (block.high.empty() || position <= block.high);
  if (!covers) ThrowDamaged(transaction_.database().folder());
  return block;
}

std::vector<std::string> View::RangeStarts(uint64_t bytes) {
  const std::scoped_lock lock(mutex_);
  std::vector<std::string> starts(1);
  uint64_t size = 0;
  VisitBounds(transaction_, [&](Text bound, size_t block_size) {
    size += block_size;
    if (size < bytes || RowAt(bound) <= starts.back()) return;
    starts.push_back(RowAt(bound));
    size = 0;
  });
  return starts;
}

}  // namespace tusk::table
