#pragma once

// The tables of a real HBase, through its own protocols. docs/cluster.md says what differs.

#include "tusk/config.h"
#include "tusk/table.h"

namespace tusk::table {

// Connects on first use.
std::unique_ptr<TableStore> NewHbaseStore(const Config& site);

// Whether DefaultTableStore is such a one, and what its client goes by.
bool HbaseIsConfigured();
Config HbaseSite();
// Replaces HBASE_CONF_DIR, for a task on another machine. Call it before any thread starts.
void AdoptHbaseSite(Config site);

}  // namespace tusk::table
