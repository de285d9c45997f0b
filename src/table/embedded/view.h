#pragma once

#include <mutex>

#include "table/embedded/block_index.h"
#include "table/embedded/clock.h"
#include "table/schema.h"

namespace tusk::table {

// What is stored beside a table's blocks.
struct TableState {
  std::shared_ptr<const TableRules> rules;
  int64_t usual_timestamp = 0;  // Of the cells that state none.
  Clock clock{};
  // Set before the catalog is changed, so that those who have the table open look at it again.
  bool may_be_replaced = false;
};

void AppendAttributes(std::string& out, const TableAttributes& attributes);
TableAttributes TakeAttributes(Unpacker& in);

// Stores the state, and commits.
void CommitState(Transaction& transaction, const TableState& state);

// One state of a table, for reading or for changing. Threads may share one that reads.
class View {
 public:
  View(Database& database, bool writes);

  // For reading: lets go of the table, and takes up its latest state.
  void Pause() { transaction_.Pause(); }
  void Resume();

  TableState& state() { return state_; }
  const TableRules& rules() const { return *state_.rules; }
  Transaction& transaction() { return transaction_; }

  Block BlockAt(Text position);
  // The one with what comes just before `position`. If that is empty, the last.
  Block BlockBefore(Text position);
  std::vector<std::string> RangeStarts(uint64_t bytes);

  // For changing. The view is of no more use afterwards.
  void Commit() { CommitState(transaction_, state_); }

 private:
  void ReadState();
  Text Verified(Text stored) const;

  std::mutex mutex_;  // Guards the transaction's cursor.
  Transaction transaction_;
  uint64_t commit_ = 0;
  std::string stored_schema_;
  TableState state_;
};

}  // namespace tusk::table
