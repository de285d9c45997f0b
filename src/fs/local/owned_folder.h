#pragma once

#include <sys/types.h>

#include <functional>
#include <string>

#include "fs/local/descriptor.h"

namespace tusk {

// A temporary folder that its maker keeps locked. The kernel drops the lock when a process dies,
// however it dies, so others can tell an abandoned folder from one in use.
class OwnedFolder {
 public:
  // Makes `parent`/`prefix` followed by a random suffix.
  OwnedFolder(const std::string& parent, const std::string& prefix, mode_t mode);
  OwnedFolder(const OwnedFolder&) = delete;
  OwnedFolder& operator=(const OwnedFolder&) = delete;
  // Removes whatever is at path() by then, unless it was abandoned.
  ~OwnedFolder();

  // Removes this user's folders with that prefix whose makers have died.
  static void RemoveAbandoned(const std::string& parent, const std::string& prefix,
                              const std::function<bool(Text name)>& is_spared = {});

  // Unlocks it, and leaves it in place.
  void Abandon() { folder_ = {-1, std::string(path())}; }

  const std::string& path() const { return folder_.path(); }
  void Sync() const { folder_.Sync(); }

 private:
  Descriptor folder_;
};

// For a name that no other process will choose.
std::string RandomSuffix();

// As `mkdir -p`, and durable.
void MakeLocalFolders(const std::string& path, mode_t mode);

// As `rm -rf`. It reports nothing, since the next run tries again.
void RemoveTree(const std::string& path) noexcept;

}  // namespace tusk
