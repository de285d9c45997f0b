// Preloaded into tusk to stand in for file systems and crashes that a test cannot otherwise have.
//
//   FAULT_PLAIN_RENAME   renameat2 refuses every flag, as it does on NFS
//   FAULT_DIE_AT_RENAME  the process is killed just before the rename with this number
//   FAULT_DIE_AT_SYNC    the process is killed just before it syncs a path that ends in this
//   FAULT_SYNC           fsync fails
//   FAULT_AT_CALL        the call on a file with this number fails, and says so on standard error
//   FAULT_LOG            each sync and rename is appended to this file

#include <dlfcn.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <csignal>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <string>

namespace {

void Log(const std::string& line) {
  if (const char* path = std::getenv("FAULT_LOG"))
    std::ofstream(path, std::ios::app) << line << '\n';
}

bool Fails(const char* name) {
  static const char* const chosen = std::getenv("FAULT_AT_CALL");
  static std::atomic<int> calls = 0;
  if (chosen == nullptr || std::to_string(++calls) != chosen) return false;
  const std::string line = std::string("fault in ") + name + "\n";
  syscall(SYS_write, STDERR_FILENO, line.data(), line.size());
  errno = EIO;
  return true;
}

}  // namespace

// Each of these takes at most six words, and so can be passed on without its own declaration.
#define MAY_FAIL(name)                                                                          \
  extern "C" long Call_##name(long, long, long, long, long, long) __asm__(#name);               \
  extern "C" long Call_##name(long a, long b, long c, long d, long e, long f) {                 \
    static const auto next = reinterpret_cast<decltype(&Call_##name)>(dlsym(RTLD_NEXT, #name)); \
    return Fails(#name) ? -1 : next(a, b, c, d, e, f);                                          \
  }

MAY_FAIL(access)
MAY_FAIL(fallocate)
MAY_FAIL(fdatasync)
MAY_FAIL(flock)
MAY_FAIL(fstat)
MAY_FAIL(fstatat)
MAY_FAIL(ftruncate)
MAY_FAIL(mkdir)
MAY_FAIL(mkdirat)
MAY_FAIL(open)
MAY_FAIL(openat)
MAY_FAIL(pread)
MAY_FAIL(pwrite)
MAY_FAIL(read)
MAY_FAIL(readv)
MAY_FAIL(rename)
MAY_FAIL(renameat)
MAY_FAIL(stat)
MAY_FAIL(sync_file_range)
MAY_FAIL(unlinkat)
MAY_FAIL(write)
MAY_FAIL(writev)

// NOLINTBEGIN(readability-identifier-naming,readability-inconsistent-declaration-parameter-name)
extern "C" int renameat2(int from_folder, const char* from, int to_folder, const char* to,
                         unsigned flags) noexcept {
  if (Fails("renameat2")) return -1;
  if (flags != 0 && std::getenv("FAULT_PLAIN_RENAME") != nullptr) {
    errno = EINVAL;
    return -1;
  }
  static int renames = 0;
  const char* const fatal = std::getenv("FAULT_DIE_AT_RENAME");
  if (fatal != nullptr && std::to_string(++renames) == fatal) kill(getpid(), SIGKILL);
  Log(std::string("rename ") + to);
  return static_cast<int>(syscall(SYS_renameat2, from_folder, from, to_folder, to, flags));
}

extern "C" int fsync(int file) {
  if (Fails("fsync")) return -1;
  if (std::getenv("FAULT_SYNC") != nullptr) {
    errno = EIO;
    return -1;
  }
  const std::string path = std::filesystem::read_symlink("/proc/self/fd/" + std::to_string(file));
  const char* const fatal = std::getenv("FAULT_DIE_AT_SYNC");
  if (fatal != nullptr && path.ends_with(fatal)) kill(getpid(), SIGKILL);
  Log("sync " + path);
  return static_cast<int>(syscall(SYS_fsync, file));
}
// NOLINTEND(readability-identifier-naming,readability-inconsistent-declaration-parameter-name)
