#pragma once

// Hadoop Streaming: a job whose mapper, combiner and reducer are programs.

#include "tusk/job.h"

namespace tusk::streaming {

// These describe the job, so that any process can run one of its tasks.
namespace property {
// Commands. Without one, the stage passes its records on as they are.
inline constexpr Text kMapper = "tusk.stream.mapper";
inline constexpr Text kCombiner = "tusk.stream.combiner";
inline constexpr Text kReducer = "tusk.stream.reducer";
inline constexpr Text kAggregates = "tusk.stream.aggregate";

inline constexpr Text kLaunchFolder = "tusk.stream.launch-folder";
inline constexpr Text kStandalone = "tusk.stream.standalone";
// With this in front, a property gives the variable of that name.
inline constexpr Text kVariablePrefix = "tusk.stream.env.";

inline constexpr Text kSortsValues = "tusk.sort.values";
inline constexpr Text kTrace = "tusk.trace";
inline constexpr Text kPartitioner = "mapred.partitioner.class";
inline constexpr Text kComparator = "mapreduce.job.output.key.comparator.class";
}  // namespace property

// Throws before any work starts if a program is missing, or a setting cannot be honoured.
void Run(const mr::Arguments& arguments);

}  // namespace tusk::streaming
