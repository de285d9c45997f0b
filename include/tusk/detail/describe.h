#pragma once

// Checks a job's types, and turns it into kernels. Each check runs only if the earlier ones held,
// so that a mistake gives one error.

#include <typeinfo>

#include "tusk/detail/loops.h"
#include "tusk/detail/print.h"

namespace tusk::detail {

template <class Mapper>
struct MapperList {
  using Type = mr::Mappers<Mapper>;
};
template <class... Each>
struct MapperList<mr::Mappers<Each...>> {
  using Type = mr::Mappers<Each...>;
};

template <class Job>
using MappersOf = typename MapperList<typename Job::Mapper>::Type;

template <class Class>
concept IsMapper = requires(Class mapper, typename Class::Record line,
                            typename Class::Context context) {
  requires std::is_same_v<typename Class::Role,
                          mr::LineMapper<typename Class::OutputKey, typename Class::OutputValue>>;
  Class();
  mapper.Map(line, context);
};

template <class Class>
concept IsReducer = requires(Class reducer, typename Class::InputKey key,
                             typename Class::Values values, typename Class::Context context) {
  Class();
  reducer.Reduce(key, values, context);
};

template <class Class, class Key, class Value>
concept Reads = std::is_same_v<typename Class::InputKey, Key> &&
                std::is_same_v<typename Class::InputValue, Value>;

template <class Class, class Key, class Value>
concept Writes = std::is_same_v<typename Class::OutputKey, Key> &&
                 std::is_same_v<typename Class::OutputValue, Value>;

template <class Class>
constexpr bool IsStateless() {
  using Role = typename Class::Role;
  if constexpr (requires { Class::kStateless; }) {
    return Class::kStateless;
  } else {
    return sizeof(Class) == sizeof(Role) &&
           std::is_same_v<decltype(&Class::Setup), decltype(&Role::Setup)> &&
           std::is_same_v<decltype(&Class::Cleanup), decltype(&Role::Cleanup)>;
  }
}

template <class Mapper>
MapperKernel KernelOfMapper() {
  MapperKernel kernel = {RunMapper<Mapper>, IsStateless<Mapper>()};
  if constexpr (!std::is_same_v<typename Mapper::Record, Line>) {
    kernel.scan = []([[maybe_unused]] const Config& config,
                     [[maybe_unused]] typename Mapper::ScanType& scan) {
      if constexpr (requires { Mapper::Reads(config); }) {
        scan = Mapper::Reads(config);
      } else if constexpr (requires { &Mapper::Reads; }) {
        scan = Mapper::Reads();
      }
    };
  }
  return kernel;
}

template <class Key, class Value>
concept IsTableOutput = std::is_same_v<Key, Text> && std::is_same_v<Value, mr::Cells>;

template <class Job>
constexpr size_t GroupByOf() {
  if constexpr (requires { Job::kGroupBy; }) {
    return Job::kGroupBy;
  } else {
    return 0;
  }
}

// False, but only once instantiated. The compiler prints the types with the error.
template <class... Types>
inline constexpr bool kAllowed = false;

template <class Key, class Value>
void DescribeOutput(JobKernels& kernels) {
  if constexpr (IsTableOutput<Key, Value>) {
    kernels.writes_cells = true;
  } else if constexpr (!mr::Sortable<Key> || !mr::Sortable<Value>) {
    static_assert(kAllowed<Key, Value>,
                  "tusk: a job's output must be printable: text, numbers, mr::Null, or pairs and "
                  "tuples of those");
  } else {
    kernels.job_output = {mr::Codec<Key>::kWidth, mr::Codec<Value>::kWidth};
    kernels.print = PrintRecords<Key, Value>;
    kernels.print_output_key = PrintItem<Key>;
    kernels.print_output_value = PrintItem<Value>;
  }
}

template <class Combiner, class Key, class Value>
void DescribeCombiner(JobKernels& kernels) {
  if constexpr (IsReducer<Combiner>) {
    if constexpr (Reads<Combiner, Key, Value> && Writes<Combiner, Key, Value>) {
      kernels.combine = RunReducer<Combiner, 0>;
    } else {
      static_assert(kAllowed<Combiner, Key, Value>,
                    "tusk: a reducer used as the Combiner must read and write the types that the "
                    "Mapper writes");
    }
  } else if constexpr (std::is_same_v<Value, mr::Packed>) {
    kernels.fold = RunPackedFold<Combiner>;
  } else if constexpr (!requires(Value total, const Value next) {
                         Combiner::Combine(total, next);
                       }) {
    static_assert(
        kAllowed<Combiner, Value>,
        "tusk: the Combiner must be a reducer, or have `static void Combine(Value& total, "
        "Value next)` for the Mapper's value type (mr::Sum takes only integers)");
  } else if constexpr (mr::Codec<Value>::kWidth == kVariable) {
    static_assert(
        kAllowed<Combiner, Value>,
        "tusk: a fold needs values of a fixed size; to combine text, use a reducer as the "
        "Combiner");
  } else {
    kernels.fold = RunFold<Combiner, Value>;
  }
}

template <class Job, class Key>
void DescribePartitioner(JobKernels& kernels) {
  if constexpr (!requires { typename Job::Partitioner; }) {
    kernels.partition = RunPartitioner<HashPartitioner<Key, GroupByOf<Job>()>, Key>;
  } else if constexpr (requires(const typename Job::Partitioner partitioner, Key key) {
                         { partitioner.Partition(key, uint32_t{1}) } -> std::integral;
                       }) {
    kernels.partition = RunPartitioner<typename Job::Partitioner, Key>;
  } else {
    static_assert(std::is_same_v<typename Job::Partitioner, mr::TotalOrder>,
                  "tusk: the Partitioner must be mr::TotalOrder, or have `static uint32_t "
                  "Partition(Key key, uint32_t reducers)` for the Mapper's key type");
  }
}

template <class Job, class Key, class Value, class Reducer = typename Job::Reducer>
void DescribeShuffle(JobKernels& kernels) {
  constexpr size_t kGroupBy = GroupByOf<Job>();
  if constexpr (!IsReducer<Reducer>) {
    static_assert(
        kAllowed<Reducer>,
        "tusk: the Reducer must derive publicly from mr::Reducer, and have a public `void "
        "Reduce(Key key, Values values, Context& context)`");
  } else if constexpr (!Reads<Reducer, Key, Value>) {
    static_assert(kAllowed<Reducer, Key, Value>,
                  "tusk: the Reducer must read the key and value types that the Mapper writes");
  } else if constexpr (kGroupBy > 0 && !requires { requires kGroupBy < mr::Codec<Key>::kCount; }) {
    static_assert(kAllowed<Key>,
                  "tusk: kGroupBy needs a pair or tuple as the key, with more fields than that");
  } else {
    DescribeOutput<typename Reducer::OutputKey, typename Reducer::OutputValue>(kernels);
    DescribePartitioner<Job, Key>(kernels);
    if constexpr (requires { typename Job::Combiner; }) {
      DescribeCombiner<typename Job::Combiner, Key, Value>(kernels);
    }
    if constexpr (kGroupBy > 0) kernels.group_size = GroupSize<Key, kGroupBy>;
    if constexpr (mr::Sortable<typename Reducer::OutputKey> &&
                  (mr::Sortable<typename Reducer::OutputValue> ||
                   std::is_same_v<typename Reducer::OutputValue, mr::Cells>)) {
      kernels.reduce = RunReducer<Reducer, kGroupBy>;
    }
    kernels.stateless_reducer = IsStateless<Reducer>();
    kernels.print_map_key = PrintItem<Key>;
  }
}

template <class Job, class First, class... Rest>
void DescribeStages(mr::Mappers<First, Rest...> /*mappers*/, JobKernels& kernels) {
  if constexpr (!(IsMapper<First> && ... && IsMapper<Rest>)) {
    static_assert(
        kAllowed<First, Rest...>,
        "tusk: a Mapper must derive publicly from mr::LineMapper, and have a public `void "
        "Map(Line line, Context& context)`");
  } else {
    using Key = typename First::OutputKey;
    using Value = typename First::OutputValue;
    if constexpr (!(Writes<Rest, Key, Value> && ...)) {
      static_assert(kAllowed<First, Rest...>, "tusk: a job's mappers must write the same types");
    } else if constexpr (!mr::Sortable<Key>) {
      static_assert(kAllowed<Key>,
                    "tusk: a key must be text, a number, mr::Null, or a pair or tuple of those");
    } else if constexpr (!mr::Encodable<Value>) {
      static_assert(
          kAllowed<Value>,
          "tusk: a value must be text, a number, mr::Null, a struct of numbers, or a pair "
          "or tuple of those (put Text in a tuple, not in a struct)");
    } else {
      kernels.mappers = {KernelOfMapper<First>(), KernelOfMapper<Rest>()...};
      kernels.map_output = {mr::Codec<Key>::kWidth, mr::Codec<Value>::kWidth};
      if constexpr (std::is_same_v<Value, mr::Packed>) kernels.value_width = Job::ValueWidth;
      if constexpr (requires { typename Job::Reducer; }) {
        DescribeShuffle<Job, Key, Value>(kernels);
      } else if constexpr (
          requires { typename Job::Combiner; } || requires { typename Job::Partitioner; }) {
        static_assert(kAllowed<Job>, "tusk: a job with a Combiner or Partitioner needs a Reducer");
      } else {
        DescribeOutput<Key, Value>(kernels);
      }
    }
  }
}

template <class Job>
JobKernels Describe() {
  JobKernels kernels;
  kernels.name = typeid(Job).name();
  if constexpr (requires { typename Job::Mapper; }) {
    DescribeStages<Job>(MappersOf<Job>(), kernels);
  } else {
    static_assert(kAllowed<Job>, "tusk: a job needs `using Mapper = ...;`");
  }
  return kernels;
}

template <class Job>
const JobKernels& KernelsOf();

// Registers a job as its program loads, so that a process can run one task without running main.
template <class Job>
inline const JobKernels* const kRegisteredAtLoad = &KernelsOf<Job>();

template <class Job>
const JobKernels& KernelsOf() {
  static_cast<void>(&kRegisteredAtLoad<Job>);
  static const JobKernels* const kernels = &Register(Describe<Job>());
  return *kernels;
}

template <class Mapper, class... Each>
constexpr size_t IndexOfMapper(mr::Mappers<Each...> /*mappers*/) {
  static_assert((std::is_same_v<Mapper, Each> || ...),
                "tusk: AddInput names a mapper that is not among the job's");
  size_t index = 0;
  static_cast<void>(((!std::is_same_v<Mapper, Each> && ++index != 0) && ...));
  return index;
}

}  // namespace tusk::detail
