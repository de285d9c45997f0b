#include "mr/remote/messages.h"

#include "base/proto.h"

namespace tusk::mr {
namespace {

void AddPairs(uint32_t field, const auto& pairs, ProtoWriter& out) {
  for (const auto& [name, value] : pairs)
    out.Message(field, ProtoWriter().Bytes(1, name).Bytes(2, value));
}

std::map<std::string, std::string> PairsOf(const ProtoReader& message, uint32_t field) {
  std::map<std::string, std::string> pairs;
  for (const Text pair : message.AllBytes(field))
    pairs.emplace(ProtoReader(pair).Bytes(1), ProtoReader(pair).Bytes(2));
  return pairs;
}

ProtoWriter EncodeSplit(const Split& split) {
  ProtoWriter out;
  out.Bytes(1, split.source).Bytes(2, split.version).Number(3, split.begin).Number(4, split.end);
  out.Number(5, split.weight).Number(6, split.divisible ? 1 : 0).Number(7, split.mapper);
  return out.Number(8, split.task).Number(9, split.task_start).Number(10, split.task_length);
}

Split DecodeSplit(const ProtoReader& in) {
  return {.source = std::string(in.Bytes(1)),
          .version = std::string(in.Bytes(2)),
          .begin = in.Number(3),
          .end = in.Number(4),
          .weight = in.Number(5),
          .divisible = in.Number(6) != 0,
          .mapper = in.Number(7),
          .task = in.Number(8),
          .task_start = in.Number(9),
          .task_length = in.Number(10)};
}

}  // namespace

std::string EncodePlan(const RemotePlan& plan) {
  ProtoWriter out;
  out.Bytes(1, plan.job.name)
      .Bytes(2, plan.job.output)
      .Bytes(3, plan.job.workspace)
      .Bytes(4, plan.library);
  AddPairs(5, plan.job.config.entries(), out);
  AddPairs(6, plan.site.entries(), out);
  AddPairs(7, plan.job.side_files, out);
  for (const Split& split : plan.job.splits) out.Message(8, EncodeSplit(split));
  for (const std::string& boundary : plan.job.boundaries) out.Bytes(9, boundary);
  for (const uint64_t start : plan.task_starts) out.Number(10, start);
  AddPairs(11, plan.hbase_site.entries(), out);
  return out.bytes();
}

RemotePlan DecodePlan(Text bytes) {
  const ProtoReader in(bytes);
  RemotePlan plan;
  plan.job.name = in.Bytes(1);
  plan.job.output = in.Bytes(2);
  plan.job.workspace = in.Bytes(3);
  plan.library = in.Bytes(4);
  for (const auto& [name, value] : PairsOf(in, 5)) plan.job.config.Set(name, value);
  for (const auto& [name, value] : PairsOf(in, 6)) plan.site.Set(name, value);
  plan.job.side_files = PairsOf(in, 7);
  for (const Text split : in.AllBytes(8))
    plan.job.splits.push_back(DecodeSplit(ProtoReader(split)));
  for (const Text boundary : in.AllBytes(9)) plan.job.boundaries.emplace_back(boundary);
  plan.task_starts = in.AllNumbers(10);
  for (const auto& [name, value] : PairsOf(in, 11)) plan.hbase_site.Set(name, value);
  return plan;
}

std::string EncodeTally(const Tally& tally) {
  ProtoWriter out;
  for (const auto& [name, value] : tally.counters.entries())
    out.Message(1, ProtoWriter().Bytes(1, name.first).Bytes(2, name.second).Signed(3, value));
  for (const Tally::Skipped& skipped : tally.first_skipped()) {
    const auto& [stage, task, piece, record] = skipped.place;
    out.Message(
        2, ProtoWriter().Number(1, stage).Number(2, task).Number(3, piece).Number(4, record).Bytes(
               5, skipped.describe()));
  }
  return out.bytes();
}

Tally DecodeTally(Text bytes) {
  const ProtoReader in(bytes);
  Tally tally;
  for (const Text each : in.AllBytes(1)) {
    const ProtoReader counter(each);
    tally.counters.Find(counter.Bytes(1), counter.Bytes(2)) += counter.Signed(3);
  }
  for (const Text each : in.AllBytes(2)) {
    const ProtoReader skipped(each);
    tally.NoteSkipped({{static_cast<int>(skipped.Number(1)), skipped.Number(2), skipped.Number(3),
                        skipped.Number(4)},
                       [text = std::string(skipped.Bytes(5))] { return text; }});
  }
  return tally;
}

}  // namespace tusk::mr
