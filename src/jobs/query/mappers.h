#pragma once

// The mappers that read a query's inputs. Each hands the rows that pass to a Step, which has:
//
//   using Key, Value;                    what it writes
//   Step(const Plan&, Context&);
//   static size_t Side(const Plan&);     the input that it takes
//   void Take(Tuple&, Context&);
//   void Flush(Tuple&, Context&);        writes whatever it has held back

#include <memory>

#include "base/strings.h"
#include "jobs/query/tuple.h"
#include "mr/formats.h"
#include "tusk/table_job.h"

namespace tusk::jobs::query {

template <class Step, class Base>
class StepMapper : public Base {
 public:
  using Context = typename Base::Context;
  static constexpr bool kStateless = true;

  void Setup(Context& context) override { state_ = std::make_unique<State>(context); }

 protected:
  struct State {
    explicit State(Context& context)
        : plan(context.config()),
          tuple(plan, Step::Side(plan)),
          step(plan, context),
          split(context.task_index()) {}

    Plan plan;
    Tuple tuple;
    Step step;
    uint64_t split;
  };

  State& state() const { return *state_; }

  [[gnu::always_inline]] void Take(Tuple::Verdict verdict, uint64_t place, Context& context) const {
    Tuple& tuple = state_->tuple;
    if (verdict == Tuple::Verdict::kBad) context.BadRecord(tuple.fault());
    if (verdict == Tuple::Verdict::kKept) {
      if (tuple.needs_position()) tuple.set_position(state_->split, place);
      state_->step.Take(tuple, context);
    }
    if (context.ends_batch()) state_->step.Flush(tuple, context);
  }

 private:
  std::unique_ptr<State> state_;
};

template <class Step>
struct FromFile : StepMapper<Step, mr::LineMapper<typename Step::Key, typename Step::Value>> {
  void Map(Line line, typename FromFile::Context& context) const {
    this->Take(this->state().tuple.Read(line.text, context.dialect()), line.offset, context);
  }
};

// It scans every column, since a scan of some would leave out the rows that have none of them.
template <class Step>
struct FromTable : StepMapper<Step, mr::TableMapper<typename Step::Key, typename Step::Value>> {
  void Map(const Row& row, typename FromTable::Context& context) const {
    this->Take(this->state().tuple.Read(row), context.origin().line, context);
  }
};

// The paths of R and of S.
using Inputs = std::array<std::vector<std::string>, 2>;

template <class Step, class Definition>
void AddInputs(const Inputs& inputs, mr::Job<Definition>& job) {
  const Plan plan(job.config());
  const size_t side = Step::Side(plan);
  const size_t mapper = detail::IndexOfMapper<FromFile<Step>>(detail::MappersOf<Definition>());
  mr::SetList(job.config(), Concat(mr::property::kWantedColumns, mapper),
              SourcesOf(plan.query, side));
  job.config().Set(mr::property::kInputFormat, "DelimitedInputFormat");
  for (const std::string& path : inputs[side]) {
    mr::IsTable(path) ? job.template AddInput<FromTable<Step>>(path)
                      : job.template AddInput<FromFile<Step>>(path);
  }
}

}  // namespace tusk::jobs::query
