#pragma once

#include <sys/types.h>

#include <array>
#include <optional>
#include <string>
#include <vector>

namespace tusk {

struct SpawnOptions {
  static constexpr int kNullDevice = -1;
  static constexpr pid_t kNewGroup = 0;

  std::vector<std::string> words;  // The first is a path, or a name to find on this process's PATH.
  std::optional<std::vector<std::string>> environment{};  // As NAME=VALUE. Else this process's.
  std::string folder{};
  std::array<int, 3> streams = {0, 1, 2};  // What become its standard input, output and error.
  std::optional<pid_t> group{};
};

// A child process, which is killed if it is still running when this is destroyed.
class Process {
 public:
  // Throws std::system_error if the program cannot be started.
  explicit Process(const SpawnOptions& options);
  Process(const Process&) = delete;
  Process& operator=(const Process&) = delete;
  ~Process();

  pid_t id() const { return id_; }

  // Each returns the status that waitpid gives. Poll returns nothing while it runs.
  int Wait();
  std::optional<int> Poll();

 private:
  void Reap(int flags);

  pid_t id_ = 0;
  std::optional<int> status_;
};

// The files that a program's name may mean, given a list of folders such as PATH, in order.
std::vector<std::string> FindOnPath(const std::string& name, const std::string& folders);

}  // namespace tusk
