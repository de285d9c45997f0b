#include "mr/reduce_task.h"

#include <utility>

#include "base/strings.h"
#include "tusk/error.h"

namespace tusk::mr {

void ReduceWorker::Run(void (*kernel)(detail::ReduceTask&)) {
  try {
    kernel(*this);
  } catch (...) {
    job().failed = true;
    RethrowFromJob([this] { return Where(); });
  }
}

void ReduceWorker::SetInput(const detail::Records& records, uint64_t first_position, bool goes_on) {
  input = records;
  position = first_position;
  continues = goes_on;
  current = group_start = 0;
  output.keys.bytes().set_padded_source(records.keys.Bytes(records.count));
  output.values.bytes().set_padded_source(
      (records.values.width == detail::kVariable ? records.values : records.keys)
          .Bytes(records.count));
}

std::string ReduceWorker::Where() const {
  if (input.count == 0) return Concat("reducer ", partition_);
  detail::ByteBuilder key;
  job().kernels.print_map_key(input.keys[group_start], ", ", key);
  return Concat("key ", Quote(key.view()));
}

void ReduceWorker::BadRecord(Text cause) {
  const auto describe = [&] { return Concat(Where(), ": ", Escape(cause)); };
  if (!job().settings.skip_bad) ThrowBadRecord(describe());
  tally().Count(counter::kSkipped, 1);
  const Tally::Skipped::Place place = {1, partition_, 0, position + current};
  if (tally().IsAmongFirst(place))
    tally().NoteSkipped({place, [text = describe()] { return text; }});
}

void PartitionReducer::Reduce() {
  sink_.Begin();
  Run(job().kernels.reduce);
  EndStretch();
  tally().Count(counter::kReduceGroups, groups);
  tally().Count(counter::kReduceOutput, output_records_);
}

void PartitionReducer::Drain() {
  output_records_ += output.count;
  sink_.Drain(output);
  AllowMore();
}

void PartitionReducer::EndStretch() {
  output_records_ += output.count;
  sink_.End(output);
  AllowMore();
}

detail::Records BatchCombiner::Combine(const detail::Records& sorted) {
  output.Clear();
  AllowMore();
  pending_ = sorted;
  Run(job().kernels.combine);
  tally().Count(counter::kCombineInput, sorted.count);
  tally().Count(counter::kCombineOutput, output.count);
  return output.view();
}

bool BatchCombiner::NextInput() {
  SetInput(std::exchange(pending_, {}));
  return input.count > 0;
}

}  // namespace tusk::mr
