#pragma once

// A query, and how it is being run, as the properties that its tasks read.

#include "jobs/query/query.h"
#include "tusk/config.h"

namespace tusk::jobs::query {

inline constexpr Text kClausesProperty = "tusk.query.clauses";  // A list.
inline constexpr Text kHeldSideProperty = "tusk.query.held-side";
// In a hash join, a bit for each of the held side's partitions that is in memory.
inline constexpr Text kResidentProperty = "tusk.query.resident";
inline constexpr Text kPartitionsProperty = "tusk.query.partitions";

// Parses the clauses in `config`, and notes there what `resolve` answered, since a task cannot ask.
Query ResolveQuery(Config& config, const Resolver& resolve);

struct Plan {
  explicit Plan(const Config& config);

  Query query;
  // A join holds the rows of one side that have a key, and streams the other's past them.
  size_t held_side;
  size_t streamed_side;
  // What each side's rows take through a join. Their positions follow, where those break ties.
  std::array<Columns, 2> carried;
  std::array<bool, 2> needs_position{};
};

}  // namespace tusk::jobs::query
