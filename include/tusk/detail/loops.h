#pragma once

// The loops that call a job's code, compiled with it so that the calls are inlined.

#include "tusk/roles.h"

namespace tusk::detail {

template <class Mapper>
void RunMapper(MapTask& task) {
  typename Mapper::Context context(task);
  Mapper mapper;
  mapper.Setup(context);
  while (task.NextInput()) {
    const InputRecords input = task.input;
    for (size_t i = 0; i < input.count; ++i) {
      task.current = i;
      if constexpr (std::is_same_v<typename Mapper::Record, Line>) {
        const uint32_t begin = input.begins[i];
        mapper.Map(Line({input.data.data() + begin, input.ends[i] - begin}, input.offset + begin),
                   context);
      } else {
        mapper.Map(static_cast<const Mapper::Record*>(input.rows)[i], context);
      }
    }
  }
  mapper.Cleanup(context);
}

template <class Key, size_t kGroupBy>
size_t GroupSize(Text key) {
  std::forward_list<std::string> unescaped;
  mr::Decoder decoder{.rest = key, .unescaped = &unescaped};
  mr::Codec<Key>::template Skip<kGroupBy>(decoder);
  return key.size() - decoder.rest.size();
}

// Both texts are in padded buffers. Sorted neighbours differ late, so the end is compared first.
inline bool EqualPadded(Text a, Text b) {
  if (a.size() != b.size()) return false;
  if (a.size() < 8) {
    const uint64_t difference = Load<uint64_t>(a.data()) ^ Load<uint64_t>(b.data());
    return (difference & ~(~uint64_t{0} << 8 * a.size())) == 0;
  }
  const size_t rest = a.size() - 8;
  return Load<uint64_t>(a.data() + rest) == Load<uint64_t>(b.data() + rest) &&
         (rest == 0 || std::memcmp(a.data(), b.data(), rest) == 0);
}

// A kGroupBy of zero groups by the whole key.
template <class Key, size_t kGroupBy>
size_t FindGroupEnd(const Records& records, size_t begin) {
  constexpr uint32_t kWidth = mr::Codec<Key>::kWidth;
  const Text first = records.keys.At<kWidth>(begin);
  size_t end = begin + 1;
  if constexpr (kGroupBy == 0) {
    while (end < records.count && EqualPadded(records.keys.At<kWidth>(end), first)) ++end;
  } else {
    const Text group = first.substr(0, GroupSize<Key, kGroupBy>(first));
    while (end < records.count && records.keys.At<kWidth>(end).starts_with(group)) ++end;
  }
  return end;
}

template <class Reducer, size_t kGroupBy>
void RunReducer(ReduceTask& task) {
  using Key = typename Reducer::InputKey;
  using Values = typename Reducer::Values;
  typename Reducer::Context context(task);
  typename Values::State state;
  state.task = &task;
  std::forward_list<std::string> unescaped;
  std::string saved_key;
  Reducer reducer;
  reducer.Setup(context);
  while (task.NextInput()) {
    for (size_t begin = 0; begin < task.input.count; begin = state.end) {
      task.current = task.group_start = begin;
      ++task.groups;
      state.end = FindGroupEnd<Key, kGroupBy>(task.input, begin);
      Text key = task.input.keys.template At<mr::Codec<Key>::kWidth>(begin);
      if (task.continues) [[unlikely]] {
        key = saved_key.assign(key);  // It must outlive its batch.
      }
      reducer.Reduce(DecodeItem<Key>(key, unescaped), Values(state), context);
      while (state.Refill()) {
      }
      if constexpr (mr::Codec<Key>::kWidth == kVariable) {
        unescaped.clear();
        state.unescaped.clear();
      }
    }
  }
  reducer.Cleanup(context);
}

// Wide totals are not in the hash table's entries, so finding them has not fetched them.
[[gnu::always_inline]] inline void FetchLaterTotal(char* const* totals, size_t index, size_t count,
                                                   size_t width) {
  constexpr size_t kAhead = 24;
  if (width <= kWidestInEntry || index + kAhead >= count || totals[index + kAhead] == nullptr)
    return;
  __builtin_prefetch(totals[index + kAhead]);
  __builtin_prefetch(totals[index + kAhead] + width - 1);
}

template <class Fold, class Value>
void RunFold(const JobKernels& /*kernels*/, char* const* totals, const char* values, size_t count) {
  using Codec = mr::Codec<Value>;
  constexpr uint32_t kWidth = Codec::kWidth;
  std::forward_list<std::string> unused;
  for (size_t i = 0; i < count; ++i) {
    FetchLaterTotal(totals, i, count, kWidth);
    InPlace out{totals[i]};
    if (out.at == nullptr) continue;
    auto total = DecodeItem<Value>({out.at, kWidth}, unused);
    Fold::Combine(total, DecodeItem<Value>({values + i * kWidth, kWidth}, unused));
    Codec::template Encode<true>(total, out);
  }
}

template <class Fold>
void RunPackedFold(const JobKernels& kernels, char* const* totals, const char* values,
                   size_t count) {
  const Fold fold(*kernels.config);
  const size_t width = kernels.map_output.value_width;
  for (size_t i = 0; i < count; ++i) {
    FetchLaterTotal(totals, i, count, width);
    if (totals[i] != nullptr) fold.Combine(totals[i], mr::Packed{values + i * width});
  }
}

// Hadoop's HashPartitioner, on the fields that make the group.
template <class Key, size_t kGroupBy>
struct HashPartitioner {
  static uint32_t Partition(const Key& key, uint32_t reducers) {
    uint32_t hash = 0;
    if constexpr (kGroupBy == 0) {
      hash = mr::Codec<Key>::Hash(key);
    } else {
      hash = mr::Codec<Key>::template Hash<kGroupBy>(key);
    }
    return (hash & 0x7fffffff) % reducers;
  }
};

template <class Partitioner, class Key>
void RunPartitioner(const Config& config, const Records& records, uint32_t reducers,
                    uint32_t* partitions) {
  const auto partitioner = [&] {
    if constexpr (requires { Partitioner(config); }) {
      return Partitioner(config);
    } else {
      return Partitioner();
    }
  }();
  std::forward_list<std::string> unescaped;
  for (size_t i = 0; i < records.count; ++i) {
    partitions[i] = static_cast<uint32_t>(
        partitioner.Partition(DecodeAt<Key>(records.keys, i, unescaped), reducers));
  }
}

}  // namespace tusk::detail
