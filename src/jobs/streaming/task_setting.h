#pragma once

// What a task's program finds around it: its words, its folder and its environment.

#include <optional>
#include <string>
#include <vector>

#include "fs/local/owned_folder.h"
#include "tusk/config.h"
#include "tusk/detail/task.h"

namespace tusk::streaming {

enum class Stage : uint8_t { kMapper, kCombiner, kReducer };

struct TaskIdentity {
  Stage stage = Stage::kMapper;
  uint64_t index = 0;
  std::optional<mr::SplitInfo> split{};
};

// Such as "mapper".
Text NameOf(Stage stage);
std::string CommandOf(const Config& config, Stage stage);

// Splits as Hadoop does, with no shell: a quote ends a word as well as grouping it, empty words
// vanish, and nothing is escaped.
std::vector<std::string> SplitCommand(Text command);

// As NAME=VALUE: this process's variables, then every property, then those that the job sets.
std::vector<std::string> TaskEnvironment(const Config& config, const TaskIdentity& task,
                                         const std::string& temporary_folder);

// The folder that a task runs in, and one for its temporary files. They go with this object.
class TaskFolder {
 public:
  explicit TaskFolder(const Config& config);

  const std::string& path() const { return path_; }
  const std::string& temporary() const { return temporary_; }

  // The file that a command's first word means: one here, or else one on the PATH.
  std::optional<std::string> FindProgram(const std::string& word) const;

 private:
  OwnedFolder owned_;
  std::string path_;
  std::string temporary_;
  std::string search_path_;
};

}  // namespace tusk::streaming
