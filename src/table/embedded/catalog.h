#pragma once

#include <functional>

#include "table/embedded/generation.h"

namespace tusk::table {

// What the store holds. Tables and snapshots are the names of their generations.
struct Contents {
  struct Snapshot {
    std::string generation;
    std::string table;
    int64_t created_ms = 0;
  };

  // Each throws kNotFound.
  std::string& Table(Text name);
  Snapshot& SnapshotNamed(Text name);
  TableAttributes& Namespace(Text name);
  // Throws unless a table by that name can be made.
  void CheckNewTable(Text name);

  std::map<std::string, TableAttributes, std::less<>> namespaces = {
      {std::string(kDefaultNamespace), {}}, {std::string(kSystemNamespace), {}}};
  std::map<std::string, std::string, std::less<>> tables;
  std::map<std::string, Snapshot, std::less<>> snapshots;
};

// The one file that says what is in the store. Safe for many threads and processes. A table's write
// lock may be held during any call, but none may be taken within one.
class Catalog {
 public:
  // Nothing is made until something is written.
  explicit Catalog(std::string folder) : folder_(std::move(folder)) {}

  Contents Read() const;
  // Opens the generation that `choose` returns the name of.
  std::shared_ptr<Generation> Open(const std::function<std::string(Contents&)>& choose) const;
  std::shared_ptr<Generation> OpenTable(Text name) const;

  std::unique_ptr<Draft> NewDraft() const;
  // Durable and whole. `edit` is given the name of the draft, if there is one. Generations that are
  // no longer named are removed.
  void Change(const std::function<void(Contents&, const std::string& draft)>& edit,
              Draft* draft = nullptr) const;

 private:
  Descriptor Lock() const;
  void Make() const;
  void Write(const Contents& contents) const;
  void RemoveUnnamed(const Contents& contents) const;

  std::string folder_;
};

}  // namespace tusk::table
