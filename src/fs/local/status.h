#pragma once

// What the local and the embedded file systems both ask of the kernel.

#include <sys/stat.h>

#include <string>
#include <vector>

#include "fs/local/descriptor.h"
#include "tusk/file_system.h"

namespace tusk {

// All but the attributes.
FileStatus ToStatus(std::string path, const struct stat& status);

// The name, or else the number.
std::string UserName(uid_t user);
std::string GroupName(gid_t group);

// In byte order, without . and ..
std::vector<std::string> NamesIn(const Descriptor& folder);
std::vector<std::string> UnsortedNamesIn(const Descriptor& folder);

Capacity CapacityOf(const std::string& path);
void ChangeTimes(const Descriptor& file, const StatusChange& change);

// Reads `file` as FileSystem::Open promises.
std::unique_ptr<InputStream> ReadFile(Descriptor file, const FileStatus& listed, uint64_t offset);

// Renames, and with RENAME_NOREPLACE does so even where the file system lacks that flag. Returns
// zero or an errno.
int RenameAt(int from_folder, const std::string& from, int to_folder, const std::string& to,
             unsigned flags);

}  // namespace tusk
