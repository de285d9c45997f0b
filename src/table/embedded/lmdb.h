#pragma once

// LMDB, with errors as exceptions.

#include <cstdint>
#include <memory>
#include <mutex>
#include <optional>
#include <string>

#include "tusk/text.h"

// NOLINTBEGIN(readability-identifier-naming): the names are LMDB's.
struct MDB_env;
struct MDB_txn;
struct MDB_cursor;
// NOLINTEND(readability-identifier-naming)

namespace tusk::table {

// A process may have only one for each folder, and two may not be made for a folder at once.
class Database {
 public:
  enum class Use : uint8_t {
    kShared,
    kBuilding,  // It is new, nobody else has it, and nothing is durable until Sync.
  };

  Database(std::string folder, Use use);

  const std::string& folder() const { return folder_; }
  uint64_t size() const;

  // For kBuilding, between transactions. The first starts the writing that the second waits for.
  void PrepareForMore();
  void Sync();
  // Lets go of the pages that reads have mapped, which would otherwise count as this process's.
  void ReleasePages(Text within_map) const;

 private:
  friend class Transaction;

  void Check(int status, Text operation) const;
  void CheckHeaders() const;

  std::string folder_;
  std::unique_ptr<MDB_env, void (*)(MDB_env*)> environment_;
  int file_ = -1;
  uint64_t map_size_;
  std::once_flag opened_;
  unsigned tree_ = 0;
};

// For one thread at a time, and one that writes stays on the thread that began it. What it returns
// lasts until it ends or writes, and must be read under Guarded until its checksum has held.
class Transaction {
 public:
  struct Entry {
    Text key;
    Text value;
  };

  static constexpr size_t kLongestKey = 511;

  Transaction(Database& database, bool writes);
  Transaction(const Transaction&) = delete;
  Transaction& operator=(const Transaction&) = delete;
  ~Transaction();

  const Database& database() const { return database_; }
  // Of the last commit that it sees.
  uint64_t last_commit() const;

  // The first entry from `key` on, and the one after the last that was returned. The key of each is
  // a copy, which lasts until the next call.
  std::optional<Entry> Seek(Text key) { return Move(key, /*seeks=*/true); }
  std::optional<Entry> Next() { return Move({}, /*seeks=*/false); }

  // Returns the room for its value, to be filled before the next call.
  char* Put(Text key, size_t size);
  void Commit();

  // For reading: lets go of the state that it sees, and takes up the latest.
  void Pause();
  void Resume();

 private:
  std::optional<Entry> Move(Text key, bool seeks);

  Database& database_;
  bool writes_;
  MDB_txn* transaction_ = nullptr;
  MDB_cursor* cursor_ = nullptr;
  char key_[kLongestKey];
};

}  // namespace tusk::table
