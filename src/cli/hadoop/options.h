#pragma once

#include <span>
#include <string>

#include "fs/site.h"

namespace tusk::cli {

using Arguments = std::span<const std::string>;

inline constexpr Text kJobTracker = "yarn.resourcemanager.address";
// Lists of what to ship to tasks. A plain path is local in the first two.
inline constexpr Text kLocalFiles = "tmpfiles";
inline constexpr Text kLocalArchives = "tmparchives";
inline constexpr Text kCacheFiles = "mapreduce.job.cache.files";
inline constexpr Text kCacheArchives = "mapreduce.job.cache.archives";

// Hadoop's usage errors have this exit status.
inline constexpr int kHadoopUsageStatus = 255;

// The settings of this installation, then the generic options at the front of `arguments`, which
// are removed from it.
Config TakeGenericOptions(Arguments& arguments);
bool IsGenericOption(Text word);

// What -D, -fs and -files do.
void SetProperty(Text name_and_value, Config& config);
void SetDefaultFileSystem(Text name, Config& config);
void AddToList(Text name, Text items, Config& config);

// Such as "1.5 K", as Hadoop writes sizes.
std::string HumanSize(uint64_t bytes);

}  // namespace tusk::cli
