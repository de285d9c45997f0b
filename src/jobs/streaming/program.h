#pragma once

#include <deque>
#include <functional>

#include "jobs/streaming/piped_process.h"
#include "jobs/streaming/trace.h"
#include "text/line_reader.h"

namespace tusk::streaming {

// One run of a job's mapper, combiner or reducer. If it fails, a call throws an Error that tells
// the whole story.
class Program final : private PipedProcess::Listener {
 public:
  // How it reaches its task. Each is called from within Send or Finish.
  struct Host {
    std::function<void(const detail::InputRecords& lines)> take_output;
    std::function<void(Text group, Text name, int64_t amount)> count;
    std::function<void()> check_stopped;
  };

  // `config` outlives this.
  Program(const Config& config, const TaskIdentity& task, Host host);

  // Each sends one line. Texts in the engine's buffers are padded.
  void Send(Text padded) { EndLine(Copy<true>(padded, input_.Reserve(padded.size() + 1))); }
  template <bool kPadded>
  void Send(Text key, Text separator, Text value) {
    char* end =
        Copy<kPadded>(key, input_.Reserve(key.size() + separator.size() + value.size() + 1));
    for (const char byte : separator) *end++ = byte;
    EndLine(Copy<kPadded>(value, end));
  }

  void Finish();
  bool has_had_input() const { return offered_ + input_.size() > 0; }

 private:
  static constexpr size_t kWriteSize = size_t{128} << 10;

  template <bool kPadded>
  static char* Copy(Text text, char* to) {
    if constexpr (!kPadded) return to + text.copy(to, text.size());
    detail::CopyPadded(to, text.data(), text.size());
    return to + text.size();
  }
  void EndLine(char* end) {
    *end = '\n';
    input_.set_end(end + 1);
    if (input_.size() >= kWriteSize) Flush();
  }

  void Start();
  void Flush();
  void CheckEnding();
  void TakeLines(size_t from, bool at_end);
  void TakeErrorLine(Text line);
  void Count(Text line);
  std::string DescribeInput() const;
  [[noreturn]] void Fail(Text what) const;

  char* RoomForOutput(size_t size) override;
  void OnOutput(size_t size) override;
  void OnErrors(Text bytes) override;
  void OnWait(std::chrono::milliseconds idle) override;

  const Config& config_;
  const TaskIdentity task_;
  const Host host_;
  const std::vector<std::string> words_;
  const std::chrono::milliseconds timeout_;
  const std::string reporter_prefix_;
  const uint64_t longest_line_;
  const TaskFolder folder_;
  Trace trace_;

  detail::ByteBuilder input_;
  uint64_t offered_ = 0;
  InputBlock output_;
  size_t output_size_ = 0;  // Of the start of a line, left from earlier reads.
  std::string error_line_;
  std::deque<std::string> last_errors_;
  std::optional<PipedProcess> process_;  // Last, so that it is killed before its folder goes.
};

}  // namespace tusk::streaming
