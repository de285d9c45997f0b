#pragma once

#include "cli/hbase/value.h"

namespace tusk::cli::hbase {

// The options of `create` that say where a table's regions start.
inline constexpr Text kSplitOptions = "NUMREGIONS SPLITALGO SPLITS SPLITS_FILE";

// The rows that those name. None if `options` has none of them.
std::vector<std::string> SplitsIn(const Value& options);

}  // namespace tusk::cli::hbase
