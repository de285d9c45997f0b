#include "jobs/streaming/streaming.h"

#include "jobs/streaming/diagnosis.h"
#include "jobs/streaming/roles.h"

namespace tusk::streaming {
namespace {

struct MapOnly {
  using Mapper = streaming::Mapper<Text>;
};

template <class Key, class Reduce>
struct Shuffled {
  using Mapper = streaming::Mapper<Key>;
  using Partitioner = streaming::Partitioner;
  using Reducer = Reduce;
};

template <class Key, class Reduce>
struct Combined : Shuffled<Key, Reduce> {
  using Combiner = ProgramReducer<Key, Key, Stage::kCombiner>;
};

struct Aggregated : Shuffled<OrderedKey, AggregateReducer> {
  static constexpr size_t kGroupBy = 2;
};

template <class Key, class Reduce>
void RunWithReducer(const mr::Arguments& arguments) {
  arguments.config.Has(property::kCombiner) ? mr::RunOnce<Combined<Key, Reduce>>(arguments)
                                            : mr::RunOnce<Shuffled<Key, Reduce>>(arguments);
}

template <class Key>
void RunWithKey(const mr::Arguments& arguments) {
  arguments.config.Has(property::kReducer)
      ? RunWithReducer<Key, ProgramReducer<Key, Text, Stage::kReducer>>(arguments)
      : RunWithReducer<Key, PassingReducer<Key>>(arguments);
}

}  // namespace

void Run(const mr::Arguments& arguments) {
  const Config& config = arguments.config;
  const bool is_map_only = config.GetInt(mr::property::kReducers, 1) == 0;
  const KeyRules rules(config);
  const Partitioner checked(config);
  // The nodes may have programs that this machine lacks.
  const bool is_on_yarn = mr::Settings(config).is_on_yarn;
  if (!is_on_yarn && config.Has(property::kMapper)) CheckProgram(config, Stage::kMapper);
  if (!is_on_yarn && config.Has(property::kCombiner)) CheckProgram(config, Stage::kCombiner);
  if (!is_on_yarn && config.Has(property::kReducer)) CheckProgram(config, Stage::kReducer);
  if (is_on_yarn && config.Has(property::kTrace))
    throw Error(ErrorCode::kUsage,
                Concat(property::kTrace, " needs -D ", mr::property::kRunner, "=local"));
  if (config.Has(property::kTrace)) PrepareTrace(config.Get(property::kTrace));

  if (is_map_only) return mr::RunOnce<MapOnly>(arguments);
  if (rules.aggregates) return mr::RunOnce<Aggregated>(arguments);
  rules.needs_order() ? RunWithKey<OrderedKey>(arguments) : RunWithKey<Text>(arguments);
}

}  // namespace tusk::streaming
