#include "mr/history.h"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <filesystem>
#include <fstream>
#include <future>

#include "base/machine.h"
#include "base/proto.h"
#include "fs/embedded/embedded_file_system.h"
#include "fs/local/owned_folder.h"
#include "fs/local/status.h"
#include "fs/paths.h"
#include "mr/remote/messages.h"
#include "mr/running_job.h"

namespace tusk::mr {
namespace {

using State = JobRecord::State;

constexpr size_t kMostJobs = 200;
constexpr size_t kLongestText = 16 << 10;
constexpr size_t kLargestRecord = 256 << 10;

std::string HistoryFolder() { return JoinPath(TuskHome(), "jobs"); }

Descriptor OpenHistory() {
  return Descriptor::Open(HistoryFolder(), O_RDONLY | O_DIRECTORY, "read");
}

// This process's words, without the values of properties and variables, which may be secrets.
class CommandLine {
 public:
  CommandLine() {
    std::ifstream in("/proc/self/cmdline");
    for (std::string word, last; std::getline(in, word, '\0'); last = word) {
      const auto [name, value, found] = Cut(word, '=');
      const bool sets = found && (word.starts_with("-D") || word.starts_with("--D") ||
                                  IsSetter(last) || IsSetter(name));
      if (sets) secrets_.emplace_back(IsSetter(name) ? Cut(value, '=').tail : value);
      const Text shown = text_.empty() ? BaseName(word) : sets ? name : Text(word);
      const bool is_plain =
          !shown.empty() && shown.find_first_of(" \t\n\"'\\$*?()|&;<>") == Text::npos;
      text_ += Concat(text_.empty() ? "" : " ", is_plain ? std::string(shown) : ShellQuote(shown),
                      sets ? "=…" : "");
    }
  }

  const std::string& text() const { return text_; }

  // A value as short as "true" is no secret, and would be found everywhere.
  std::string Scrub(std::string text) const {
    constexpr size_t kShortestSecret = 5;
    for (const std::string& secret : secrets_) {
      // Quote may have escaped it, or cut it short.
      for (const std::string& form : {secret, Escape(secret), Escape(secret.substr(0, 50))}) {
        for (size_t at = 0;
             secret.size() >= kShortestSecret && (at = text.find(form, at)) != Text::npos; ++at)
          text.replace(at, form.size(), "…");
      }
    }
    return text.substr(0, kLongestText);
  }

 private:
  static bool IsSetter(Text word) {
    return word.starts_with('-') &&
           ListHas("D cmdenv jobconf", ' ', word.substr(word.starts_with("--") ? 2 : 1));
  }

  std::string text_;
  std::vector<std::string> secrets_;
};

class Recorder {
 public:
  explicit Recorder(RunningJob& job) : job_(job) {}

  void Record(State state, Text error = {}) noexcept try {
    MakeLocalFolders(HistoryFolder(), 0700);
    const Descriptor folder = OpenHistory();
    const std::string path = JoinPath(folder.path(), Concat(started_ns_, "-", getpid()));
    Descriptor::Open(path + ".new", O_WRONLY | O_CREAT | O_TRUNC, "create", 0600)
        .WriteAt(0, Encode(state, error));
    std::filesystem::rename(path + ".new", path);
    const std::vector<std::string> names = NamesIn(folder);
    for (size_t i = 0; i + kMostJobs < names.size(); ++i)
      unlinkat(folder.number(), names[i].c_str(), 0);
  } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): the job matters more.
  }

 private:
  std::string Encode(State state, Text error) {
    static const CommandLine command;
    const std::string& output = job_.plan.output;
    const bool is_path = output != kStandardStream && !IsTable(output);
    const Location place = is_path ? Resolve(output) : Location();
    ProtoWriter out;
    out.Bytes(2, command.Scrub(command.text()));
    out.Bytes(3, command.Scrub(!is_path ? output
                               : ParseUri(output) && !output.starts_with("file:")
                                   ? QualifiedName(place)
                                   : std::filesystem::absolute(place.path).native()));
    out.Number(4, static_cast<uint8_t>(state)).Number(5, started_ns_ / 1'000'000);
    out.Signed(6, job_.progress.percent()).Bytes(7, command.Scrub(std::string(error)));
    for (const auto& [name, time] : job_.progress.phases())
      out.Message(8, ProtoWriter().Bytes(1, name).Number(2, time.count()));
    // Until the end, other threads may be changing these.
    if (state == State::kRunning) return out.Number(9, getpid()).bytes();
    Tally shown;
    size_t room = kLargestRecord / 2;
    for (const auto& [name, value] : job_.tally().counters.entries()) {
      room -= std::min(room, name.first.size() + name.second.size() + 20);
      if (room > 0)
        shown.counters.Find(command.Scrub(name.first), command.Scrub(name.second)) += value;
    }
    return out.Bytes(1, job_.id).Bytes(10, EncodeTally(shown)).bytes();
  }

  RunningJob& job_;
  const int64_t started_ns_ = NowNs();
};

JobRecord DecodeRecord(const FileStatus& file) {
  constexpr int64_t kLongestSilenceNs = 60'000'000'000;
  const std::string bytes = ReadWholeFile(file.path, kLargestRecord);
  const ProtoReader in(bytes);
  if (!in.Has(5)) throw Error(ErrorCode::kCorrupt, "it is incomplete");
  JobRecord job = {.key = std::string(BaseName(file.path)),
                   .id = std::string(in.Bytes(1)),
                   .command = std::string(in.Bytes(2)),
                   .output = std::string(in.Bytes(3)),
                   .state = static_cast<State>(std::min<uint64_t>(in.Number(4), 3)),
                   .started_ms = static_cast<int64_t>(in.Number(5)),
                   .percent = in.Signed(6),
                   .phases = {},
                   .counters = DecodeTally(in.Bytes(10)).counters,
                   .error = std::string(in.Bytes(7))};
  for (const Text each : in.AllBytes(8))
    job.phases.emplace_back(ProtoReader(each).Bytes(1), ProtoReader(each).Number(2));
  if (job.state == State::kRunning && (kill(static_cast<pid_t>(in.Number(9)), 0) != 0 ||
                                       NowNs() - file.modified_ns > kLongestSilenceNs))
    job.state = State::kKilled;
  return job;
}

}  // namespace

std::vector<JobRecord> ReadHistory() {
  std::vector<JobRecord> jobs;
  const Location folder = Resolve(std::filesystem::absolute(HistoryFolder()).native());
  if (!folder.file_system->Stat(folder.path)) return jobs;
  for (const FileStatus& file : folder.file_system->List(folder.path)) {
    try {
      if (!file.path.ends_with(".new")) jobs.push_back(DecodeRecord(file));
    } catch (const Error&) {  // NOLINT(bugprone-empty-catch): it has gone, or is cut short.
    }
  }
  std::ranges::reverse(jobs);
  return jobs;
}

void RunAndRecord(RunningJob& job, const std::function<void()>& run) {
  if (TuskHome().empty() || !Environment("TUSK_NO_HISTORY").empty()) return run();
  Recorder recorder(job);
  try {
    std::future<void> heartbeat;
    std::promise<void> finished;  // Its end stops the heartbeat.
    heartbeat = std::async(std::launch::async, [&recorder, stop = finished.get_future()] {
      while (stop.wait_for(std::chrono::milliseconds(500)) == std::future_status::timeout)
        recorder.Record(State::kRunning);
    });
    run();
  } catch (const std::exception& exception) {
    const auto* const error = dynamic_cast<const Error*>(&exception);
    const bool was_killed = error != nullptr && error->code() == ErrorCode::kInterrupted;
    recorder.Record(was_killed ? State::kKilled : State::kFailed, exception.what());
    throw;
  }
  recorder.Record(State::kSucceeded);
}

}  // namespace tusk::mr
