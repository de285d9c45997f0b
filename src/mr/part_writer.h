#pragma once

#include <condition_variable>
#include <map>
#include <memory>
#include <mutex>
#include <string>

#include "mr/running_job.h"
#include "mr/sink.h"

namespace tusk::mr {

// Lets many threads fill one part. Each takes a ticket, and the bytes come out in ticket order. A
// thread that is ahead of its turn leaves its bytes here and goes on, while there is room.
class PartWriter {
 public:
  PartWriter(RunningJob& job, size_t index, size_t threads);

  uint64_t TakeTicket() { return next_ticket_++; }
  // `last` ends the ticket.
  void Write(uint64_t ticket, Text bytes, bool last);
  // Makes every Write, waiting or yet to come, throw Cancelled.
  void Cancel();
  // For when every ticket has ended.
  void Close() { stream_->Close(); }

 private:
  struct Early {
    std::string bytes;
    bool ended = false;
  };

  void WriteEarly(Early& early, std::unique_lock<std::mutex>& lock);

  const std::unique_ptr<OutputStream> stream_;  // Used by whoever has the turn.
  const size_t most_early_size_;
  std::atomic<uint64_t> next_ticket_ = 0;

  std::mutex mutex_;  // Guards those below.
  std::condition_variable changed_;
  uint64_t turn_ = 0;
  std::map<uint64_t, Early> early_;
  size_t early_size_ = 0;
  bool cancelled_ = false;
};

// Prints one thread's records into a part.
class PartSink final : public Sink {
 public:
  PartSink(const RunningJob& job, PartWriter& writer, Tally& tally);

  void Begin() override { ticket_ = writer_.TakeTicket(); }
  void Drain(detail::RecordBuilder& records) override;
  void End(detail::RecordBuilder& records) override;

 private:
  void Print(detail::RecordBuilder& records);
  void Write(bool last);

  const RunningJob& job_;
  PartWriter& writer_;
  Counter bytes_written_;
  const size_t write_size_;
  detail::ByteBuilder text_;
  uint64_t ticket_ = 0;
};

}  // namespace tusk::mr
