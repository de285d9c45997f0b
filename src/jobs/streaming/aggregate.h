#pragma once

// `-reducer aggregate`. A key is TYPE:ID, and TYPE says what to make of its values.

#include <map>
#include <string>

#include "tusk/text.h"

namespace tusk::streaming {

// The aggregates that count distinct values have the shuffle sort them, so that none is kept in
// memory. Returns the part of a value to sort by, and the rest.
Halves SplitAggregatedValue(Text key, Text value);

// One key's total. Failures throw Error.
class Aggregate {
 public:
  explicit Aggregate(Text key);

  // Takes the halves from SplitAggregatedValue, in the order of the first.
  void Add(Text sorted, Text rest);

  Text id() const { return Cut(key_, ':').tail; }
  std::string Finish();

  enum class Type : uint8_t {
    kSum,
    kMax,
    kMin,
    kDoubleSum,
    kTextMax,
    kTextMin,
    kDistinct,
    kHistogram
  };

 private:
  int64_t Integer(Text text) const;
  void AddInteger(int64_t amount);
  void AddDouble(Text text);
  std::string DescribeCounts() const;
  [[noreturn]] void Fail(Text cause) const;

  Text key_;
  Type type_;
  bool is_empty_ = true;
  int64_t integer_ = 0;
  std::string text_;
  double sum_ = 0;
  double lost_ = 0;                     // By rounding, from sum_.
  std::map<int64_t, uint64_t> counts_;  // How many distinct values had each count.
};

}  // namespace tusk::streaming
