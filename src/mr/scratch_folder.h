#pragma once

#include "tusk/file_system.h"

namespace tusk::mr {

// Whether `path` is within a ScratchFolder of this process, and so passes between chained jobs.
bool IsInScratchFolder(Text path);

// The user's private folder for tusk on the default file system, which this makes.
Location ClusterHome();
// A folder in that, which is never published.
std::unique_ptr<StagedFolder> NewClusterScratch();

}  // namespace tusk::mr
