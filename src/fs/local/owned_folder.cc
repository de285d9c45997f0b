#include "fs/local/owned_folder.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/random.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <filesystem>

#include "tusk/error.h"
#include "tusk/file_system.h"

namespace tusk {
namespace {

constexpr size_t kSuffixSize = 12;
constexpr Text kSuffixCharacters = "0123456789abcdef";

Descriptor OpenFolder(const std::string& path) {
  return {open(path.c_str(), O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC), path};
}

// Whether the path still leads to this folder.
bool IsInPlace(const Descriptor& folder) {
  struct stat opened{};
  struct stat named{};
  return folder.number() >= 0 && fstat(folder.number(), &opened) == 0 &&
         lstat(folder.path().c_str(), &named) == 0 && opened.st_ino == named.st_ino;
}

bool IsOurs(const Descriptor& folder) {
  struct stat status{};
  return folder.number() >= 0 && fstat(folder.number(), &status) == 0 && status.st_uid == geteuid();
}

}  // namespace

std::string RandomSuffix() {
  std::array<unsigned char, kSuffixSize> bytes{};
  if (getentropy(bytes.data(), bytes.size()) != 0) throw Error::FromErrno(errno, "get", "entropy");
  std::string suffix;
  for (const unsigned char byte : bytes) suffix += kSuffixCharacters[byte % 16];
  return suffix;
}

OwnedFolder::OwnedFolder(const std::string& parent, const std::string& prefix, mode_t mode) {
  // Until it is locked, a new folder looks abandoned, and another process may remove it.
  do {
    const std::string path = JoinPath(parent, prefix + RandomSuffix());
    if (mkdir(path.c_str(), mode) != 0) throw Error::FromErrno(errno, "write in", parent);
    folder_ = OpenFolder(path);
    if (folder_.number() < 0 && errno != ENOENT) throw Error::FromErrno(errno, "open", path);
    // Where locks do not work, nobody else gets one either, and the folder is left alone.
    TEMP_FAILURE_RETRY(flock(folder_.number(), LOCK_EX));
  } while (!IsInPlace(folder_));
}

OwnedFolder::~OwnedFolder() {
  if (folder_.number() >= 0) RemoveTree(path());
}

void OwnedFolder::RemoveAbandoned(const std::string& parent, const std::string& prefix,
                                  const std::function<bool(Text name)>& is_spared) {
  std::error_code unreadable;
  for (const auto& entry : std::filesystem::directory_iterator(parent, unreadable)) {
    const Text name = BaseName(entry.path().native());
    if (name.size() != prefix.size() + kSuffixSize || !name.starts_with(prefix) ||
        name.find_first_not_of(kSuffixCharacters, prefix.size()) != Text::npos ||
        (is_spared && is_spared(name))) {
      continue;
    }
    const Descriptor folder = OpenFolder(entry.path());
    if (IsOurs(folder) && flock(folder.number(), LOCK_EX | LOCK_NB) == 0 && IsInPlace(folder)) {
      RemoveTree(folder.path());
    }
  }
}

void MakeLocalFolders(const std::string& path, mode_t mode) {
  if (access(path.c_str(), F_OK) == 0) return;
  std::filesystem::path parent = path.starts_with('/') ? "" : ".";
  for (const auto& name : std::filesystem::path(path)) {
    const std::filesystem::path folder = parent / name;
    if (mkdir(folder.c_str(), mode) == 0) {
      SyncFolder(parent);
    } else if (errno != EEXIST) {
      throw Error::FromErrno(errno, "make the folder", path);
    }
    parent = folder;
  }
}

void RemoveTree(const std::string& path) noexcept {
  std::error_code ignored;
  std::filesystem::remove_all(path, ignored);
}

}  // namespace tusk
