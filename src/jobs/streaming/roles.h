#pragma once

// Streaming's mapper, combiner and reducers, for either kind of key.

#include "base/strings.h"
#include "jobs/streaming/aggregate.h"
#include "jobs/streaming/key_fields.h"
#include "jobs/streaming/program.h"
#include "jobs/streaming/streaming.h"
#include "mr/settings.h"

namespace tusk::streaming {

// For a job that does not sort by its keys' bytes alone. It has bytes that give the order, the key,
// and as much of the value as is sorted. Any other job's key is a Text.
using OrderedKey = std::tuple<Text, Text, Text>;

inline Text KeyText(Text key) { return key; }
inline Text KeyText(const OrderedKey& key) { return std::get<1>(key); }

// How a job's keys are made and sorted.
struct KeyRules {
  explicit KeyRules(const Config& config);

  bool needs_order() const { return comparator || are_offsets || sorts_values || aggregates; }

  std::optional<KeyFields> comparator;
  bool are_offsets;  // As when text passes through the identity mapper.
  bool sorts_values;
  bool aggregates;
};

// Writes pairs of padded texts, with either kind of key.
template <class Key>
class PairWriter {
 public:
  using Context = mr::TaskContext<Key, Text>;

  explicit PairWriter(Context& context) : context_(context), rules_(context.config()) {}

  [[gnu::always_inline]] void Write(Text key, Text value) {
    if constexpr (std::is_same_v<Key, Text>) {
      context_.WritePadded(key, value);
    } else {
      if (rules_.comparator) rules_.comparator->Order(key, order_);
      if (rules_.are_offsets) order_.assign(1, static_cast<char>(key.size()));
      Halves parts = {.head = rules_.sorts_values ? value : "",
                      .tail = rules_.sorts_values ? "" : value};
      if (rules_.aggregates) parts = SplitAggregatedValue(key, value);
      context_.Write({order_, key, parts.head}, parts.tail);
    }
  }

 private:
  Context& context_;
  KeyRules rules_;
  std::string order_;
};

// Cuts a program's lines, which are padded, into keys and values.
class LineCutter {
 public:
  LineCutter(const Config& config, Stage stage);

  bool IsSeparatorIn(Text lines) const { return lines.contains(separator_); }

  // With too few separators, all of the line is the key.
  Halves Cut(Text line, bool may_have_separator) const {
    size_t at = may_have_separator ? Find(line, 0) : Text::npos;
    for (int64_t field = 1; field < key_fields_ && at != Text::npos; ++field) {
      at = Find(line, at + separator_.size());
    }
    if (at == Text::npos) return {.head = line, .tail = line.substr(line.size())};
    return {.head = line.substr(0, at), .tail = line.substr(at + separator_.size())};
  }

 private:
  size_t Find(Text line, size_t from) const {
    if (separator_.size() != 1) return line.find(separator_, from);
    // Most keys are too short to be worth a call.
    for (const size_t end = from + 16; from < end; from += 8) {
      const auto word = detail::Load<uint64_t>(line.data() + from);
      if (const uint64_t found = detail::BytesEqualTo(word, separator_.front())) {
        from += std::countr_zero(found) / 8;
        return from < line.size() ? from : Text::npos;
      }
    }
    return line.find(separator_.front(), from);
  }

  std::string separator_;
  int64_t key_fields_;
};

// Starts the stage's program, whose lines go to `writer` as pairs.
template <class Key>
void StartProgram(const TaskIdentity& task, mr::TaskContext<Key, Text>& context,
                  PairWriter<Key>& writer, std::optional<Program>& program) {
  // Hadoop drops all that a reducer says if it has had no input.
  const auto is_heard = [&program, task] {
    return task.stage == Stage::kMapper || program->has_had_input();
  };
  const auto take_output = [=, &writer, cutter = LineCutter(context.config(), task.stage)](
                               const detail::InputRecords& lines) {
    if (!is_heard()) return;
    const bool has_separator = cutter.IsSeparatorIn(lines.data);
    for (size_t i = 0; i < lines.count; ++i) {
      const Halves pair = cutter.Cut(
          {lines.data.data() + lines.begins[i], lines.ends[i] - lines.begins[i]}, has_separator);
      writer.Write(pair.head, pair.tail);
    }
  };
  const auto count = [=, &context](Text group, Text name, int64_t amount) {
    if (is_heard()) context.GetCounter(group, name) += amount;
  };
  program.emplace(context.config(), task,
                  Program::Host{take_output, count, [&context] { context.CheckStopped(); }});
}

// What a mapper is given for each record of the input.
class InputPairs {
 public:
  InputPairs(const Config& config, const mr::SplitInfo& split);

  bool hides_keys() const { return hides_keys_; }
  bool cuts_lines() const { return separator_.has_value(); }
  // The halves are padded, and last until the next call.
  Halves Of(Line line, std::optional<size_t> key_size);

 private:
  bool hides_keys_;
  bool at_start_;                  // The first line's key is zero, even after a byte-order mark.
  std::optional<char> separator_;  // Of KeyValueTextInputFormat.
  std::array<char, detail::kMaxNumberSize + Line::kPadding> offset_{};
};

template <class Key>
class Mapper : public mr::LineMapper<Key, Text> {
 public:
  using Context = mr::MapContext<Key, Text>;

  void Setup(Context& context) override {
    const Config& config = context.config();
    pairs_.emplace(config, context.split());
    writer_.emplace(context);
    separator_ = config.Get("stream.map.input.field.separator", "\t");
    if (!config.Has(property::kMapper)) return;
    StartProgram<Key>({Stage::kMapper, context.task_index(), context.split()}, context, *writer_,
                      program_);
    sends_lines_ = pairs_->hides_keys();
  }

  void Map(Line line, Context& context) {
    if (sends_lines_ && !context.key_size() && !pairs_->cuts_lines()) [[likely]] {
      return program_->Send(line.text);
    }
    const Halves pair = pairs_->Of(line, context.key_size());
    if (!program_) return writer_->Write(pair.head, pair.tail);
    sends_lines_ ? program_->Send(pair.tail)
                 : program_->Send<true>(pair.head, separator_, pair.tail);
  }

  void Cleanup(Context& /*context*/) override {
    if (program_) program_->Finish();
  }

 private:
  std::optional<InputPairs> pairs_;
  std::optional<PairWriter<Key>> writer_;
  std::string separator_;
  bool sends_lines_ = false;
  std::optional<Program> program_;
};

// The whole value of the record in hand.
inline Text ValueText(Text /*key*/, Text value) { return value; }
inline Text ValueText(const OrderedKey& key, Text value) {
  return value.empty() ? std::get<2>(key) : value;
}

// The reducer or the combiner, when it is a program.
template <class Key, class OutKey, Stage kStage>
class ProgramReducer : public mr::Reducer<Key, Text, OutKey, Text> {
 public:
  using Context = mr::TaskContext<OutKey, Text>;

  void Setup(Context& context) override {
    separator_ = context.config().Get("stream.reduce.input.field.separator", "\t");
    StartProgram<OutKey>({kStage, context.task_index()}, context, writer_.emplace(context),
                         program_);
  }

  void Reduce(const Key& key, mr::GroupValues<Key, Text> values, Context& /*context*/) {
    // A field of a tuple may have been copied, to unescape it.
    constexpr bool kPadded = std::is_same_v<Key, Text>;
    for (const Text value : values) {
      program_->template Send<kPadded>(KeyText(key), separator_, ValueText(key, value));
    }
  }

  void Cleanup(Context& /*context*/) override { program_->Finish(); }

 private:
  std::string separator_;
  std::optional<PairWriter<OutKey>> writer_;
  std::optional<Program> program_;
};

template <class Key>
struct PassingReducer : mr::Reducer<Key, Text, Text, Text> {
  static void Reduce(const Key& key, mr::GroupValues<Key, Text> values,
                     mr::TaskContext<Text, Text>& context) {
    for (const Text value : values) context.Write(KeyText(key), ValueText(key, value));
  }
};

// Its groups are the first two fields of the key.
struct AggregateReducer : mr::Reducer<OrderedKey, Text, Text, Text> {
  static void Reduce(const OrderedKey& key, Values values, Context& context) {
    Aggregate aggregate(KeyText(key));
    for (const Text value : values) aggregate.Add(std::get<2>(values.key()), value);
    context.Write(aggregate.id(), aggregate.Finish());
  }
};

class Partitioner {
 public:
  explicit Partitioner(const Config& config);

  template <class Key>
  uint32_t Partition(const Key& key, uint32_t reducers) const {
    return (Hash(KeyText(key)) & INT32_MAX) % reducers;
  }

 private:
  uint32_t Hash(Text key) const;

  std::optional<KeyFields> fields_;
  bool keys_are_offsets_;
};

}  // namespace tusk::streaming
