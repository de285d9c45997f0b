#pragma once

#include <unordered_set>

#include "table/encoding.h"

namespace tusk::table {

// Assigns a table's timestamps. They follow the time of day and never go back. They step ahead of
// it only so that a put is later than the last put to its cell, and than the last delete in its
// row.
class Clock {
 public:
  static Clock Take(Unpacker& in);
  void AppendTo(std::string& out) const;

  // Gives a time to each of a mutation's cells that has none.
  void Stamp(Text row, std::span<Cell> cells);
  // Returns a time that is later than every one so far, and earlier than every one to come.
  int64_t StampLoad();

 private:
  void MoveTo(int64_t time);

  int64_t time_ = 0;
  // Hashes of the cells and rows for which time_ is used up. Or it is, for all.
  std::unordered_set<uint64_t> used_;
  bool all_used_ = false;
};

}  // namespace tusk::table
