#pragma once

#include <deque>
#include <optional>

#include "base/process.h"
#include "fs/local/descriptor.h"
#include "mr/running_job.h"

namespace tusk::mr {

// A job that Hadoop's own `mapred pipes` is submitting and following. If the job has not ended when
// this is destroyed, it is killed.
class Submission {
 public:
  // `mapred` is that command's path. What it says of the job is passed on to `job`.
  Submission(std::string mapred, const Config& properties, RunningJob& job);
  Submission(const Submission&) = delete;
  Submission& operator=(const Submission&) = delete;
  ~Submission();

  // Listens for a moment. Returns false once the command has ended.
  bool Follow();
  // For when its output shows that it has succeeded.
  void NoteSuccess() { has_ended_ = true; }

  // A task's error, or else what the command last said, and where to find more.
  std::string DescribeFailure(const std::optional<std::string>& task_error) const;

 private:
  void TakeLine(Text line);
  void Kill();
  std::string ApplicationId() const { return Concat("application_", Cut(job_id_, '_').tail); }

  const std::string mapred_;
  const Config& properties_;
  RunningJob& job_;
  Descriptor output_;
  std::optional<Process> process_;
  std::string unfinished_line_;
  std::deque<std::string> last_lines_;
  std::string job_id_;
  bool is_submitted_ = false;
  bool has_ended_ = false;
  bool was_killed_ = false;
  size_t warnings_ = 0;
};

}  // namespace tusk::mr
