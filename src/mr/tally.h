#pragma once

#include <functional>
#include <string>
#include <tuple>
#include <vector>

#include "tusk/counters.h"

namespace tusk::mr {

// The engine's counters, under Hadoop's names.
namespace counter {
inline constexpr Text kFramework = "Map-Reduce Framework";
inline constexpr Text kMapInput = "Map input records";
inline constexpr Text kMapOutput = "Map output records";
inline constexpr Text kCombineInput = "Combine input records";
inline constexpr Text kCombineOutput = "Combine output records";
inline constexpr Text kReduceGroups = "Reduce input groups";
inline constexpr Text kReduceInput = "Reduce input records";
inline constexpr Text kReduceOutput = "Reduce output records";
inline constexpr Text kShuffleBytes = "Reduce shuffle bytes";
inline constexpr Text kSpilled = "Spilled Records";
inline constexpr Text kSkipped = "Skipped bad records";
inline constexpr Text kOutputFormat = "File Output Format Counters";
inline constexpr Text kBytesWritten = "Bytes Written";
}  // namespace counter

// What some tasks have to report: their counters, and the first bad records that they skipped.
class Tally {
 public:
  struct Skipped {
    // Stage, then split or partition, then offset, then record: the order of one thread's work.
    using Place = std::tuple<int, uint64_t, uint64_t, uint64_t>;
    Place place;
    std::function<std::string()> describe;  // Put off, since finding a line number takes a while.
  };

  void Count(Text name, uint64_t amount, Text group = counter::kFramework) {
    counters.Find(group, name) += static_cast<int64_t>(amount);
  }

  bool IsAmongFirst(const Skipped::Place& place) const;
  void NoteSkipped(Skipped skipped);
  void Add(const Tally& other);

  const std::vector<Skipped>& first_skipped() const { return first_skipped_; }

  Counters counters;

 private:
  std::vector<Skipped> first_skipped_;
};

}  // namespace tusk::mr
