#include "mr/job_report.h"

#include <unistd.h>

#include "base/log.h"
#include "base/strings.h"
#include "tusk/error.h"

namespace tusk::mr {
namespace {

std::string DescribeSkipped(const Tally& tally) {
  const int64_t count = tally.counters.Get(counter::kFramework, counter::kSkipped);
  if (count == 0) return {};
  const bool shows_all = std::cmp_equal(count, tally.first_skipped().size());
  std::string text = Concat("Skipped ", count, count == 1 ? " bad record" : " bad records",
                            shows_all ? ":\n" : ", the first of them:\n");
  for (const Tally::Skipped& skipped : tally.first_skipped()) {
    text += Concat("  ", skipped.describe(), "\n");
  }
  return text;
}

std::string DescribeCounters(const Counters& counters) {
  std::string text = Concat("Counters: ", counters.entries().size());
  const std::string* group = nullptr;
  for (const auto& [name, value] : counters.entries()) {
    if (group == nullptr || *group != name.first) text += Concat("\n\t", Escape(name.first));
    group = &name.first;
    text += Concat("\n\t\t", Escape(name.second), "=", value);
  }
  return text;
}

void RunAndCommit(RunningJob& job, const std::function<void()>& run,
                  const std::function<void()>& commit) {
  run();
  // Finding line numbers reads the input again, which may fail.
  const std::string skipped = DescribeSkipped(job.tally());
  commit();
  job.progress.Hide();
  Log(skipped);
}

void ReportAsHadoop(RunningJob& job, const std::function<void()>& run,
                    const std::function<void()>& commit) {
  const auto say = [&job](Text message, Text source = "mapreduce.Job") {
    if (!job.settings.quiet) LogAsHadoop(LogLevel::kInfo, source, message);
  };
  const std::string& id = job.id;
  const bool reduces = job.kernels.reduce != nullptr;
  say(Concat("number of splits:", job.plan.splits.size()), "mapreduce.JobSubmitter");
  if (!job.settings.is_on_yarn) {
    say(Concat("Running job: ", id));
    say(" map 0% reduce 0%");
  }
  if (!job.settings.quiet) job.progress.Show(Progress::Style::kHadoop);
  try {
    RunAndCommit(job, run, commit);
  } catch (const Error& error) {
    job.progress.Hide();
    if (error.code() == ErrorCode::kInterrupted) throw;
    throw Error(ErrorCode::kJobFailed,
                Concat("Job ", id, " failed with state FAILED due to: ", error.what()));
  }
  Tally& tally = job.tally();
  constexpr Text kJobCounters = "Job Counters ";
  tally.Count("Launched map tasks", job.plan.splits.size(), kJobCounters);
  if (reduces) tally.Count("Launched reduce tasks", job.settings.reducers, kJobCounters);
  say(reduces ? " map 100% reduce 100%" : " map 100% reduce 0%");
  say(Concat("Job ", id, " completed successfully"));
  say(DescribeCounters(tally.counters));
}

}  // namespace

void RunAndReport(RunningJob& job, const std::function<void()>& run,
                  const std::function<void()>& commit) {
  if (job.settings.rules != Rules::kTusk) return ReportAsHadoop(job, run, commit);
  if (job.settings.quiet) return RunAndCommit(job, run, commit);
  // A bar would be mixed up with output that goes to the same terminal.
  const bool shares_terminal = job.plan.output == kStandardStream && isatty(STDOUT_FILENO) == 1;
  job.progress.Show(isatty(STDERR_FILENO) == 1 && !shares_terminal ? Progress::Style::kBar
                                                                   : Progress::Style::kLines);
  RunAndCommit(job, run, commit);
  Log(DescribeCounters(job.tally().counters) + "\n");
}

}  // namespace tusk::mr
