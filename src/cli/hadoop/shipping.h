#pragma once

#include <string>

#include "tusk/config.h"

namespace tusk::cli {

// Fills a new folder with the files and the unpacked archives that the job's properties list. Every
// file in it can be run, and none can be written.
void ShipFiles(const Config& config, const std::string& folder);

}  // namespace tusk::cli
