#include "fs/local/status.h"

#include <dirent.h>
#include <fcntl.h>
#include <grp.h>
#include <pwd.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdio>
#include <map>
#include <mutex>

namespace tusk {
namespace {

constexpr int64_t kNsPerSecond = 1'000'000'000;

class FileReader final : public InputStream {
 public:
  FileReader(Descriptor file, FileStatus listed, uint64_t offset)
      : file_(std::move(file)), listed_(std::move(listed)), offset_(offset) {}

  size_t Read(char* to, size_t size) override {
    size = std::min<uint64_t>(size, listed_.size - offset_);
    if (size == 0) return 0;
    const size_t got = file_.ReadAt(offset_, to, size);
    offset_ += got;
    // Checked after the read, so that every byte returned is from before any change.
    struct stat status{};
    if (fstat(file_.number(), &status) != 0) throw Error::FromErrno(errno, "read", file_.path());
    const FileStatus now = ToStatus({}, status);
    const bool rewritten = now.size == listed_.size && now.modified_ns != listed_.modified_ns;
    if (got == 0 || now.size < listed_.size || rewritten || now.id != listed_.id) {
      throw Error(ErrorCode::kIo, "read", file_.path(),
                  "it shrank or was rewritten while it was being read; run the job again");
    }
    return got;
  }

 private:
  Descriptor file_;
  FileStatus listed_;
  uint64_t offset_;
};

// Looking a name up reads files or asks a server, so each is looked up once.
template <class Entry, class Id>
std::string CachedName(Id id, Entry* (*look_up)(Id), char* Entry::* field) {
  static std::mutex mutex;
  static std::map<Id, std::string> names;
  const std::scoped_lock lock(mutex);
  std::string& name = names[id];
  if (name.empty()) {
    const Entry* const entry = look_up(id);
    name = entry == nullptr ? std::to_string(id) : entry->*field;
  }
  return name;
}

timespec ToTimespec(const std::optional<int64_t>& time_ns) {
  if (!time_ns) return {.tv_sec = 0, .tv_nsec = UTIME_OMIT};
  const int64_t fraction = (*time_ns % kNsPerSecond + kNsPerSecond) % kNsPerSecond;
  return {.tv_sec = (*time_ns - fraction) / kNsPerSecond, .tv_nsec = fraction};
}

}  // namespace

FileStatus ToStatus(std::string path, const struct stat& status) {
  FileType type = FileType::kStream;
  if (S_ISREG(status.st_mode)) type = FileType::kFile;
  if (S_ISDIR(status.st_mode)) type = FileType::kFolder;
  if (S_ISLNK(status.st_mode)) type = FileType::kBrokenLink;
  return {.path = std::move(path),
          .type = type,
          .size = static_cast<uint64_t>(status.st_size),
          .modified_ns = status.st_mtim.tv_sec * kNsPerSecond + status.st_mtim.tv_nsec,
          .accessed_ns = status.st_atim.tv_sec * kNsPerSecond + status.st_atim.tv_nsec,
          .id = status.st_ino ^ status.st_dev << 48};
}

std::string UserName(uid_t user) { return CachedName(user, getpwuid, &passwd::pw_name); }
std::string GroupName(gid_t group) { return CachedName(group, getgrgid, &group::gr_name); }

std::vector<std::string> NamesIn(const Descriptor& folder) {
  std::vector<std::string> names = UnsortedNamesIn(folder);
  std::ranges::sort(names);
  return names;
}

std::vector<std::string> UnsortedNamesIn(const Descriptor& folder) {
  const int copy = openat(folder.number(), ".", O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  if (copy < 0) throw Error::FromErrno(errno, "list", folder.path());
  const std::unique_ptr<DIR, int (*)(DIR*)> listing(fdopendir(copy), closedir);
  if (!listing) throw std::bad_alloc();
  std::vector<std::string> names;
  while (true) {
    errno = 0;
    const dirent* const entry = readdir(listing.get());
    if (entry == nullptr) break;
    const Text name = entry->d_name;
    if (name != "." && name != "..") names.emplace_back(name);
  }
  if (errno != 0) throw Error::FromErrno(errno, "list", folder.path());
  return names;
}

Capacity CapacityOf(const std::string& path) {
  struct statvfs volume{};
  if (statvfs(path.c_str(), &volume) != 0) throw Error::FromErrno(errno, "look at", path);
  return {.total = volume.f_blocks * volume.f_frsize,
          .available = volume.f_bavail * volume.f_frsize};
}

void ChangeTimes(const Descriptor& file, const StatusChange& change) {
  const std::array times = {ToTimespec(change.accessed_ns), ToTimespec(change.modified_ns)};
  if (futimens(file.number(), times.data()) != 0)
    throw Error::FromErrno(errno, "change", file.path());
}

std::unique_ptr<InputStream> ReadFile(Descriptor file, const FileStatus& listed, uint64_t offset) {
  return std::make_unique<FileReader>(std::move(file), listed, std::min(offset, listed.size));
}

int RenameAt(int from_folder, const std::string& from, int to_folder, const std::string& to,
             unsigned flags) {
  if (renameat2(from_folder, from.c_str(), to_folder, to.c_str(), flags) == 0) return 0;
  if (flags != RENAME_NOREPLACE || (errno != EINVAL && errno != ENOSYS)) return errno;
  if (faccessat(to_folder, to.c_str(), F_OK, AT_SYMLINK_NOFOLLOW) == 0) return EEXIST;
  return renameat2(from_folder, from.c_str(), to_folder, to.c_str(), 0) == 0 ? 0 : errno;
}

}  // namespace tusk
