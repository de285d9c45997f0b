#pragma once

// What a mapper or a reducer is handed. Each belongs to one task, and so to one thread.

#include <forward_list>
#include <iterator>
#include <optional>
#include <string>
#include <typeinfo>

#include "tusk/codec.h"
#include "tusk/config.h"
#include "tusk/counters.h"
#include "tusk/detail/task.h"

namespace tusk::detail {

template <class T>
T DecodeItem(Text bytes, std::forward_list<std::string>& unescaped) {
  mr::Decoder decoder{.rest = bytes, .unescaped = &unescaped};
  return mr::Codec<T>::template Decode<true>(decoder);
}

template <class T>
T DecodeAt(const Column& column, size_t index, std::forward_list<std::string>& unescaped) {
  return DecodeItem<T>(column.At<mr::Codec<T>::kWidth>(index), unescaped);
}

// Write accepts any text where it needs text, and so makes no std::string just to copy it.
template <class T>
using Argument = std::conditional_t<std::is_same_v<T, std::string>, Text, T>;

struct PaddedText {
  Text text;
};

}  // namespace tusk::detail

namespace tusk::mr {

// Bytes that grow at the end. Line::kPadding more than were reserved may be written.
using TextBuilder = detail::ByteBuilder;

// As a job's output value: cells for the row that is the key.
struct Cells {
  Text encoded;
};

template <>
struct Codec<Cells> {
  static constexpr uint32_t kWidth = detail::kVariable;
  static constexpr bool kOrdered = false;
  template <bool kLast>
  static void Encode(Cells cells, detail::ByteBuilder& out) {
    Codec<Text>::Encode<kLast>(cells.encoded, out);
  }
  template <bool kLast>
  static Cells Decode(Decoder& in) {
    return {Codec<Text>::Decode<kLast>(in)};
  }
};

template <>
struct Codec<detail::PaddedText> {
  static constexpr uint32_t kWidth = detail::kVariable;
  template <bool kLast>
  static void Encode(detail::PaddedText padded, detail::ByteBuilder& out) {
    detail::CopyPadded(out.Reserve(padded.text.size()), padded.text.data(), padded.text.size());
    out.Advance(padded.text.size());
  }
};

template <class Key, class Value>
class TaskContext {
 public:
  explicit TaskContext(detail::Task& task) : task_(task) {}

  // Copies the pair, so its views need not outlive the call.
  [[gnu::always_inline]] void Write(const detail::Argument<Key>& key,
                                    const detail::Argument<Value>& value) {
    WriteWith<Key, Value>(key, value);
  }

  // The same, and quicker, for two texts that are each followed by Line::kPadding readable bytes.
  [[gnu::always_inline]] void WritePadded(Text key, Text value)
    requires std::is_same_v<Key, Text> && std::is_same_v<Value, Text>
  {
    using detail::PaddedText;
    WriteWith<PaddedText, PaddedText>(PaddedText{key}, PaddedText{value});
  }

  // As Write, but either may be a function that makes it in place, which spares a copy. For a text,
  // that appends to a TextBuilder&. For a Packed, it fills the bytes at a char*.
  [[gnu::always_inline]] void Build(const auto& key, const auto& value) {
    WriteWith<Key, Value>(key, value);
  }

  // Takes a Mutation, where the output is a table's.
  void Write(const auto& mutation)
    requires std::is_same_v<Value, Cells>
  {
    Write(mutation.row(), Cells{mutation.encoded_cells()});
  }

  const Config& config() const { return task_.config(); }
  Counter GetCounter(Text group, Text name) { return task_.counters().Find(group, name); }

  // The bytes of a file given to Job::AddSideFile, padded as a Line is. They last as long as the
  // job.
  Text SideFile(Text name) { return task_.SideFile(name); }

  // The one T that this job's tasks share within a process, such as an index of a side file. The
  // first to ask makes it, as T(context). It lasts as long as the job.
  template <class T>
  const T& Shared() {
    const detail::SharedType type = {
        .name = typeid(T).name(),
        .make = [](void* self) -> void* { return new T(*static_cast<TaskContext*>(self)); },
        .destroy = [](void* object) { delete static_cast<T*>(object); }};
    return *static_cast<const T*>(task_.Shared(type, this));
  }

  // Fails the job, naming the line or key in hand. With --skip-bad it counts the record and
  // returns, and so should the caller. It also just returns for a blank line.
  void BadRecord(Text cause) { task_.BadRecord(cause); }
  // The same, for a record that a mapper saw earlier.
  void BadRecord(Text cause, const Origin& origin) { task_.BadRecord(cause, origin); }

  // Throws if the job has been interrupted, or another task has failed. Call it during long waits.
  void CheckStopped() const { task_.CheckStopped(); }

  // The number of the split or of the partition, as in the names of parts. Zero in a combiner.
  uint64_t task_index() const { return task_.index(); }

 private:
  static constexpr bool kVaries =
      Codec<Key>::kWidth == detail::kVariable || Codec<Value>::kWidth == detail::kVariable;

  template <class K, class V>
  [[gnu::always_inline]] void WriteWith(const auto& key, const auto& value) {
    detail::RecordBuilder& output = task_.output;
    const size_t index = output.count;
    const size_t bytes =
        Append<K>(key, index, output.keys) + Append<V>(value, index, output.values);
    output.count = index + 1;
    if (index + 1 >= task_.record_limit || (kVaries && bytes > task_.byte_limit)) [[unlikely]] {
      task_.Drain();
    }
  }

  // Returns the column's size if it can outgrow the record limit.
  template <class T>
  [[gnu::always_inline]] static size_t Append(const auto& item, size_t index,
                                              detail::ColumnBuilder& column) {
    if constexpr (Codec<T>::kWidth == detail::kVariable) {
      if constexpr (requires { item(column.bytes()); }) {
        item(column.bytes());
      } else {
        Codec<T>::template Encode<true>(item, column.bytes());
      }
      const size_t size = column.bytes().size();
      column.EndItem(index);
      return size;
    } else if constexpr (Codec<T>::kWidth == detail::kConfigured) {
      item(column.bytes().data() + index * column.view().width);
      return 0;
    } else {
      detail::InPlace out{column.bytes().data() + index * Codec<T>::kWidth};
      Codec<T>::template Encode<true>(item, out);
      return 0;
    }
  }

  detail::Task& task_;
};

template <class Key, class Value>
class MapContext : public TaskContext<Key, Value> {
 public:
  explicit MapContext(detail::MapTask& task) : TaskContext<Key, Value>(task), task_(task) {}

  SplitInfo split() const { return task_.split(); }
  // The file being read, or "-" for standard input.
  Text input_path() const { return split().path; }

  Origin origin() const { return task_.origin(); }
  // Whether the record in hand is the last of those that were read together. A stateless mapper may
  // hold records back, to look several up at once, if it has written them by the end of that one.
  bool ends_batch() const { return task_.current + 1 == task_.input.count; }
  // Only with DelimitedInputFormat.
  const Dialect& dialect() const { return *task_.input.dialect; }

  // If the line in hand is from a SequenceFile or a table, how many of its bytes are the key.
  std::optional<size_t> key_size() const {
    const uint32_t* const sizes = task_.input.key_sizes;
    return sizes == nullptr ? std::nullopt : std::optional<size_t>(sizes[task_.current]);
  }

 private:
  detail::MapTask& task_;
};

// The values of one group, in key order and then in input order. They can be read once, and there
// may be more than fit in memory, so a Text value lasts only until the next one is read.
template <class Key, class Value>
class GroupValues {
 public:
  // The unread records are task.input[task.current, end).
  struct State {
    detail::ReduceTask* task = nullptr;
    size_t end = 0;
    std::forward_list<std::string> unescaped;

    // Moves to the group's next batch, if it has one.
    bool Refill() {
      if (!task->continues) [[likely]] {
        return false;
      }
      task->NextInput();
      task->current = 0;
      end = task->input.count;
      return true;
    }
  };

  class Iterator {
   public:
    explicit Iterator(State& state) : state_(&state) {}

    Value operator*() const {
      return detail::DecodeAt<Value>(state_->task->input.values, state_->task->current,
                                     state_->unescaped);
    }
    Iterator& operator++() {
      state_->unescaped.clear();
      if (++state_->task->current == state_->end) state_->Refill();
      return *this;
    }
    bool operator==(std::default_sentinel_t /*end*/) const {
      return state_->task->current == state_->end;
    }

   private:
    State* state_;
  };

  explicit GroupValues(State& state) : state_(&state) {}

  Iterator begin() const { return Iterator(*state_); }
  static std::default_sentinel_t end() { return {}; }

  // The whole key of the value in hand, which changes within a group in a secondary sort.
  Key key() const {
    return detail::DecodeAt<Key>(state_->task->input.keys, state_->task->current,
                                 state_->unescaped);
  }

  // How many of the job's records come before the value in hand, counting earlier partitions. With
  // total order and no combiner, that is its rank from zero.
  uint64_t position() const { return state_->task->position + state_->task->current; }

  // Passes over the unread values, and says how many they were.
  uint64_t Count() const {
    uint64_t count = 0;
    do {
      count += state_->end - state_->task->current;
      state_->task->current = state_->end;
    } while (state_->Refill());
    return count;
  }

 private:
  State* state_;
};

}  // namespace tusk::mr
