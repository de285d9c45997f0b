#pragma once

// Splits whose source is a file, or standard input.

#include "mr/formats.h"
#include "tusk/file_system.h"

namespace tusk::mr {

inline constexpr uint64_t kWholeSource = UINT64_MAX;

// `file.path` is a name for Resolve, and `source` is what messages and mappers call it.
Split SplitOfFile(const FileStatus& file, const std::string& source);
Split SplitOfStandardInput();

// The part of a whole file's split from `begin` to `end`.
Split SplitOfRange(Split whole, uint64_t begin, uint64_t end);

// Throws if the file has changed since it was listed.
std::unique_ptr<InputStream> OpenBytes(const Split& split, uint64_t offset);

// Whether it is in a ScratchFolder, and so is plain lines whatever the options say.
bool IsFromEarlierJob(const Split& split);
std::string DisplayName(const Split& split);

}  // namespace tusk::mr
