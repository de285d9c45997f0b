#include "base/process.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <filesystem>
#include <system_error>

#include "base/strings.h"

namespace tusk {
namespace {

std::vector<char*> AsPointers(const std::vector<std::string>& words) {
  std::vector<char*> pointers;
  for (const std::string& word : words) pointers.push_back(const_cast<char*>(word.c_str()));
  pointers.push_back(nullptr);
  return pointers;
}

}  // namespace

Process::Process(const SpawnOptions& options) {
  // If it is ignored, as a parent may leave it, the kernel discards every child's status.
  struct sigaction on_child{};
  sigaction(SIGCHLD, nullptr, &on_child);
  if (on_child.sa_handler == SIG_IGN) static_cast<void>(signal(SIGCHLD, SIG_DFL));

  const std::vector<char*> words = AsPointers(options.words);
  const std::vector<char*> environment =
      options.environment ? AsPointers(*options.environment) : std::vector<char*>();
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  for (int stream = 0; const int source : options.streams) {
    if (source == SpawnOptions::kNullDevice) {
      posix_spawn_file_actions_addopen(&actions, stream, "/dev/null", O_RDWR, 0);
    } else if (source != stream) {
      posix_spawn_file_actions_adddup2(&actions, source, stream);
    }
    ++stream;
  }
  if (!options.folder.empty())
    posix_spawn_file_actions_addchdir_np(&actions, options.folder.c_str());

  sigset_t ignored_here;
  sigemptyset(&ignored_here);
  sigaddset(&ignored_here, SIGPIPE);
  sigaddset(&ignored_here, SIGXFSZ);
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setsigdefault(&attributes, &ignored_here);
  posix_spawnattr_setpgroup(&attributes, options.group.value_or(0));
  posix_spawnattr_setflags(&attributes,
                           POSIX_SPAWN_SETSIGDEF | (options.group ? POSIX_SPAWN_SETPGROUP : 0));

  const int failure = posix_spawnp(&id_, words[0], &actions, &attributes, words.data(),
                                   options.environment ? environment.data() : environ);
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
  if (failure != 0) throw std::system_error(failure, std::generic_category());
}

Process::~Process() {
  if (status_) return;
  kill(id_, SIGKILL);
  Reap(0);
}

int Process::Wait() {
  Reap(0);
  return *status_;
}

std::optional<int> Process::Poll() {
  Reap(WNOHANG);
  return status_;
}

void Process::Reap(int flags) {
  int status = -1;  // No success, should the call fail.
  if (!status_ && TEMP_FAILURE_RETRY(waitpid(id_, &status, flags)) != 0) status_ = status;
}

std::vector<std::string> FindOnPath(const std::string& name, const std::string& folders) {
  std::vector<std::string> files;
  for (const Text folder : SplitList(folders, ':')) {
    std::string file = Concat(folder, "/", name);
    std::error_code unreadable;
    if (std::filesystem::is_regular_file(file, unreadable) && access(file.c_str(), X_OK) == 0) {
      files.push_back(std::move(file));
    }
  }
  return files;
}

}  // namespace tusk
