#pragma once

// The commands that run jobs: `mapred streaming` and `hadoop jar`.

#include "cli/hadoop/options.h"
#include "tusk/job.h"

namespace tusk::cli {

int RunJar(Arguments arguments);
int RunStreaming(Arguments arguments);
int RunExample(Arguments arguments);

bool IsStandalone(const Config& config);

// A job under Hadoop's rules, with Hadoop's defaults. Paths are as they were typed, and `rules` is
// "mapred" or "mapreduce". Throws kUsage for a property that would change the output, if tusk
// cannot honour it.
mr::Arguments HadoopJob(Config config, Text rules, Arguments inputs, Text output);

// Splits at the commas that are not in braces.
std::vector<std::string> SplitPaths(Text list);

}  // namespace tusk::cli
