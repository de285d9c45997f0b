#pragma once

#include "tusk/file_system.h"

namespace tusk {

// What HDFS would give for a file with those bytes and that block size.
struct FileChecksum {
  FileChecksum(FileSystem& files, const FileStatus& file);

  std::string algorithm;
  std::string bytes;
};

}  // namespace tusk
