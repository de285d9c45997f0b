#pragma once

#include "cli/hadoop/options.h"

namespace tusk::cli::hbase {

// `hbase shell [-n] [SCRIPT [ARGUMENT]...]`. Returns the exit status.
int RunShell(Arguments arguments);

}  // namespace tusk::cli::hbase
