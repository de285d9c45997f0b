#include <stdexcept>

#include "base/strings.h"
#include "mr/settings.h"
#include "support/helpers.h"
#include "tusk/job.h"

namespace tusk::test {
namespace {

using mr::Null;
using ::testing::ElementsAre;

class JobApi : public ::testing::Test {
 protected:
  JobApi() {
    config.Set(mr::property::kQuiet, "true")
        .SetInt(mr::property::kThreads, 4)
        .Set(mr::property::kScratch, folder.Path("scratch"));
  }

  template <class Job>
  std::vector<std::string> Run(Text input) {
    counters = mr::Job<Job>(config).AddInput(folder.Write("in", input)).Run(folder.Path("out"));
    return folder.Parts("out");
  }

  TemporaryFolder folder;
  Config config;
  mr::Counters counters;
};

std::string NumberedLines(int count) {
  std::string text;
  for (int i = 1; i <= count; ++i) text += Concat(i, "\n");
  return text;
}

struct ParseNumber : mr::LineMapper<int64_t, int64_t> {
  static void Map(Line line, Context& context) {
    if (line.text == "throw") throw std::runtime_error("on purpose");
    const std::optional<int64_t> number = ParseInt(line.text);
    if (!number) return context.BadRecord("not a number");
    context.Write(*number, 1);
  }
};

struct CountNumbers {
  using Mapper = ParseNumber;
  using Reducer = mr::FoldReducer<int64_t, int64_t, mr::Sum>;
};

class SummariseSplit : public mr::LineMapper<uint64_t, int64_t> {
 public:
  void Map(Line line, Context& /*context*/) {
    if (lines_++ == 0) first_offset_ = line.offset;
  }
  void Cleanup(Context& context) override { context.Write(first_offset_, lines_); }

 private:
  uint64_t first_offset_ = 0;
  int64_t lines_ = 0;
};

TEST_F(JobApi, AMapperWithStateSeesHadoopsSplits) {
  struct Job {
    using Mapper = SummariseSplit;
  };
  config.SetInt(mr::property::kMaxSplit, 40).Set(mr::property::kMemory, "16K");
  std::string input;
  for (int i = 0; i < 31; ++i) input += "abc\n";
  // The last split takes up to a tenth more, and a line at a split's end belongs to that split.
  EXPECT_THAT(Run<Job>(input), ElementsAre("0\t11\n", "44\t10\n", "84\t10\n"));
}

class RunningTotal : public mr::Reducer<int64_t, int64_t, Text, int64_t> {
 public:
  void Setup(Context& context) override { context.Write("start", 0); }
  void Reduce(int64_t number, Values /*values*/, Context& context) {
    if (number != ++last_) context.Write("out of order", number);
  }
  void Cleanup(Context& context) override { context.Write("last", last_); }

 private:
  int64_t last_ = 0;
};

TEST_F(JobApi, AReducerWithStateSeesItsWholePartitionInOrder) {
  struct Job {
    using Mapper = ParseNumber;
    using Reducer = RunningTotal;
  };
  config.Set(mr::property::kMemory, "1M");
  EXPECT_THAT(Run<Job>(NumberedLines(100'000)), ElementsAre("start\t0\nlast\t100000\n"));
}

struct ByThreshold {
  explicit ByThreshold(const Config& config) : threshold(config.GetInt("threshold", 0)) {}
  uint32_t Partition(int64_t key, uint32_t /*reducers*/) const { return key > threshold ? 2 : 0; }
  int64_t threshold;
};

struct PartitionedCount : CountNumbers {
  using Partitioner = ByThreshold;
};

TEST_F(JobApi, APartitionerCanReadTheConfiguration) {
  config.SetInt("threshold", 2).SetInt(mr::property::kReducers, 3);
  EXPECT_THAT(Run<PartitionedCount>("3\n1\n2\n3\n"), ElementsAre("1\t1\n2\t1\n", "", "3\t2\n"));
}

TEST_F(JobApi, APartitionOutOfRangeFailsTheJob) {
  config.SetInt(mr::property::kReducers, 2);
  EXPECT_THAT([&] { Run<PartitionedCount>("3\n"); }, FailsWith("chose partition 2"));
}

template <char kTag>
struct Tagger : mr::LineMapper<Text, std::pair<char, Text>> {
  static void Map(Line line, Context& context) {
    context.GetCounter("Tags", std::string(1, kTag)) += 1;
    context.Write(line.text, {kTag, context.SideFile("note")});
  }
};

TEST_F(JobApi, EachInputHasItsOwnMapper) {
  struct Job {
    using Mapper = mr::Mappers<Tagger<'L'>, Tagger<'R'>>;
    using Reducer = mr::IdentityReducer<Text, std::pair<char, Text>>;
  };
  counters = mr::Job<Job>(config)
                 .AddInput<Tagger<'R'>>(folder.Write("right", "b\na\n"))
                 .AddInput<Tagger<'L'>>(folder.Write("left", "a\n"))
                 .AddSideFile("note", folder.Write("note", "hi"))
                 .Run(folder.Path("out"));
  EXPECT_THAT(folder.Parts("out"), ElementsAre("a\tR\thi\na\tL\thi\nb\tR\thi\n"));
  EXPECT_EQ(counters.Get("Tags", "R"), 2);
  EXPECT_EQ(counters.Get("Tags", "L"), 1);
}

TEST_F(JobApi, TheFirstBadRecordIsTheOneReported) {
  config.Set(mr::property::kMemory, "1M").SetInt(mr::property::kMaxSplit, 30'000);
  std::string input = NumberedLines(50'000);
  for (int i = 0; i < 20'000; ++i) input += "bad\n";
  EXPECT_THAT([&] { Run<CountNumbers>(input); }, FailsWith("in:50001: not a number: 'bad'"));
  EXPECT_FALSE(std::filesystem::exists(folder.Path("out")));
}

TEST_F(JobApi, AMappersExceptionNamesTheLine) {
  EXPECT_THAT([&] { Run<CountNumbers>("1\n\n  \nthrow\n"); },
              FailsWith("in:4: the job threw 'on purpose'"));
}

template <bool kKeepsNoState>
struct FailsOnOneKey {
  using Mapper = ParseNumber;
  struct Reducer : mr::Reducer<int64_t, int64_t> {
    static constexpr bool kStateless = kKeepsNoState;
    static void Reduce(int64_t key, Values values, Context& context) {
      for (const int64_t value : values) {
        if (key == 7 && values.position() > 9000) throw std::runtime_error("on purpose");
        context.Write(key, value);
      }
    }
  };
};

TEST_F(JobApi, AReducersExceptionNamesTheKeyAndStopsEveryThread) {
  config.Set(mr::property::kMemory, "64K");
  std::string input = NumberedLines(20'000);
  for (int i = 0; i < 20'000; ++i) input += "7\n";
  EXPECT_THAT([&] { Run<FailsOnOneKey<true>>(input); }, FailsWith("key '7': the job threw"));
  EXPECT_THAT([&] { Run<FailsOnOneKey<false>>(input); }, FailsWith("key '7': the job threw"));
}

struct AllToOneKey : mr::LineMapper<Null, int64_t> {
  static void Map(Line line, Context& context) {
    context.Write({}, ParseInt(line.text).value_or(0));
  }
};

struct Total {
  using Mapper = AllToOneKey;
  using Combiner = mr::Sum;
  using Reducer = mr::FoldReducer<Null, int64_t, mr::Sum>;
};

TEST_F(JobApi, ANullKeyPrintsNoTab) { EXPECT_THAT(Run<Total>("1\n2\n"), ElementsAre("3\n")); }

TEST_F(JobApi, ASumThatOverflowsFailsTheJob) {
  EXPECT_THAT([&] { Run<Total>("9223372036854775807\n1\n"); }, FailsWith("overflowed"));
}

struct CopyLine : mr::LineMapper<Text, Text> {
  static void Map(Line line, Context& context) { context.Write(line.text, ""); }
};

TEST_F(JobApi, FilesBetweenJobsIgnoreTheOptionsForTheUsersFiles) {
  struct Copy {
    using Mapper = CopyLine;
  };
  config.Set(mr::property::kEncoding, "LATIN1")
      .Set(mr::property::kDelimiter, ";")
      .Set(mr::property::kSeparator, "=");
  {
    const mr::ScratchFolder scratch(config);
    mr::Job<Copy>(config).AddInput(folder.Write("in", "\xe9;b")).Run(scratch.Path("1"));
    mr::Job<Copy>(config).AddInput(scratch.Path("1")).Run(folder.Path("out"));
  }
  EXPECT_THAT(folder.Parts("out"), ElementsAre("\xc3\xa9\t=\nb\t=\n"));
  EXPECT_TRUE(std::filesystem::is_empty(folder.Path("scratch")));
}

TEST_F(JobApi, FilesBetweenJobsMayStartWithAnyMark) {
  struct Sort {
    using Mapper = CopyLine;
    using Reducer = mr::IdentityReducer<Text, Text>;
  };
  const mr::ScratchFolder scratch(config);
  for (const std::string mark : {"\xef\xbb\xbf", "\xff\xfe"}) {
    mr::Job<Sort>(config).AddInput(folder.Write("in", "\xff\xff\n" + mark)).Run(scratch.Path(mark));
    mr::Job<Sort>(config).AddInput(scratch.Path(mark)).Run(folder.Path(mark));
    EXPECT_THAT(folder.Parts(mark), ElementsAre(mark + "\t\t\n\xff\xff\t\t\n"));
  }
}

TEST_F(JobApi, TotalOrderBalancesItsParts) {
  struct Job : CountNumbers {
    using Partitioner = mr::TotalOrder;
  };
  config.SetInt(mr::property::kReducers, 4);
  for (const std::string& part : Run<Job>(NumberedLines(200'000))) {
    EXPECT_NEAR(static_cast<double>(std::ranges::count(part, '\n')), 50'000, 10'000);
  }
}

}  // namespace
}  // namespace tusk::test
