#pragma once

#include "table/hbase/writer.h"

namespace tusk::table::hbase {

// What they are given by reference outlives them. The names have been checked.
std::unique_ptr<Table> OpenTable(Cluster& cluster, Writer& writer, std::string name);
std::unique_ptr<TableLoader> NewLoader(TableStore& store, Writer& writer, std::string name,
                                       const LoadOptions& options);

}  // namespace tusk::table::hbase
