#pragma once

// A generation is a folder that holds all of a table. Work on a whole table makes a new one, which
// the catalog then names in place of the old.

#include "fs/local/owned_folder.h"
#include "table/embedded/view.h"
#include "table/versions.h"

namespace tusk::table {

// Thread-safe.
class Generation : public std::enable_shared_from_this<Generation> {
 public:
  struct Return {
    std::shared_ptr<Generation> owner;
    bool is_kept = false;  // For the next read.

    void operator()(View* view) const;
  };
  using Lease = std::unique_ptr<View, Return>;

  // The same object for as long as the process uses that folder. Hold the catalog's lock.
  static std::shared_ptr<Generation> Open(const std::string& folder);

  const Database& database() const { return database_; }

  Lease Read();
  // Waits for any other writer, in any process.
  Lease Write();

 private:
  explicit Generation(const std::string& folder) : database_(folder, Database::Use::kShared) {}

  Database database_;
  std::mutex mutex_;                         // Guards the one below.
  std::vector<std::unique_ptr<View>> idle_;  // They are paused, so they hold no pages back.
};

// A generation that is being made. Unless the catalog takes it, it goes with this object.
class Draft {
 public:
  static constexpr Text kPrefix = "table-";

  explicit Draft(const std::string& parent);

  // Takes what a PieceBuilder made. Any thread may call it, one at a time.
  void Add(Text pieces);
  // Adds the rows of `source`, and over them those of `newer` if there is one.
  void AddRows(View& source, View* newer, const TableRules& rules, Cleaning how);
  // Nothing can be added afterwards.
  void Finish(const TableState& state, bool durably = true);

  OwnedFolder& folder() { return folder_; }

 private:
  OwnedFolder folder_;
  std::optional<Database> database_;
  std::optional<Transaction> transaction_;
  BlockChain chain_{""};
  size_t uncommitted_ = 0;
};

}  // namespace tusk::table
