// Counts the matches of a pattern, and then sorts them by falling count.

#include "jobs/jobs.h"
#include "text/java_regex.h"
#include "tusk/job.h"

namespace tusk::jobs {
namespace {

constexpr Text kPattern = "mapreduce.mapper.regex";
constexpr Text kGroup = "mapreduce.mapper.regexmapper..group";

class FindMatches : public mr::LineMapper<Text, int64_t> {
 public:
  static constexpr bool kStateless = true;

  void Setup(Context& context) override {
    regex_.emplace(context.config().Get(kPattern));
    group_ = static_cast<uint32_t>(context.config().GetInt(kGroup, 0));
  }

  void Map(Line line, Context& context) {
    for (size_t from = 0; regex_->Find(line.text, from);) {
      if (const std::optional<Text> match = regex_->Group(line.text, group_))
        context.Write(*match, 1);
    }
  }

 private:
  std::optional<JavaRegex> regex_;
  uint32_t group_ = 0;
};

struct CountMatches {
  using Mapper = FindMatches;
  using Combiner = mr::Sum;
  using Reducer = mr::FoldReducer<Text, int64_t, mr::Sum>;
};

// Hadoop's order of equal counts is not fixed, but in a short list it is this one.
using Ranked = std::pair<mr::Descending<int64_t>, mr::Descending<Text>>;

struct PutCountFirst : mr::LineMapper<Ranked, mr::Null> {
  static void Map(Line line, Context& context) {
    const size_t tab = line.text.rfind('\t');
    context.Write({{ParseInt(line.text.substr(tab + 1)).value()}, {line.text.substr(0, tab)}}, {});
  }
};

struct SortMatches {
  using Mapper = PutCountFirst;
  using Reducer = mr::IdentityReducer<Ranked, mr::Null>;
};

}  // namespace

void Grep(const mr::Arguments& arguments, Text pattern, uint32_t group) {
  if (group > JavaRegex(pattern).groups()) {
    throw Error(ErrorCode::kUsage, "the pattern has no group " + std::to_string(group));
  }
  const mr::ScratchFolder scratch(arguments.config);
  mr::Job<CountMatches> count(arguments.config);
  // A match may hold a line end, if records have another delimiter.
  count.config().Set("mapreduce.job.outputformat.class", "SequenceFileOutputFormat");
  count.config().Set(kPattern, pattern).SetInt(kGroup, group);
  count.AddInputs(arguments.inputs).Run(scratch.Path("counts"));

  mr::Job<SortMatches> sort(arguments.config);
  sort.config().SetInt("mapreduce.job.reduces", 1);
  sort.AddInput(scratch.Path("counts")).Run(arguments.output);
}

}  // namespace tusk::jobs
