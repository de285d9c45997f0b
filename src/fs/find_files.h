#pragma once

#include <vector>

#include "tusk/file_system.h"

namespace tusk {

// The paths that match one of Hadoop's globs (* ? [a-z] [^a] {a,b} and backslash), in byte order.
std::vector<FileStatus> Glob(FileSystem& file_system, Text pattern, bool matches_dot_files);

// Whether one name matches a glob. `flags` are fnmatch's.
bool MatchesGlob(Text pattern, const std::string& name, int flags);

// For the end of a message: a new line that says so if the path exists on the other file system.
std::string HintAtOtherFileSystem(const Location& missing);

// The files that an input stands for: the path itself if it exists, or else its matches as a glob,
// with every folder replaced by the tree under it. Throws if that is no file at all. Files named
// `.*`, `_*` or `*._COPYING_` are read only when they are named outright.
std::vector<FileStatus> FindInputFiles(const Location& input);

// A folder's entries in the order that Hadoop lists them.
std::vector<FileStatus> ListAsHadoop(FileSystem& file_system, const std::string& folder);

enum class Subfolders : uint8_t { kRefuse, kSkip, kRead };

// The files that an input stands for in Hadoop: it is always a glob, names that start with . or _
// are never read, and a folder may be empty. Failures have Hadoop's words.
std::vector<FileStatus> FindHadoopInputFiles(const Location& input, Subfolders subfolders);

}  // namespace tusk
