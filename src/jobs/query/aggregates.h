#pragma once

#include <vector>

#include "jobs/query/tuple.h"

namespace tusk::jobs::query {

// The running totals of a group, as one packed value. All zeros are the totals of no rows. It is
// the fold of a group-by.
class Aggregates {
 public:
  // Notes in `config` what the constructor needs, so that making one for each batch costs little.
  static void Describe(const Query& query, Config& config);
  explicit Aggregates(const Config& config);

  uint32_t width() const { return width_; }

  // Fills `totals` with those of one row.
  void Start(const Query& query, const Tuple& tuple, char* totals) const;
  void Combine(char* totals, mr::Packed next) const;
  // With tabs between.
  void Print(const char* totals, char point, mr::TextBuilder& out) const;

 private:
  struct Slot {
    Function function;
    uint32_t offset;
  };

  std::vector<Slot> slots_;
  uint32_t width_ = 0;
};

}  // namespace tusk::jobs::query
