#include "jobs/streaming/aggregate.h"

#include <strings.h>

#include <array>
#include <cmath>
#include <utility>

#include "base/strings.h"
#include "text/writable.h"
#include "tusk/error.h"
#include "tusk/numbers.h"

namespace tusk::streaming {
namespace {

using Type = Aggregate::Type;

// In the order of Type.
constexpr std::array<Text, 8> kNames = {"LongValueSum",   "LongValueMax",   "LongValueMin",
                                        "DoubleValueSum", "StringValueMax", "StringValueMin",
                                        "UniqValueCount", "ValueHistogram"};

Type TypeOf(Text key) {
  const auto [name, id, found] = Cut(key, ':');
  for (size_t i = 0; found && i < kNames.size(); ++i) {
    if (name.size() != kNames[i].size()) continue;
    if (name == kNames[i] || strncasecmp(name.data(), kNames[i].data(), name.size()) == 0) {
      return static_cast<Type>(i);
    }
  }
  throw Error(ErrorCode::kBadRecord, Concat("cannot aggregate the key ", Quote(key),
                                            ": it must be TYPE:ID, where TYPE is ",
                                            Join({kNames.begin(), kNames.end()}, ", ")));
}

}  // namespace

Halves SplitAggregatedValue(Text key, Text value) {
  const Type type = TypeOf(key);
  if (type == Type::kDistinct) return {.head = value, .tail = {}};
  if (type != Type::kHistogram) return {.head = {}, .tail = value};
  const size_t tab = value.rfind('\t');
  return {.head = value.substr(0, tab), .tail = tab == Text::npos ? "1" : value.substr(tab + 1)};
}

Aggregate::Aggregate(Text key) : key_(key), type_(TypeOf(key)) {}

void Aggregate::Add(Text sorted, Text rest) {
  const bool is_first = std::exchange(is_empty_, false);
  switch (type_) {
    case Type::kSum:
      return AddInteger(Integer(rest));
    case Type::kMax:
    case Type::kMin:
      if (const int64_t number = Integer(rest);
          is_first || (number > integer_) == (type_ == Type::kMax)) {
        integer_ = number;
      }
      return;
    case Type::kDoubleSum:
      return AddDouble(rest);
    case Type::kTextMax:
    case Type::kTextMin:
      if (is_first || (rest > text_) == (type_ == Type::kTextMax)) text_ = rest;
      return;
    case Type::kDistinct:
      if (is_first || sorted != text_) ++integer_;
      text_ = sorted;
      return;
    case Type::kHistogram:
      if (!is_first && sorted != text_) ++counts_[std::exchange(integer_, 0)];
      text_ = sorted;
      return AddInteger(Integer(rest));
  }
}

std::string Aggregate::Finish() {
  if (type_ == Type::kDoubleSum) return JavaNumber(std::isfinite(sum_) ? sum_ + lost_ : sum_);
  if (type_ == Type::kTextMax || type_ == Type::kTextMin) return text_;
  if (type_ != Type::kHistogram) return std::to_string(integer_);
  ++counts_[integer_];
  return DescribeCounts();
}

int64_t Aggregate::Integer(Text text) const {
  const std::optional<int64_t> number = ParseInt(text);
  if (!number || Trim(text) != text)
    Fail(Concat(Quote(text), " is not an integer of at most 64 bits"));
  return *number;
}

void Aggregate::AddInteger(int64_t amount) {
  if (__builtin_add_overflow(integer_, amount, &integer_)) Fail("the sum has overflowed");
}

// Neumaier's summation, so that a long sum does not drift.
void Aggregate::AddDouble(Text text) {
  const std::optional<double> number = ParseDouble(text);
  if (!number) Fail(Concat(Quote(text), " is not a number"));
  const double sum = sum_ + *number;
  if (std::isfinite(sum_) && std::isfinite(*number) && !std::isfinite(sum))
    Fail("the sum has overflowed");
  lost_ += std::abs(sum_) >= std::abs(*number) ? (sum_ - sum) + *number : (*number - sum) + sum_;
  sum_ = sum;
}

// How many there are, then their least, median, greatest, mean and deviation.
std::string Aggregate::DescribeCounts() const {
  uint64_t size = 0;
  double total = 0;
  for (const auto& [count, times] : counts_) {
    size += times;
    total += static_cast<double>(count) * static_cast<double>(times);
  }
  const double mean = total / static_cast<double>(size);
  int64_t median = 0;
  double squares = 0;
  for (uint64_t seen = 0; const auto& [count, times] : counts_) {
    if (seen <= size / 2) median = count;
    seen += times;
    const double difference = static_cast<double>(count) - mean;
    // One at a time, to round as Hadoop does.
    for (uint64_t i = 0; i < times; ++i) squares += difference * difference;
  }
  return Concat(size, "\t", counts_.begin()->first, "\t", median, "\t", counts_.rbegin()->first,
                "\t", JavaNumber(mean), "\t",
                JavaNumber(std::sqrt(squares / static_cast<double>(size))));
}

void Aggregate::Fail(Text cause) const {
  throw Error(ErrorCode::kBadRecord, Concat("cannot aggregate the key ", Quote(key_), ": ", cause));
}

}  // namespace tusk::streaming
