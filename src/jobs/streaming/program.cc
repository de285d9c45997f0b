#include "jobs/streaming/program.h"

#include <sys/wait.h>

#include <cstring>
#include <system_error>

#include "base/log.h"
#include "base/strings.h"
#include "jobs/streaming/diagnosis.h"
#include "jobs/streaming/streaming.h"
#include "mr/settings.h"

namespace tusk::streaming {
namespace {

constexpr Text kTimeout = "mapreduce.task.timeout";
// Hadoop notices that a program has stopped reading only once its buffer and the pipe are full.
constexpr uint64_t kMostUnread = (128 + 64) << 10;
constexpr size_t kErrorLinesShown = 20;
constexpr size_t kLongestErrorLine = size_t{64} << 10;

}  // namespace

Program::Program(const Config& config, const TaskIdentity& task, Host host)
    : config_(config),
      task_(task),
      host_(std::move(host)),
      words_(SplitCommand(CommandOf(config, task.stage))),
      timeout_(config.GetInt(kTimeout, 600'000)),
      reporter_prefix_(config.Get("stream.stderr.reporter.prefix", "reporter:")),
      longest_line_(mr::Settings(config).longest_line),
      folder_(config),
      trace_(config.Get(property::kTrace), task) {
  host_.check_stopped();
  try {
    Start();
  } catch (const std::system_error& error) {
    Fail(Concat("could not be started: ", error.code().message()));
  }
}

void Program::Start() {
  SpawnOptions options = {.words = words_,
                          .environment = TaskEnvironment(config_, task_, folder_.temporary()),
                          .folder = folder_.path()};
  options.words.front() = folder_.FindProgram(words_.front()).value_or(words_.front());
  Listener& listener = *this;
  try {
    process_.emplace(options, listener);
  } catch (const std::system_error& error) {
    if (error.code() != std::errc::executable_format_error) throw;
    // As Java does for a script with no #! line.
    options.words.insert(options.words.begin(), "/bin/sh");
    process_.emplace(options, listener);
  }
}

void Program::Flush() {
  trace_.Add(Trace::Stream::kInput, input_.view());
  process_->Write(input_.view());
  offered_ += input_.size();
  input_.Clear();
  if (process_->ended()) CheckEnding();
}

void Program::Finish() {
  Flush();
  process_->Finish();
  CheckEnding();
  if (output_size_ > 0) TakeLines(output_size_ - 1, /*at_end=*/true);
}

void Program::CheckEnding() {
  if (!error_line_.empty()) TakeErrorLine(std::exchange(error_line_, {}) + "\n");
  const int status = process_->status().value();
  if (status != 0 && config_.GetBool("stream.non.zero.exit.is.failure", true)) {
    if (WIFEXITED(status)) Fail(Concat("subprocess failed with code ", WEXITSTATUS(status)));
    Fail(Concat("subprocess was killed by signal ", WTERMSIG(status), " (",
                sigdescr_np(WTERMSIG(status)), ")"));
  }
  if (offered_ - process_->bytes_read() > kMostUnread) {
    Fail(
        "exited before it had read all of its input, which Hadoop reports as \"Broken pipe\"; "
        "have it read to the end, as awk 'NR <= 10' does and head does not");
  }
}

char* Program::RoomForOutput(size_t size) {
  return output_.bytes.Reserve<char>(output_size_ + size, output_size_) + output_size_;
}

void Program::OnOutput(size_t size) {
  trace_.Add(Trace::Stream::kOutput, {output_.bytes.data() + output_size_, size});
  const size_t from = std::max<size_t>(output_size_, 1) - 1;  // It may be a CR.
  output_size_ += size;
  TakeLines(from, /*at_end=*/false);
  if (output_size_ > longest_line_)
    Fail(Concat("wrote a line longer than ", FormatBytes(longest_line_)));
}

void Program::TakeLines(size_t from, bool at_end) {
  char* const data = output_.bytes.data();
  if (at_end && data[output_size_ - 1] != '\r') data[output_size_++] = '\n';  // In the padding.
  output_.records = {.data = {data, output_size_}};
  const size_t used = IndexLines(from, at_end, output_);
  if (used == 0) return;
  host_.take_output(output_.records);
  output_size_ -= used;
  std::memmove(data, data + used, output_size_);
}

void Program::OnErrors(Text bytes) {
  trace_.Add(Trace::Stream::kErrors, bytes);
  while (!bytes.empty()) {
    const size_t end = bytes.find('\n');
    const Text piece = bytes.substr(0, end == Text::npos ? end : end + 1);
    bytes.remove_prefix(piece.size());
    error_line_ += piece;
    if (end == Text::npos && error_line_.size() < kLongestErrorLine) break;
    TakeErrorLine(error_line_);
    error_line_.clear();
  }
}

void Program::TakeErrorLine(Text line) {
  const Text text = line.substr(0, line.find_last_not_of("\r\n") + 1);
  if (text.starts_with(reporter_prefix_)) return Count(text);
  Log(line);
  if (last_errors_.size() == kErrorLinesShown) last_errors_.pop_front();
  last_errors_.emplace_back(text);
}

void Program::Count(Text line) {
  const auto [kind, rest, found] = Cut(line.substr(reporter_prefix_.size()), ':');
  if (kind == "status") return;
  const Halves group = Cut(Trim(rest), ',');
  const Halves name = Cut(group.tail, ',');
  const std::optional<int64_t> amount = ParseInt(name.tail);
  if (kind == "counter" && amount && Trim(name.tail) == name.tail) {
    return host_.count(group.head, name.head, *amount);
  }
  LogAsHadoop(LogLevel::kWarn, "streaming.PipeMapRed",
              Concat("Cannot parse reporter line: ", Quote(line, 200)));
}

void Program::OnWait(std::chrono::milliseconds idle) {
  host_.check_stopped();
  if (timeout_.count() <= 0 || idle < timeout_) return;
  if (!error_line_.empty()) TakeErrorLine(std::exchange(error_line_, {}) + "\n");
  Fail(Concat(process_->status() ? "exited, but left a process that kept its output open"
                                 : "read nothing and wrote nothing",
              " for ", timeout_.count(), " ms, and timed out; -D ", kTimeout, " sets that limit"));
}

std::string Program::DescribeInput() const {
  std::string text = task_.stage == Stage::kReducer
                         ? Concat("partition ", task_.index, " of the mappers' output")
                         : "part of the mappers' output";
  if (task_.split) {
    text = Concat(Escape(task_.split->path), ", ", task_.split->length, " bytes from byte ",
                  task_.split->start);
  }
  return process_ ? Concat(text, "; it had read ", FormatBytes(process_->bytes_read())) : text;
}

void Program::Fail(Text what) const {
  std::string story = Concat("the ", NameOf(task_.stage), " ", what,
                             "\n  Command: ", Escape(CommandOf(config_, task_.stage)),
                             "\n  Input: ", DescribeInput());
  if (!last_errors_.empty()) story += "\n  Its standard error ended with:";
  for (const Text line : last_errors_) story += Concat("\n    ", Escape(line.substr(0, 1000)));
  const std::vector<std::string> causes =
      LikelyCauses(config_, folder_, words_, {last_errors_.begin(), last_errors_.end()});
  for (const std::string& cause : causes) story += Concat("\n  Likely cause: ", cause);
  if (causes.empty() && !config_.Has(property::kTrace)) {
    story += Concat("\n  To keep what it read and wrote, give -D ", property::kTrace, "=DIR.");
  }
  throw Error(ErrorCode::kJobFailed, story);
}

}  // namespace tusk::streaming
