#pragma once

// The jobs that a query is made of. Each writes lines of packed fields, as LineWriter does.

#include <map>

#include "jobs/query/mappers.h"

namespace tusk::jobs::query {

// What a stage reads.
struct Sources {
  Config config;
  Inputs inputs;
  // In a hash join, the held side is no longer in `inputs`, but in these.
  std::map<std::string, std::string> resident{};  // Side files, by name.
  std::vector<std::string> overflow{};
  std::string joined{};  // If not empty, the output of RunJoin, and all that there is to read.

  template <class Definition>
  mr::Job<Definition> NewJob() const {
    mr::Job<Definition> job(config);
    for (const auto& [name, path] : resident) job.AddSideFile(name, path);
    return job;
  }
};

// The first half of a hash join. It cuts the held side, of about `size` bytes, into partitions in
// `folder`. Those that fit in memory become `resident`. The others overflow, and are merged later.
void PartitionHeldSide(Sources& sources, uint64_t size, const std::string& folder);

void RunJoin(const Sources& sources, Text output);

// Each takes the rows of R, or else those of a join: from `joined`, or all from `resident`.
void RunGroupBy(const Sources& sources, bool hashes, Text output);
void RunDistinct(const Sources& sources, bool hashes, Text output);
void RunProjection(const Sources& sources, Text output);

// The properties of a query's table. Throws unless that can be written.
void PrepareTable(const Query& query, Config& config, Text table);
// Stores the lines in `folder`.
void StoreInTable(const Config& config, Text folder, Text table);

}  // namespace tusk::jobs::query
