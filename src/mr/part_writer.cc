#include "mr/part_writer.h"

#include <algorithm>

#include "base/parallel.h"

namespace tusk::mr {

PartWriter::PartWriter(RunningJob& job, size_t index, size_t threads)
    : stream_(job.output->OpenPart(job.plan.workspace,
                                   {job.kernels.reduce != nullptr, index, job.kernels.job_output},
                                   threads)),
      most_early_size_(std::min<uint64_t>(job.settings.memory / 32, threads * (size_t{16} << 20))) {
}

void PartWriter::Write(uint64_t ticket, Text bytes, bool last) {
  std::unique_lock lock(mutex_);
  changed_.wait(lock, [&] {
    return cancelled_ || ticket == turn_ || early_size_ + bytes.size() <= most_early_size_;
  });
  if (cancelled_) throw Cancelled();
  if (ticket != turn_) {
    Early& early = early_[ticket];
    early.bytes += bytes;
    early.ended = last;
    early_size_ += bytes.size();
    return;
  }

  if (auto own = early_.extract(ticket)) WriteEarly(own.mapped(), lock);
  lock.unlock();
  stream_->Write(bytes);
  if (!last) return;
  lock.lock();
  // The owners of tickets that have ended are gone, so their turns are taken here.
  while (true) {
    const auto next = early_.find(++turn_);
    if (next == early_.end() || !next->second.ended) break;
    WriteEarly(early_.extract(next).mapped(), lock);
  }
  changed_.notify_all();
}

void PartWriter::WriteEarly(Early& early, std::unique_lock<std::mutex>& lock) {
  lock.unlock();
  stream_->Write(early.bytes);
  lock.lock();
  early_size_ -= early.bytes.size();
  changed_.notify_all();
}

void PartWriter::Cancel() {
  const std::scoped_lock lock(mutex_);
  cancelled_ = true;
  changed_.notify_all();
}

PartSink::PartSink(const RunningJob& job, PartWriter& writer, Tally& tally)
    : job_(job),
      writer_(writer),
      bytes_written_(tally.counters.Find(counter::kOutputFormat, counter::kBytesWritten)),
      write_size_(std::min<uint64_t>(job.settings.memory / 64 / job.settings.threads, 2 << 20)) {}

void PartSink::Drain(detail::RecordBuilder& records) {
  Print(records);
  if (text_.size() >= write_size_) Write(/*last=*/false);
}

void PartSink::End(detail::RecordBuilder& records) {
  Print(records);
  Write(/*last=*/true);
}

void PartSink::Print(detail::RecordBuilder& records) {
  // At most one column is text in the common case, and the value is the likelier to be.
  const bool has_text_value = records.values.view().width == detail::kVariable;
  text_.set_padded_source(
      (has_text_value ? records.values : records.keys).view().Bytes(records.count));
  job_.output->Encode(job_.kernels, records.view(), text_);
  records.Clear();
}

void PartSink::Write(bool last) {
  writer_.Write(ticket_, text_.view(), last);
  bytes_written_ += static_cast<int64_t>(text_.size());
  text_.Clear();
}

}  // namespace tusk::mr
