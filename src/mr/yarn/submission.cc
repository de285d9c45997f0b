#include "mr/yarn/submission.h"

#include <fcntl.h>
#include <poll.h>
#include <unistd.h>

#include <csignal>
#include <thread>

#include "base/log.h"
#include "tusk/error.h"
#include "tusk/numbers.h"

namespace tusk::mr {
namespace {

using Clock = std::chrono::steady_clock;

// Its log is how the job is followed. It has a process group of its own, or Ctrl-C would end it
// before it had said what to kill.
SpawnOptions HadoopCommand(std::vector<std::string> words, const Config& properties, int output) {
  SpawnOptions options = {.words = {"env", "HADOOP_ROOT_LOGGER=INFO,console", words[0], words[1]},
                          .streams = {SpawnOptions::kNullDevice, output, output},
                          .group = SpawnOptions::kNewGroup};
  for (const auto& [name, value] : properties.entries())
    options.words.insert(options.words.end(), {"-D", Concat(name, "=", value)});
  options.words.insert(options.words.end(), words.begin() + 2, words.end());
  return options;
}

// The word that follows `marker`, if the line has that.
std::optional<Text> WordAfter(Text line, Text marker) {
  const size_t at = line.find(marker);
  return at == Text::npos ? std::nullopt
                          : std::optional(Cut(line.substr(at + marker.size()), ' ').head);
}

}  // namespace

Submission::Submission(std::string mapred, const Config& properties, RunningJob& job)
    : mapred_(std::move(mapred)), properties_(properties), job_(job) {
  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0) throw Error::FromErrno(errno, "run", mapred_);
  output_ = {ends[0], mapred_};
  const Descriptor childs_end(ends[1], mapred_);
  process_.emplace(HadoopCommand({mapred_, "pipes"}, properties, childs_end.number()));
}

Submission::~Submission() {
  try {
    if (!has_ended_) Kill();
  } catch (const std::exception& exception) {
    Log(Concat("The job could not be killed: ", exception.what(), "\n"));
  }
  if (!process_->Poll()) kill(-process_->id(), SIGKILL);
}

void Submission::Kill() {
  constexpr std::chrono::seconds kPatience(60);
  // Until the job has an id, there is nothing to kill. After that, it may be on its way.
  for (const auto limit = Clock::now() + kPatience;
       !job_id_.empty() && !is_submitted_ && Clock::now() < limit;) {
    if (!Follow()) return;
  }
  if (job_id_.empty() || has_ended_) return;
  Log(Concat("Killing ", ApplicationId(), ".\n"));
  Process killer(
      HadoopCommand({mapred_, "job", "-kill", job_id_}, properties_, SpawnOptions::kNullDevice));
  for (const auto limit = Clock::now() + kPatience; !killer.Poll() && Clock::now() < limit;)
    std::this_thread::sleep_for(std::chrono::milliseconds(50));
  if (killer.Poll() != 0)
    Log(Concat("It may still be running; try `yarn application -kill ", ApplicationId(), "`.\n"));
}

bool Submission::Follow() {
  constexpr int kMomentMs = 200;
  pollfd request = {.fd = output_.number(), .events = POLLIN, .revents = 0};
  if (poll(&request, 1, kMomentMs) <= 0) return true;
  std::array<char, 65536> bytes;
  const ssize_t size = TEMP_FAILURE_RETRY(read(output_.number(), bytes.data(), bytes.size()));
  unfinished_line_ += size > 0 ? Text(bytes.data(), size) : "\n";
  for (Halves line; (line = Cut(unfinished_line_, '\n')).found;
       unfinished_line_.erase(0, line.head.size() + 1))
    TakeLine(line.head);
  return size > 0;
}

void Submission::TakeLine(Text line) {
  const bool as_hadoop = job_.settings.rules != Rules::kTusk;
  if (const auto id = WordAfter(line, "Submitting tokens for job: ")) job_id_ = *id;
  if (const auto id = WordAfter(line, "Running job: ")) {
    job_id_ = job_.id = *id;
    is_submitted_ = true;
    job_.progress.StartPhase("map", 100);
    if (job_.settings.quiet) return;
    if (!as_hadoop) return Log(Concat("Submitted application ", ApplicationId(), "\n"));
    LogAsHadoop(LogLevel::kInfo, "impl.YarnClientImpl",
                Concat("Submitted application ", ApplicationId()));
    return LogAsHadoop(LogLevel::kInfo, "mapreduce.Job", Concat("Running job: ", job_id_));
  }
  if (const auto maps = WordAfter(line, ":  map ")) {
    const bool reduces = *maps == "100%" && job_.kernels.reduce != nullptr;
    job_.progress.StartPhase(reduces ? "reduce" : "map", 100);
    return job_.progress.Advance(
        ParseInt(Cut(reduces ? WordAfter(line, " reduce ").value_or("") : *maps, '%').head)
            .value_or(0));
  }
  has_ended_ = has_ended_ || WordAfter(line, " failed with state ") ||
               WordAfter(line, " completed successfully");
  was_killed_ = was_killed_ || WordAfter(line, " failed with state ") == "KILLED";
  // Hadoop goes on trying for a long time.
  const bool is_stuck =
      WordAfter(line, "Retrying connect to server") || WordAfter(line, "Failing over to");
  if (is_stuck && warnings_++ % 10 == 0) Log(Concat("mapred says: ", Escape(line), "\n"));
  if (const auto attempt = WordAfter(line, "Task Id : "); attempt && !job_.settings.quiet)
    Log(Concat("The task ", Escape(Cut(*attempt, ',').head), " did not finish.\n"));

  const bool is_routine =
      line.empty() || line.starts_with('\t') || (WordAfter(line, " INFO ") && !has_ended_);
  if (is_routine || WordAfter(line, "Counters: ")) return;
  constexpr size_t kLinesKept = 12;
  if (last_lines_.size() == kLinesKept) last_lines_.pop_front();
  last_lines_.push_back(Escape(line.substr(0, 1000)));
}

std::string Submission::DescribeFailure(const std::optional<std::string>& task_error) const {
  std::string story =
      Concat(is_submitted_ ? "the job failed on YARN. " : "the job could not be submitted. ",
             Escape(mapred_), " said:");
  for (const std::string& line : last_lines_) story += Concat("\n  ", line);
  if (task_error && !was_killed_) story = *task_error;
  return is_submitted_ ? Concat(story, "\nSee `yarn logs -applicationId ", ApplicationId(), "`.")
                       : story;
}

}  // namespace tusk::mr
