#pragma once

#include <memory>
#include <string>

#include "tusk/stream.h"

namespace tusk::cli::hbase {

// The text of a file that the user has named, such as a script, as UTF-8.
std::unique_ptr<InputStream> OpenTextFile(const std::string& name);

}  // namespace tusk::cli::hbase
