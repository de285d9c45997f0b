// Compares the engine with a naive model, over random inputs and random settings.

#include <map>
#include <set>

#include "base/simd.h"
#include "base/strings.h"
#include "mr/settings.h"
#include "mr/tally.h"
#include "support/helpers.h"
#include "text/compression.h"
#include "tusk/job.h"

namespace tusk::test {
namespace {

using mr::Null;

// A line of the input is KEY NUMBER.
struct InputRow {
  std::string key;
  int64_t number = 0;
};

// Writes what `Job::Emit` makes of each row.
template <class Job, class Key, class Value, bool kKeepsNoState = true>
struct RowMapper : mr::LineMapper<Key, Value> {
  static constexpr bool kStateless = kKeepsNoState;

  static void Map(Line line, mr::MapContext<Key, Value>& context) {
    const Halves fields = Cut(line.text, ' ');
    Job::Emit(fields.head, ParseInt(fields.tail).value_or(0), context);
  }
};

// The model of a job is its lines in order, each with the hash that chooses its part.
struct Expected {
  std::string line;
  uint32_t hash = 0;
};
using ExpectedGroups = std::vector<Expected>;

uint32_t TextHash(Text text) {
  uint32_t hash = 1;
  for (const char byte : text) hash = hash * 31 + static_cast<uint32_t>(+static_cast<int8_t>(byte));
  return hash;
}

template <class Describe>
ExpectedGroups ByKey(const std::vector<InputRow>& rows, const Describe& describe) {
  std::map<std::string, std::vector<int64_t>> groups;
  for (const InputRow& row : rows) groups[row.key].push_back(row.number);
  ExpectedGroups model;
  for (const auto& [key, numbers] : groups)
    model.push_back({Concat(key, "\t", describe(numbers)), TextHash(key)});
  return model;
}

std::string Join(const std::vector<int64_t>& numbers) {
  std::string text;
  for (const int64_t number : numbers) text += Concat(number, ",");
  return text;
}

struct FoldedSum {
  static void Emit(Text key, int64_t number, auto& context) { context.Write(key, number % 1000); }
  using Mapper = RowMapper<FoldedSum, Text, int64_t>;
  using Combiner = mr::Sum;
  using Reducer = mr::FoldReducer<Text, int64_t, mr::Sum>;

  static ExpectedGroups Expect(const std::vector<InputRow>& rows) {
    return ByKey(rows, [](const std::vector<int64_t>& numbers) {
      int64_t total = 0;
      for (const int64_t number : numbers) total += number % 1000;
      return total;
    });
  }
};

// Joining is associative but not commutative, so it shows any slip in the order of values.
template <bool kKeepsNoState>
struct JoinTexts : mr::Reducer<Text, Text> {
  static constexpr bool kStateless = kKeepsNoState;

  static void Reduce(Text key, Values values, Context& context) {
    std::string joined;
    for (const Text value : values) joined += value;
    context.Write(key, joined);
  }
};

template <bool kKeepsNoState>
struct ValuesInOrder {
  static void Emit(Text key, int64_t number, auto& context) {
    context.Write(key, Concat(number, ","));
  }
  using Mapper = RowMapper<ValuesInOrder, Text, Text, kKeepsNoState>;
  using Reducer = JoinTexts<kKeepsNoState>;

  static ExpectedGroups Expect(const std::vector<InputRow>& rows) { return ByKey(rows, Join); }
};

struct ReducerAsCombiner : ValuesInOrder<true> {
  using Combiner = JoinTexts<true>;
};

// Leaves most values unread.
struct FirstValue {
  static void Emit(Text key, int64_t number, auto& context) { context.Write(key, number); }
  using Mapper = RowMapper<FirstValue, Text, int64_t>;
  struct Reducer : mr::Reducer<Text, int64_t> {
    static void Reduce(Text key, Values values, Context& context) {
      context.Write(key, *values.begin());
    }
  };

  static ExpectedGroups Expect(const std::vector<InputRow>& rows) {
    return ByKey(rows, [](const std::vector<int64_t>& numbers) { return numbers.front(); });
  }
};

struct SecondarySort {
  using Key = std::pair<Text, mr::Descending<int64_t>>;
  static void Emit(Text key, int64_t number, auto& context) {
    context.Write({key, {number % 5}}, number);
  }
  using Mapper = RowMapper<SecondarySort, Key, int64_t>;
  static constexpr size_t kGroupBy = 1;
  struct Reducer : mr::Reducer<Key, int64_t, Text, Text> {
    static void Reduce(Key key, Values values, Context& context) {
      std::string joined;
      for (const int64_t value : values) {
        joined += values.key().second.value == value % 5 ? Concat(value, ",") : "wrong key,";
      }
      context.Write(key.first, joined);
    }
  };

  static ExpectedGroups Expect(const std::vector<InputRow>& rows) {
    return ByKey(rows, [](std::vector<int64_t> numbers) {
      std::ranges::stable_sort(numbers, std::greater(), [](int64_t number) { return number % 5; });
      return Join(numbers);
    });
  }
};

struct OrderedSecondarySort : SecondarySort {
  using Partitioner = mr::TotalOrder;
};

struct Ranks {
  static void Emit(Text /*key*/, int64_t number, auto& context) { context.Write(number, {}); }
  using Mapper = RowMapper<Ranks, int64_t, Null>;
  using Partitioner = mr::TotalOrder;
  struct Reducer : mr::Reducer<int64_t, Null, uint64_t, int64_t> {
    static void Reduce(int64_t number, Values values, Context& context) {
      const uint64_t first = values.position();
      const uint64_t count = values.Count();
      for (uint64_t i = 0; i < count; ++i) context.Write(first + i, number);
    }
  };

  static ExpectedGroups Expect(std::vector<InputRow> rows) {
    std::ranges::sort(rows, {}, &InputRow::number);
    ExpectedGroups model;
    for (const InputRow& row : rows) model.push_back({Concat(model.size(), "\t", row.number)});
    return model;
  }
};

struct DistinctIntegers {
  static void Emit(Text /*key*/, int64_t number, auto& context) {
    context.Write(static_cast<int32_t>(number), {});
  }
  using Mapper = RowMapper<DistinctIntegers, int32_t, Null>;
  using Combiner = mr::Distinct;
  using Reducer = mr::FoldReducer<int32_t, Null, mr::Distinct>;

  static ExpectedGroups Expect(const std::vector<InputRow>& rows) {
    std::set<int32_t> numbers;
    for (const InputRow& row : rows) numbers.insert(static_cast<int32_t>(row.number));
    ExpectedGroups model;
    for (const int32_t number : numbers)
      model.push_back({Concat(number), static_cast<uint32_t>(number)});
    return model;
  }
};

struct MapOnly {
  static void Emit(Text key, int64_t number, auto& context) { context.Write(number, key); }
  using Mapper = RowMapper<MapOnly, int64_t, Text>;

  static ExpectedGroups Expect(const std::vector<InputRow>& rows) {
    ExpectedGroups model;
    for (const InputRow& row : rows) model.push_back({Concat(row.number, "\t", row.key)});
    return model;
  }
};

std::vector<InputRow> MakeRows(Random& random) {
  const std::string prefix(random.Pick({0, 0, 9, 14, 200}), 'p');
  const Text alphabet =
      random.Pick<Text>({"ab", Text("\0\1\xff", 3), "abcdefghijklmnopqrstuvwxyz"});
  std::vector<InputRow> pool(random.Pick({1, 5, 200, 5000}));
  for (InputRow& row : pool) {
    row.key = prefix + random.String(random.OneIn(300) ? 3000 : random.Below(18), alphabet);
    row.number = random.Integer();
  }
  const bool has_hot_key = random.OneIn(3);
  const bool repeats_numbers = random.OneIn(2);
  std::vector<InputRow> rows(random.Pick({0, 3, 700, 4000, 4000}));
  for (InputRow& row : rows) {
    row = pool[has_hot_key && random.OneIn(2) ? 0 : random.Below(pool.size())];
    if (!repeats_numbers) row.number = random.Integer();
  }
  if (random.OneIn(4)) std::ranges::stable_sort(rows, {}, &InputRow::key);
  if (random.OneIn(4)) std::ranges::reverse(rows);
  return rows;
}

void WriteRows(const std::vector<InputRow>& rows, Random& random, const TemporaryFolder& folder) {
  const size_t files = random.Pick({1, 1, 3, 20});
  for (size_t file = 0; file < files; ++file) {
    const Text line_end = random.Pick<Text>({"\n", "\n", "\r\n"});
    std::string text;
    for (size_t i = rows.size() * file / files; i < rows.size() * (file + 1) / files; ++i) {
      text += Concat(rows[i].key, " ", rows[i].number, line_end);
    }
    const bool zipped = random.OneIn(3);
    folder.Write(Concat("in/", 100 + file, zipped ? ".gz" : ""),
                 zipped ? kGzip.compress(text) : text);
  }
}

Config MakeSettings(Random& random, uint32_t reducers, const TemporaryFolder& folder) {
  Config config;
  config.SetInt(mr::property::kThreads, random.Pick({1, 2, 3, 8}))
      .Set(mr::property::kMemory, random.Pick<Text>({"16K", "16K", "50K", "300K", "1G"}))
      .SetInt(mr::property::kReducers, reducers)
      .Set(mr::property::kScratch, folder.Path("scratch"))
      .Set(mr::property::kQuiet, "true");
  return config;
}

template <class Job>
class EngineProperty : public ::testing::Test {
 protected:
  static constexpr bool kShuffles = requires { typename Job::Reducer; };
  static constexpr bool kHashes = kShuffles && !requires { typename Job::Partitioner; };

  // Returns the number of records that were spilled.
  static int64_t CheckOneSeed(uint64_t seed) {
    Random random(seed);
    const TemporaryFolder folder;
    const std::vector<InputRow> rows = MakeRows(random);
    WriteRows(rows, random, folder);
    const auto reducers = random.Pick<uint32_t>({1, 1, 3, 7});
    const Text split_size = random.Pick<Text>({"9K", "40K", "32M"});
    int64_t spilled = 0;
    for (const Text output : {"first", "second"}) {
      Config config =
          MakeSettings(random, reducers, folder).Set(mr::property::kMaxSplit, split_size);
      const mr::Counters counters =
          mr::Job<Job>(config).AddInput(folder.Path("in")).Run(folder.Path(output));
      EXPECT_EQ(counters.Get(mr::counter::kFramework, mr::counter::kMapInput), rows.size());
      EXPECT_EQ(counters.Get(mr::counter::kFramework, mr::counter::kMapOutput), rows.size());
      spilled += counters.Get(mr::counter::kFramework, mr::counter::kSpilled);
    }
    std::vector<std::string> parts = folder.Parts("first");
    EXPECT_TRUE(parts == folder.Parts("second")) << "the settings changed the output";

    std::vector<std::string> expected(kHashes ? reducers : 1);
    for (const auto& [line, hash] : Job::Expect(rows)) {
      expected[(hash & 0x7fffffff) % expected.size()] += line + "\n";
    }
    for (; !kHashes && parts.size() > 1; parts.pop_back()) parts[parts.size() - 2] += parts.back();
    EXPECT_TRUE(parts == expected) << "the output differs from the model's";
    return spilled;
  }
};

using Jobs = ::testing::Types<FoldedSum, ValuesInOrder<true>, ValuesInOrder<false>,
                              ReducerAsCombiner, FirstValue, SecondarySort, OrderedSecondarySort,
                              Ranks, DistinctIntegers, MapOnly>;
TYPED_TEST_SUITE(EngineProperty, Jobs);

// TUSK_TEST_SEEDS asks for a longer run.
TYPED_TEST(EngineProperty, MatchesTheModel) {
  const char* const asked = std::getenv("TUSK_TEST_SEEDS");
  const int64_t seeds = asked == nullptr ? 48 : ParseInt(asked).value_or(0);
  int64_t spilled = 0;
  for (int64_t seed = 0; seed < seeds && !this->HasFailure(); ++seed) {
    UseSimd(SupportedSimd()[seed % SupportedSimd().size()]);
    SCOPED_TRACE(Concat("seed ", seed, " on ", Simd().name));
    spilled += this->CheckOneSeed(seed);
  }
  UseSimd(SupportedSimd().front());
  EXPECT_EQ(spilled > 0, this->kShuffles);
}

}  // namespace
}  // namespace tusk::test
