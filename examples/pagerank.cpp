// Ranks the pages of a link graph, by running one job again and again. A line of the input is
// FROM<TAB>TO. The output is PAGE<TAB>RANK, highest first, and the ranks average 1.
//
//   tusk run examples/pagerank.cpp [--iterations N] IN... OUT

#include <tusk/job.h>

namespace mr = tusk::mr;
using tusk::Line;
using tusk::Text;

// Ranks are whole billionths, so their sums do not depend on the order of adding.
constexpr int64_t kOne = 1'000'000'000;
constexpr int64_t kDampingPercent = 85;

// Some rank for a page, or its links, each of them after a tab.
using Message = std::pair<int64_t, Text>;

// Between jobs, a line is PAGE<TAB>RANK and then the page's links.
struct Page {
  explicit Page(Text line) : name(tusk::Cut(line, '\t').head) {
    const Text rest = line.substr(name.size() + 1);
    const Text number = tusk::Cut(rest, '\t').head;
    rank = tusk::ParseInt(number).value_or(0);
    links = rest.substr(number.size());
  }

  Text name;
  int64_t rank = 0;
  Text links;
};

struct ReadLink : mr::LineMapper<Text, Message> {
  static void Map(Line line, Context& context) {
    const auto [from, to, found] = tusk::Cut(line.text, '\t');
    if (from.empty() || to.empty() || to.contains('\t')) {
      return context.BadRecord("expected two pages with a tab between");
    }
    context.Write(from, {0, line.text.substr(from.size())});
    context.Write(to, {0, ""});
  }
};

struct ShareRank : mr::LineMapper<Text, Message> {
  static void Map(Line line, Context& context) {
    const Page page(line.text);
    context.Write(page.name, {0, page.links});
    int64_t count = 0;
    for (const char byte : page.links) count += byte == '\t' ? 1 : 0;
    for (tusk::Halves link = tusk::Cut(page.links, '\t'); count > 0 && link.found;) {
      link = tusk::Cut(link.tail, '\t');
      context.Write(link.head, {page.rank / count, ""});
    }
  }
};

class GatherRank : public mr::Reducer<Text, Message, Text, Text> {
 public:
  static constexpr bool kStateless = true;

  void Setup(Context& context) override {
    base_ = context.config().GetInt("pagerank.base", kOne);
    pages_ = context.GetCounter("PageRank", "Pages");
    dead_end_rank_ = context.GetCounter("PageRank", "Rank in dead ends");
  }

  void Reduce(Text page, Values messages, Context& context) {
    int64_t received = 0;
    std::string links;
    for (const auto [share, more_links] : messages) {
      mr::Sum::Combine(received, share);
      links += more_links;
    }
    const int64_t rank = base_ + received / 100 * kDampingPercent;
    ++pages_;
    if (links.empty()) dead_end_rank_ += rank;
    context.Write(page, std::to_string(rank) + links);
  }

 private:
  int64_t base_ = 0;
  mr::Counter pages_;
  mr::Counter dead_end_rank_;
};

struct Iteration {
  using Mapper = mr::Mappers<ReadLink, ShareRank>;
  using Reducer = GatherRank;
};

using RankAndPage = std::pair<mr::Descending<int64_t>, Text>;

struct ByRank : mr::LineMapper<RankAndPage, mr::Null> {
  static void Map(Line line, Context& context) {
    const Page page(line.text);
    context.Write({{page.rank}, page.name}, {});
  }
};

struct WriteRank : mr::Reducer<RankAndPage, mr::Null, Text, Text> {
  static void Reduce(RankAndPage key, Values /*values*/, Context& context) {
    context.Write(key.second, tusk::Fixed(static_cast<double>(key.first.value) / kOne, 6));
  }
};

struct Ranking {
  using Mapper = ByRank;
  using Partitioner = mr::TotalOrder;
  using Reducer = WriteRank;
};

void RunPageRank(const mr::Arguments& arguments) {
  const mr::ScratchFolder scratch(arguments.config);
  const auto state = [](int64_t round) { return "round-" + std::to_string(round); };
  const tusk::Config& config = arguments.config;
  mr::Counters counters =
      mr::Job<Iteration>(config).AddInputs(arguments.inputs).Run(scratch.Path(state(0)));

  const int64_t iterations = config.GetInt("pagerank.iterations", 10);
  int64_t round = 0;
  for (; round < iterations && counters.Get("PageRank", "Pages") > 0; ++round) {
    // A reader at a dead end goes on to any page.
    const int64_t spread =
        counters.Get("PageRank", "Rank in dead ends") / counters.Get("PageRank", "Pages");
    mr::Job<Iteration> job(config);
    job.config().SetInt("pagerank.base",
                        (kOne * (100 - kDampingPercent) + spread * kDampingPercent) / 100);
    counters =
        job.AddInput<ShareRank>(scratch.Path(state(round))).Run(scratch.Path(state(round + 1)));
    scratch.Remove(state(round));
  }
  mr::Job<Ranking>(config).AddInput(scratch.Path(state(round))).Run(arguments.output);
}

int main(int argc, char** argv) {
  return mr::Main(
      argc, argv, RunPageRank,
      {"Ranks the pages of a link graph.",
       {{"--iterations", "pagerank.iterations", "How many rounds to run (default: 10)", "N"}}});
}
