#pragma once

// The usual causes of a Streaming program's failure, in words that say what to do.

#include <string>
#include <vector>

#include "jobs/streaming/task_setting.h"

namespace tusk::streaming {

// Throws if the stage's command names no program that a task could find.
void CheckProgram(const Config& config, Stage stage);

// Each cause that fits a command that has failed, given the last lines of its standard error.
std::vector<std::string> LikelyCauses(const Config& config, const TaskFolder& folder,
                                      const std::vector<std::string>& words,
                                      const std::vector<std::string>& errors);

}  // namespace tusk::streaming
