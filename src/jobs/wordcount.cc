#include <algorithm>

#include "jobs/jobs.h"
#include "text/unicode.h"
#include "tusk/job.h"

namespace tusk::jobs {
namespace {

constexpr Text kTop = "tusk.wordcount.top";
constexpr Text kTokens = "tusk.wordcount.tokens";
constexpr Text kLowercase = "tusk.wordcount.lowercase";
constexpr int64_t kLargestTop = 1'000'000;  // They are held in memory.

using WordMapper = mr::LineMapper<Text, int64_t>;

struct SplitAtSpaces : WordMapper {
  static void Map(Line line, Context& context) {
    for (const Text word : Words(line)) context.Write(word, 1);
  }
};

class SplitUnicode : public WordMapper {
 public:
  static constexpr bool kStateless = true;

  void Setup(Context& context) override {
    lowercase_ = context.config().GetBool(kLowercase, false);
    if (context.config().Get(kTokens) == "words") breaker_.emplace();
  }

  void Map(Line line, Context& context) {
    if (lowercase_) Lowercase(line.text, lower_);
    const Text text = lowercase_ ? lower_ : line.text;
    if (!breaker_) {
      for (const Text word : Words(text)) context.Write(word, 1);
    } else if (breaker_->Split(text, words_)) {
      for (const Text word : words_) context.Write(word, 1);
    } else {
      context.BadRecord("not UTF-8, which --tokens words needs; name the encoding with --encoding");
    }
  }

 private:
  bool lowercase_ = false;
  std::optional<WordBreaker> breaker_;
  std::string lower_;
  std::vector<Text> words_;
};

struct CountAll {
  using Mapper = mr::Mappers<SplitAtSpaces, SplitUnicode>;
  using Combiner = mr::Sum;
  using Reducer = mr::FoldReducer<Text, int64_t, mr::Sum>;
};

class KeepCommonest : public mr::Reducer<Text, int64_t> {
 public:
  void Setup(Context& context) override {
    wanted_ = static_cast<size_t>(context.config().GetInt(kTop, 0));
  }

  void Reduce(Text word, Values counts, Context& /*context*/) {
    int64_t total = 0;
    for (const int64_t count : counts) mr::Sum::Combine(total, count);
    if (heap_.size() == wanted_) {
      // Words come in byte order, so a tie goes to the one already here.
      if (total <= -heap_.front().first) return;
      std::ranges::pop_heap(heap_);
      heap_.pop_back();
    }
    heap_.emplace_back(-total, word);
    std::ranges::push_heap(heap_);
  }

  void Cleanup(Context& context) override {
    std::ranges::sort_heap(heap_);
    for (const auto& [negated_total, word] : heap_) context.Write(word, -negated_total);
  }

 private:
  size_t wanted_ = 0;
  std::vector<std::pair<int64_t, std::string>> heap_;  // The first to be dropped is on top.
};

struct AllToFirst {
  static uint32_t Partition(Text /*word*/, uint32_t /*reducers*/) { return 0; }
};

struct CountTop : CountAll {
  using Partitioner = AllToFirst;
  using Reducer = KeepCommonest;
};

template <class Definition>
void Count(const mr::Arguments& arguments) {
  const Config& config = arguments.config;
  const bool needs_unicode = config.GetBool(kLowercase, false) || config.Get(kTokens) == "words";
  mr::Job<Definition> job(config);
  for (const std::string& input : arguments.inputs) {
    needs_unicode ? job.template AddInput<SplitUnicode>(input)
                  : job.template AddInput<SplitAtSpaces>(input);
  }
  job.Run(arguments.output);
}

void RunWordCount(const mr::Arguments& arguments) {
  if (!arguments.config.Has(kTop)) return CountWords(arguments);
  const int64_t top = ParseInt(arguments.config.Get(kTop)).value_or(0);
  if (top < 1 || top > kLargestTop) {
    throw Error(ErrorCode::kUsage, "--top must be from 1 to " + std::to_string(kLargestTop));
  }
  Count<CountTop>(arguments);
}

}  // namespace

void CountWords(const mr::Arguments& arguments) { Count<CountAll>(arguments); }

int WordCountMain(int argc, char** argv) {
  return mr::Main(
      argc, argv, RunWordCount,
      {"Writes WORD<TAB>COUNT, in byte order.",
       {{"--top", std::string(kTop), "Write only the N commonest words, commonest first", "N"},
        {"--tokens", std::string(kTokens), "Split at spaces (the default), or by Unicode's rules",
         "whitespace|words"},
        {"--lowercase", std::string(kLowercase), "Count words in lower case", ""}}});
}

}  // namespace tusk::jobs
