#pragma once

// Jobs that read and write tables. docs/tables.md is the guide.

#include "tusk/cells.h"
#include "tusk/job.h"

namespace tusk::mr {

// Derive from this, and define `void Map(const Row& row, Context& context)`. To read less than the
// whole table, also define `static Scan Reads()`, which may take the job's Config.
template <class Key, class Value>
struct TableMapper : LineMapper<Key, Value> {
  using Record = Row;
  using ScanType = Scan;
};

// Its context takes `Write(Mutation(row).Put(column, value))`. So does that of a mapper whose
// output types are Text and Cells.
template <class Key, class Value>
using TableReducer = Reducer<Key, Value, Text, Cells>;

}  // namespace tusk::mr
