#pragma once

#include "table/embedded/catalog.h"

namespace tusk::table {

// A table by name, through whichever generation holds it. Thread-safe.
class TableHandle {
 public:
  // Throws kNotFound. The catalog outlives this.
  TableHandle(const Catalog& catalog, Text name);

  const std::string& name() const { return name_; }

  Generation::Lease Read();
  Generation::Lease Write();
  // As Write, but nothing is to be committed. Until the view ends, the catalog may be changed so
  // that the table has another generation or none.
  Generation::Lease Seize();
  // The same, but it throws if the table is enabled.
  Generation::Lease SeizeDisabled();
  // For use while it is seized.
  void ReplaceWith(Draft& draft) const;

 private:
  Generation::Lease Current(Generation::Lease (Generation::*begin)());

  const Catalog& catalog_;
  const std::string name_;
  std::mutex mutex_;  // Guards the one below.
  std::shared_ptr<Generation> generation_;
};

std::unique_ptr<Table> OpenEmbeddedTable(const Catalog& catalog, Text name);
std::unique_ptr<TableLoader> NewEmbeddedLoader(const Catalog& catalog, Text name,
                                               const LoadOptions& options);
std::unique_ptr<TableStore> NewEmbeddedStore(std::string folder);

}  // namespace tusk::table
