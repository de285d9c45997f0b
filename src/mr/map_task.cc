#include "mr/map_task.h"

#include <algorithm>

#include "base/parallel.h"
#include "base/strings.h"
#include "tusk/error.h"

namespace tusk::mr {

SplitFeed::SplitFeed(RunningJob& job, const Split& split, size_t order, bool shared,
                     size_t block_size)
    : split(split), order(order), shared(shared), job_(job), block_size_(block_size) {}

bool SplitFeed::Read(InputBlock& block, uint64_t& first_record, Sink& sink) {
  const std::scoped_lock lock(mutex_);
  if (shared) sink.Begin();
  first_record = records_;
  if (stopped_) return false;
  try {
    if (!reader_) reader_ = job_.input->Open(split);
    if (!reader_->Read(block_size_, block)) {
      Stop();
      reader_.reset();
      job_.progress.Advance(split.read_once ? 0 : split.weight - progress_);
      return false;
    }
  } catch (...) {
    Stop();
    throw;
  }
  records_ += block.records.count;
  const uint64_t size = block.records.data.size();
  const uint64_t advance = split.read_once ? size : std::min(size, split.weight - progress_);
  progress_ += advance;
  job_.progress.Advance(advance);
  return true;
}

MapWorker::MapWorker(RunningJob& job, Tally& tally)
    : EngineTask(job, job.kernels.map_output, tally),
      input_records_(tally.counters.Find(counter::kFramework, counter::kMapInput)),
      output_records_(tally.counters.Find(counter::kFramework, counter::kMapOutput)) {
  if (job.settings.skip_bad) tally.Count(counter::kSkipped, 0);
}

void MapWorker::Map(SplitFeed& feed, Sink& sink, const std::function<bool()>& keep_going) {
  feed_ = &feed;
  sink_ = &sink;
  keep_going_ = &keep_going;
  first_record_ = current = 0;
  input = {};
  try {
    job().kernels.mappers[feed.split.mapper].run(*this);
  } catch (...) {
    feed.Stop();
    RethrowFromJob([this] { return Where(); });
  }
}

void MapWorker::End(Sink& sink) { Offer(&Sink::End, sink); }

bool MapWorker::NextInput() {
  input = {};
  current = 0;
  SetPaddedSource({});
  if (!(*keep_going_)()) throw Cancelled();
  if (feed_->shared) End(*sink_);
  if (!feed_->Read(block_, first_record_, *sink_)) return false;
  input = block_.records;
  SetPaddedSource(input.data);
  input_records_ += static_cast<int64_t>(input.count);
  return true;
}

void MapWorker::Drain() { Offer(&Sink::Drain, *sink_); }

void MapWorker::Offer(void (Sink::*drain)(detail::RecordBuilder&), Sink& sink) {
  output_records_ += static_cast<int64_t>(output.count - counted_);
  (sink.*drain)(output);
  counted_ = output.count;
  AllowMore();
  SetPaddedSource(input.data);  // The sink may have changed it.
}

Origin MapWorker::origin() const {
  if (input.line_numbers != nullptr)
    return {.line = input.line_numbers[current], .split = feed_->order};
  return {.line = record(), .piece = feed_->split.begin + 1, .split = feed_->order};
}

std::string MapWorker::Where() const {
  // In Setup or Cleanup there is no record in hand.
  return input.count == 0 ? Escape(feed_->split.source) : job().Locate(origin());
}

void MapWorker::BadRecord(Text cause) {
  if (ignores_bad_records_) return;
  std::string description = Escape(cause);
  if (input.count == 0 && !job().settings.skip_bad)
    ThrowBadRecord(Concat(Where(), ": ", description));
  if (input.count > 0 && input.rows == nullptr) {
    const Text text =
        input.data.substr(input.begins[current], input.ends[current] - input.begins[current]);
    if (text.find_first_not_of(" \t\r\n\f") == Text::npos) return;
    description += Concat(": ", Quote(text));
  }
  job().BadRecord(origin(), description, tally());
}

}  // namespace tusk::mr
