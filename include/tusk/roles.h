#pragma once

// The classes that a job is made of. docs/jobs.md is the guide.
//
// Every task constructs its own mapper or reducer. One that has data members, or overrides Setup or
// Cleanup, sees a whole split or partition in order. Any other is run on smaller pieces, on every
// core. A class that carries nothing from one record to the next can ask for that with
//
//   static constexpr bool kStateless = true;

#include <type_traits>

#include "tusk/context.h"
#include "tusk/error.h"

namespace tusk::mr {

// Derive from this, and define `void Map(Line line, Context& context)`.
template <class Key, class Value>
class LineMapper {
 public:
  using Role = LineMapper;
  using Record = Line;
  using OutputKey = Key;
  using OutputValue = Value;
  using Context = MapContext<Key, Value>;

  virtual ~LineMapper() = default;
  virtual void Setup(Context& /*context*/) {}
  virtual void Cleanup(Context& /*context*/) {}
};

// Derive from this, and define `void Reduce(Key key, Values values, Context& context)`.
template <class Key, class Value, class OutKey = Key, class OutValue = Value>
class Reducer {
 public:
  using Role = Reducer;
  using InputKey = Key;
  using InputValue = Value;
  using OutputKey = OutKey;
  using OutputValue = OutValue;
  using Values = GroupValues<Key, Value>;
  using Context = TaskContext<OutKey, OutValue>;

  virtual ~Reducer() = default;
  virtual void Setup(Context& /*context*/) {}
  virtual void Cleanup(Context& /*context*/) {}
};

// Writes every record as it came, in sorted order.
template <class Key, class Value>
struct IdentityReducer : Reducer<Key, Value> {
  static void Reduce(const Key& /*key*/, GroupValues<Key, Value> values,
                     TaskContext<Key, Value>& context) {
    for (const Value& value : values) context.Write(values.key(), value);
  }
};

// Writes each key with the fold of its values.
template <class Key, class Value, class Fold>
struct FoldReducer : Reducer<Key, Value> {
  static void Reduce(const Key& key, GroupValues<Key, Value> values,
                     TaskContext<Key, Value>& context) {
    auto next = values.begin();
    Value total = *next;
    while (++next != values.end()) Fold::Combine(total, *next);
    context.Write(key, total);
  }
};

// Folds, for use as a job's Combiner. A fold is applied to some values and not others, in any
// order, so it must be associative and commutative. Adding floats is not, so Sum takes integers.
struct Sum {
  template <std::integral Integer>
  static void Combine(Integer& total, Integer next) {
    if (__builtin_add_overflow(total, next, &total)) [[unlikely]] {
      throw Error(ErrorCode::kLimit, "a sum has overflowed; give the job a wider type of value");
    }
  }
};

struct Min {
  template <class Value>
  static void Combine(Value& least, const Value& next) {
    if (next < least) least = next;
  }
};

struct Max {
  template <class Value>
  static void Combine(Value& greatest, const Value& next) {
    if (greatest < next) greatest = next;
  }
};

// For keys with no value: drops repeats.
struct Distinct {
  static void Combine(Null& /*kept*/, Null /*next*/) {}
};

// As a job's Partitioner: every key of a part sorts before every key of the next.
struct TotalOrder {};

// As a job's Mapper: several mappers with the same output types. See Job::AddInput.
template <class... Each>
struct Mappers {};

}  // namespace tusk::mr
