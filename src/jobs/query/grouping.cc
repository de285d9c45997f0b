// Group-by, distinct and plain projection. The hash algorithm folds rows into a hash table as they
// are read. The sort algorithm sorts them all, and folds neighbours.

#include "jobs/query/aggregates.h"
#include "jobs/query/join_index.h"
#include "jobs/query/stages.h"

namespace tusk::jobs::query {
namespace {

template <class KeyType, class ValueType>
struct StepBase {
  using Key = KeyType;
  using Value = ValueType;
  using Context = mr::MapContext<Key, Value>;

  static size_t Side(const Plan& plan) { return plan.streamed_side; }
};

class StartTotals : public StepBase<Text, mr::Packed> {
 public:
  StartTotals(const Plan& plan, Context& context)
      : query_(plan.query), aggregates_(context.config()) {
    // Totals over everything make a line even if there are no rows.
    if (!query_.group_keys.empty()) return;
    context.Build(Text(), [this](char* totals) { std::memset(totals, 0, aggregates_.width()); });
  }

  void Take(const Tuple& tuple, Context& context) const {
    context.Build([&](mr::TextBuilder& key) { Pack(tuple.cells.data(), query_.group_keys, key); },
                  [&](char* totals) { aggregates_.Start(query_, tuple, totals); });
  }

 private:
  const Query& query_;
  Aggregates aggregates_;
};

template <bool kIsOutput>
class ListColumns : public StepBase<Text, mr::Null> {
 public:
  ListColumns(const Plan& plan, Context& context)
      : columns_(plan.query.Listed()),
        writer_(kIsOutput ? LineWriter(context.config()) : LineWriter()) {}

  void Take(const Tuple& tuple, Context& context) const {
    writer_.Write(context, [&](mr::TextBuilder& out) { Pack(tuple.cells.data(), columns_, out); });
  }

 private:
  Columns columns_;
  LineWriter writer_;
};

// If the query has a hash join, pairs each row with its matches on the way to `Next`.
template <class Next>
class Probing : public Next {
 public:
  Probing(const Plan& plan, typename Next::Context& context)
      : Next(plan, context), plan_(plan), prober_(plan, context) {}

  void Take(Tuple& tuple, typename Next::Context& context) {
    if (prober_.index() == nullptr) return Next::Take(tuple, context);
    if (prober_.Add(tuple)) Flush(tuple, context);
  }

  void Flush(Tuple& tuple, typename Next::Context& context) {
    prober_.Flush([&](Text key, uint64_t hash, Text streamed) {
      tuple.UnpackCarried(plan_.streamed_side, streamed);
      const auto pair = [&](Text held) {
        tuple.UnpackCarried(plan_.held_side, held);
        Next::Take(tuple, context);
      };
      if (!prober_.index()->ForEachMatch(key, hash, pair) && plan_.query.keeps_unmatched)
        pair(nothing_.view());
    });
  }

 private:
  const Plan& plan_;
  Prober prober_;
  mr::TextBuilder nothing_;
};

template <class Step>
struct FromJoin : StepMapper<Step, mr::LineMapper<typename Step::Key, typename Step::Value>> {
  void Map(Line line, typename FromJoin::Context& context) const {
    auto& [plan, tuple, step, split] = this->state();
    Text rest = line.text;
    for (size_t i = 0; i < plan.query.join_keys[kR].size(); ++i) TakeField(rest);
    for (const size_t side : {kR, kS}) tuple.UnpackCarried(side, rest);
    step.Take(tuple, context);
  }
};

template <class Step>
struct Reading {
  using RowStep = Probing<Step>;
  using Mapper = mr::Mappers<FromFile<RowStep>, FromTable<RowStep>, FromJoin<Step>>;
  using JoinMapper = FromJoin<Step>;
};

class PrintTotals : public mr::Reducer<Text, mr::Packed, Text, mr::Null> {
 public:
  static constexpr bool kStateless = true;

  void Setup(Context& context) override {
    const Plan plan(context.config());
    has_key_ = plan.query.key_size() > 0;
    point_ = plan.query.point;
    writer_ = LineWriter(context.config());
    totals_.resize(aggregates_.emplace(context.config()).width());
  }

  void Reduce(Text key, Values values, Context& context) {
    auto next = values.begin();
    std::memcpy(totals_.data(), (*next).bytes, totals_.size());
    while (++next != Values::end()) aggregates_->Combine(totals_.data(), *next);
    writer_.Write(context, [&](mr::TextBuilder& out) {
      out.Append(key);
      if (has_key_) out.Append('\t');
      aggregates_->Print(totals_.data(), point_, out);
    });
  }

 private:
  bool has_key_ = false;
  char point_ = '.';
  LineWriter writer_;
  std::optional<Aggregates> aggregates_;
  std::vector<char> totals_;
};

class PrintKey : public mr::Reducer<Text, mr::Null> {
 public:
  static constexpr bool kStateless = true;

  void Setup(Context& context) override { writer_ = LineWriter(context.config()); }
  void Reduce(Text key, Values /*values*/, Context& context) const {
    writer_.Write(context, [key](mr::TextBuilder& out) { out.Append(key); });
  }

 private:
  LineWriter writer_;
};

struct GroupBySorting : Reading<StartTotals> {
  using Partitioner = mr::TotalOrder;
  using Reducer = PrintTotals;
  static uint32_t ValueWidth(const Config& config) { return Aggregates(config).width(); }
};

struct GroupByHashing : GroupBySorting {
  using Combiner = Aggregates;
};

struct DistinctBySorting : Reading<ListColumns<false>> {
  using Partitioner = mr::TotalOrder;
  using Reducer = PrintKey;
};

struct DistinctByHashing : DistinctBySorting {
  using Combiner = mr::Distinct;
};

struct Projection : Reading<ListColumns<true>> {};

template <class Definition>
void Run(const Sources& sources, Text output) {
  mr::Job<Definition> job = sources.NewJob<Definition>();
  Aggregates::Describe(Plan(sources.config).query, job.config());
  if (sources.joined.empty()) {
    AddInputs<typename Definition::RowStep>(sources.inputs, job);
  } else {
    job.template AddInput<typename Definition::JoinMapper>(sources.joined);
  }
  job.Run(output);
}

}  // namespace

void RunGroupBy(const Sources& sources, bool hashes, Text output) {
  hashes ? Run<GroupByHashing>(sources, output) : Run<GroupBySorting>(sources, output);
}

void RunDistinct(const Sources& sources, bool hashes, Text output) {
  hashes ? Run<DistinctByHashing>(sources, output) : Run<DistinctBySorting>(sources, output);
}

void RunProjection(const Sources& sources, Text output) { Run<Projection>(sources, output); }

}  // namespace tusk::jobs::query
