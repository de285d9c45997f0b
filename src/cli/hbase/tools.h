#pragma once

#include "cli/hadoop/options.h"

namespace tusk::cli::hbase {

// The command lines of HBase's MapReduce tools. Each returns the exit status.
int RunImportTsv(Arguments arguments);
int RunRowCounter(Arguments arguments);

}  // namespace tusk::cli::hbase
