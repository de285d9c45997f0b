#pragma once

// Jobs on YARN, as Hadoop Pipes jobs whose input and output are read and written here.

#include "mr/running_job.h"

namespace tusk::mr {

const JobRunner& YarnRunner();

// The program's first argument, when it is started as a task.
inline constexpr Text kTaskOption = "--pipes-task";
// Runs that task, and returns the exit status.
int RunPipesTask();

// What a task finds in its working folder.
namespace shipped {
inline constexpr Text kRuntime = ".tusk-runtime";  // The program, its loader and its libraries.
inline constexpr Text kJob = ".tusk-job";
inline constexpr Text kPlan = "plan";  // In that.
}  // namespace shipped

// The folder in which a failed attempt leaves its error.
inline constexpr Text kErrorFolderProperty = "tusk.yarn.errors";
// A task leaves its tally beside its parts, so that it counts only if that attempt is committed.
inline constexpr Text kTallyPrefix = "_tusk-tally-";

}  // namespace tusk::mr
