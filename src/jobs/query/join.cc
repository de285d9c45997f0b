// A join's output is in key order, so both algorithms end in one shuffle. The held side's rows come
// first there, and the reducer pairs each streamed row with them. A hash join has already paired,
// or dropped, the rows of the partitions that fit in memory.

#include <algorithm>

#include "jobs/query/join_index.h"
#include "jobs/query/stages.h"
#include "tusk/file_system.h"
#include "tusk/held_values.h"

namespace tusk::jobs::query {
namespace {

using MapContext = mr::MapContext<Text, Text>;

// A value starts with one of these.
constexpr char kHeld = 'H';
constexpr char kStreamed = 'S';
constexpr char kPaired =
    'P';  // What the streamed row carries, kDivider, and what the held one does.

class JoinStep {
 public:
  using Key = Text;
  using Value = Text;

 protected:
  JoinStep(const Plan& plan, size_t side) : keys_(plan.query.join_keys[side]) {}

  // If so, it matches nothing.
  bool HasEmptyKey(const Tuple& tuple) const {
    return std::ranges::any_of(keys_, [&](size_t column) { return tuple.cells[column].empty(); });
  }

  void Write(char kind, const Tuple& tuple, MapContext& context) const {
    context.Build([&](mr::TextBuilder& key) { Pack(tuple.cells.data(), keys_, key); },
                  [&](mr::TextBuilder& value) {
                    value.Append(kind);
                    tuple.PackCarried(value);
                  });
  }

 private:
  const Columns& keys_;
};

struct HoldRow : JoinStep {
  HoldRow(const Plan& plan, MapContext& /*context*/) : JoinStep(plan, plan.held_side) {}
  static size_t Side(const Plan& plan) { return plan.held_side; }

  void Take(const Tuple& tuple, MapContext& context) const {
    if (!HasEmptyKey(tuple)) Write(kHeld, tuple, context);
  }
  static void Flush(const Tuple& /*tuple*/, MapContext& /*context*/) {}
};

class StreamRow : public JoinStep {
 public:
  StreamRow(const Plan& plan, MapContext& context)
      : JoinStep(plan, plan.streamed_side),
        keeps_unmatched_(plan.query.keeps_unmatched),
        prober_(plan, context) {}
  static size_t Side(const Plan& plan) { return plan.streamed_side; }

  void Take(const Tuple& tuple, MapContext& context) {
    if (!keeps_unmatched_ && HasEmptyKey(tuple)) return;
    if (prober_.index() == nullptr) return Write(kStreamed, tuple, context);
    if (prober_.Add(tuple)) Flush(tuple, context);
  }

  void Flush(const Tuple& /*tuple*/, MapContext& context) {
    prober_.Flush([&](Text key, uint64_t hash, Text streamed) {
      const auto write = [&](std::optional<Text> held) {
        context.Build(key, [&](mr::TextBuilder& value) {
          value.Append(held ? kPaired : kStreamed);
          value.Append(streamed);
          if (!held) return;
          value.Append(kDivider);
          value.Append(*held);
        });
      };
      const JoinIndex& index = *prober_.index();
      if (!index.IsResident(hash) || (!index.ForEachMatch(key, hash, write) && keeps_unmatched_))
        write({});
    });
  }

 private:
  bool keeps_unmatched_;
  Prober prober_;
};

struct ListHeldRows : mr::Reducer<Text, Text, Text, mr::Null> {
  static void Reduce(Text key, Values rows, Context& context) {
    for (const Text row : rows) {
      const auto line = [&](mr::TextBuilder& out) {
        out.Append(key);
        out.Append(kDivider);
        out.Append(row.substr(1));
      };
      context.Build(line, mr::Null());
    }
  }
};

struct ByHash {
  static uint32_t Partition(Text key, uint32_t reducers) {
    return PartitionOf(HashKey(key), reducers);
  }
};

struct PartitionHeld {
  using Mapper = mr::Mappers<FromFile<HoldRow>, FromTable<HoldRow>>;
  using Partitioner = ByHash;
  using Reducer = ListHeldRows;
};

struct FromOverflow : mr::LineMapper<Text, Text> {
  static void Map(Line line, Context& context) {
    const Halves halves = Cut(line.text, kDivider);
    context.Build(halves.head, [&](mr::TextBuilder& value) {
      value.Append(kHeld);
      value.Append(halves.tail);
    });
  }
};

class PairRows : public mr::Reducer<Text, Text, Text, mr::Null> {
 public:
  static constexpr bool kStateless = true;

  void Setup(Context& context) override {
    const Plan plan(context.config());
    writer_ = LineWriter(context.config());
    held_.emplace(context.config());
    keeps_unmatched_ = plan.query.keeps_unmatched;
    Columns order = plan.query.Listed();
    if (plan.query.shape != Query::Shape::kRows) {
      order = plan.carried[kR];
      order.insert(order.end(), plan.carried[kS].begin(), plan.carried[kS].end());
    }
    for (const size_t column : order) {
      const bool is_held = plan.query.columns[column].side == plan.held_side;
      if (stretches_.empty() || stretches_.back().is_held != is_held)
        stretches_.push_back({is_held, 0});
      ++stretches_.back().fields;
    }
    // The sides take turns, so these are the last of each.
    for (Stretch& last : std::span(stretches_).last(std::min<size_t>(stretches_.size(), 2)))
      last.fields = kAllThatIsLeft;
    const size_t fields =
        plan.carried[plan.held_side].size() + (plan.needs_position[plan.held_side] ? 1 : 0);
    for (size_t i = 1; i < fields; ++i) no_match_.Append('\t');
  }

  void Reduce(Text key, Values values, Context& context) {
    held_->Clear();
    for (const Text value : values) {
      const Text row = value.substr(1);
      if (value.front() == kHeld) {
        held_->Add(row);
      } else if (value.front() == kPaired) {
        const Halves halves = Cut(row, kDivider);
        Write(key, halves.head, halves.tail, context);
      } else if (!held_->empty()) {
        held_->ForEach([&](Text held) { Write(key, row, held, context); });
      } else if (keeps_unmatched_) {
        Write(key, row, no_match_.view(), context);
      }
    }
  }

 private:
  static constexpr size_t kAllThatIsLeft = 0;

  // Neighbouring fields of the output that are from one side.
  struct Stretch {
    bool is_held;
    size_t fields;
  };

  void Write(Text key, Text streamed, Text held, Context& context) const {
    writer_.Write(context, [&](mr::TextBuilder& out) {
      out.Append(key);
      char* to = out.Reserve(streamed.size() + held.size() + stretches_.size());
      for (const Stretch& stretch : stretches_) {
        Text& rest = stretch.is_held ? held : streamed;
        Text fields = rest;
        for (size_t i = 0; i < stretch.fields; ++i) fields = {fields.data(), TakeField(rest).end()};
        *to++ = '\t';
        detail::CopyPadded(to, fields.data(), fields.size());
        to += fields.size();
      }
      out.set_end(to);
    });
  }

  LineWriter writer_;
  std::optional<mr::HeldValues> held_;
  bool keeps_unmatched_ = false;
  std::vector<Stretch> stretches_;
  mr::TextBuilder no_match_;
};

struct JoinJob {
  using Mapper = mr::Mappers<FromFile<HoldRow>, FromTable<HoldRow>, FromOverflow,
                             FromFile<StreamRow>, FromTable<StreamRow>>;
  using Partitioner = mr::TotalOrder;
  using Reducer = PairRows;
};

}  // namespace

void PartitionHeldSide(Sources& sources, uint64_t size, const std::string& folder) {
  constexpr int64_t kManyPartitions = 16;
  const uint64_t memory = mr::Settings(sources.config).memory;
  uint64_t room = memory / 2;
  const int64_t partitions = size <= room / 16 ? 1 : kManyPartitions;
  mr::Job<PartitionHeld> job(sources.config);
  job.config().SetInt(mr::property::kReducers, partitions);
  AddInputs<HoldRow>(sources.inputs, job);
  const mr::Counters counters = job.Run(folder);
  sources.inputs[Plan(sources.config).held_side].clear();

  const uint64_t keys = counters.Get("Map-Reduce Framework", "Reduce input groups");
  const uint64_t index_size = (keys / partitions + 1) * JoinIndex::kBytesPerKey;
  const Location location = Resolve(folder);
  int64_t resident = 0;
  for (const FileStatus& file : location.file_system->List(location.path)) {
    if (!BaseName(file.path).starts_with("part-r-")) continue;
    const auto partition = static_cast<uint32_t>(ParseInt(BaseName(file.path).substr(7)).value());
    const std::string path = JoinPath(folder, BaseName(file.path));
    if (file.size + index_size > room) {
      sources.overflow.push_back(path);
      continue;
    }
    room -= file.size + index_size;
    resident |= int64_t{1} << partition;
    sources.resident[JoinIndex::SideFileName(partition)] = path;
  }
  sources.config.SetInt(kPartitionsProperty, partitions).SetInt(kResidentProperty, resident);
  constexpr uint64_t kLeastMemory = 16 << 10;
  sources.config.SetInt(mr::property::kMemory,
                        static_cast<int64_t>(std::max(memory / 2 + room, kLeastMemory)));
}

void RunJoin(const Sources& sources, Text output) {
  mr::Job<JoinJob> job = sources.NewJob<JoinJob>();
  AddInputs<HoldRow>(sources.inputs, job);
  for (const std::string& path : sources.overflow) job.AddInput<FromOverflow>(path);
  AddInputs<StreamRow>(sources.inputs, job);
  job.Run(output);
}

}  // namespace tusk::jobs::query
