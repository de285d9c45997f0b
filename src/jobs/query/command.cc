// `tusk query`: its command line, and the choice of jobs.

#include <algorithm>

#include "jobs/delimited_options.h"
#include "jobs/jobs.h"
#include "jobs/query/catalog.h"
#include "jobs/query/stages.h"

namespace tusk::jobs {
namespace query {
namespace {

constexpr Text kAlgorithmProperty = "tusk.query.algorithm";
constexpr Text kOutputProperty = "tusk.query.out";
constexpr Text kSidesProperty = "tusk.query.sides";  // A letter for each input.

void SortOutOperands(mr::Arguments& arguments) {
  std::vector<std::string> clauses;
  std::string sides;
  for (const std::string& operand : std::exchange(arguments.inputs, {})) {
    const std::string start = AsciiUppercase(operand.substr(0, 2));
    if (start != "R=" && start != "S=") {
      clauses.push_back(operand);
      continue;
    }
    if (operand.size() == 2)
      throw Error(ErrorCode::kUsage, Concat(start, " needs an input after it"));
    sides += start.front();
    arguments.inputs.push_back(operand.substr(2));
  }
  if (!sides.contains('R')) throw Error(ErrorCode::kUsage, "give an input, as R=IN");
  if (std::ranges::count(arguments.inputs, mr::kStandardStream) > 1)
    throw Error(ErrorCode::kUsage, "standard input can be read only once");
  mr::SetList(arguments.config, kClausesProperty, clauses);
  arguments.config.Set(kSidesProperty, sides);
  arguments.output = arguments.config.Get(kOutputProperty, mr::kStandardStream);
}

Inputs InputsBySide(const mr::Arguments& arguments) {
  Inputs inputs;
  for (size_t i = 0; const char side : arguments.config.Get(kSidesProperty))
    inputs[kSideNames.find(side)].push_back(arguments.inputs[i++]);
  for (const std::vector<std::string>& paths : inputs) {
    if (paths.size() > 1 && std::ranges::any_of(paths, mr::IsTable))
      throw Error(ErrorCode::kUsage, "a table must be all of R, or all of S");
  }
  return inputs;
}

class Runner {
 public:
  explicit Runner(const mr::Arguments& arguments)
      : output_(arguments.output),
        config_(arguments.config),
        inputs_(InputsBySide(arguments)),
        catalog_(arguments.config, inputs_),
        query_(ResolveQuery(
            config_, [this](const Reference& reference) { return catalog_.Resolve(reference); })),
        algorithm_(config_.Get(kAlgorithmProperty)) {
    if (!inputs_[kS].empty() && !query_.joins())
      throw Error(ErrorCode::kUsage, "say how S goes with R, as in join:R0=S0");
  }

  void Run() {
    if (!mr::IsTable(output_)) return WriteLines(output_, /*is_output=*/true);
    Config table_config = config_;
    PrepareTable(query_, table_config, output_);
    const std::string lines = ScratchPath("result");
    WriteLines(lines, /*is_output=*/false);
    StoreInTable(table_config, lines, output_);
  }

 private:
  void WriteLines(Text output, bool is_output) {
    Sources sources = {config_, inputs_};
    const bool groups = query_.shape != Query::Shape::kRows;
    if (query_.joins()) PrepareJoin(sources, groups);
    if (query_.joins() && groups && (sources.resident.empty() || !sources.overflow.empty())) {
      const std::string joined = ScratchPath("joined");
      RunJoin(sources, joined);
      sources = {.config = config_, .inputs = {}, .joined = joined};
    }
    sources.config.Set(LineWriter::kIsOutputProperty, is_output ? "true" : "false");
    if (!groups) return query_.joins() ? RunJoin(sources, output) : RunProjection(sources, output);
    // The engine leaves its hash table for sorting if the keys do not repeat, so hashing is safe.
    const auto run = query_.shape == Query::Shape::kGroups ? RunGroupBy : RunDistinct;
    run(sources, /*hashes=*/algorithm_ != "sort", output);
  }

  void PrepareJoin(Sources& sources, bool groups) {
    const std::array sizes = {catalog_.SizeOf(kR), catalog_.SizeOf(kS)};
    // The order of pairs cannot be seen through a grouping.
    const size_t held = groups && !query_.keeps_unmatched && sizes[kR] < sizes[kS] ? kR : kS;
    sources.config.SetInt(kHeldSideProperty, static_cast<int64_t>(held));
    // A hash join costs a job, and pays where it keeps most of the larger side out of the shuffle.
    constexpr uint64_t kWorthAJob = uint64_t{4} << 20;
    const bool pays =
        sizes[1 - held] > kWorthAJob && sizes[held] < sizes[1 - held] / (groups ? 2 : 50);
    if (algorithm_.empty() ? pays : algorithm_ == "hash")
      PartitionHeldSide(sources, sizes[held], ScratchPath("held"));
  }

  std::string ScratchPath(Text name) {
    return (scratch_ ? *scratch_ : scratch_.emplace(config_)).Path(name);
  }

  const std::string output_;
  Config config_;
  const Inputs inputs_;
  Catalog catalog_;
  const Query query_;
  const std::string algorithm_;
  std::optional<mr::ScratchFolder> scratch_;
};

constexpr Text kSummary = R"(Joins, groups and filters delimited files and tables.

  join:R0=S0[,R1=S1]...   Pair the rows whose keys are equal. left-join: keeps all of R
  select:R1,gt,5          Keep only such rows of an input: gt, ge, eq, ne, le or lt
  groupby:R2[,R3]...      One line for each key
  res:R4,S5               The columns to write, or count, sum(R3), avg(R3), min(R3), max(R3)
  distinct:R2[,R3]...     Each different combination once

Columns count from 0. With a header or a table, R.NAME or NAME will do too.)";

}  // namespace
}  // namespace query

int QueryMain(int argc, char** argv) {
  return mr::Main(
      argc, argv, [](const mr::Arguments& arguments) { query::Runner(arguments).Run(); },
      {.summary = std::string(query::kSummary),
       .options = WithDelimitedOptions(
           {{"--out", std::string(query::kOutputProperty), "Where to write (default: -)", "OUT"},
            {"--algorithm", std::string(query::kAlgorithmProperty),
             "Both give the same bytes (default: the quicker)", "hash|sort"}}),
       .operands = "R=IN [S=IN] CLAUSE...",
       .arrange = query::SortOutOperands});
}

}  // namespace tusk::jobs
