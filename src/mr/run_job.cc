// A job from request to commit, whichever runner runs its tasks.

#include <unistd.h>

#include <algorithm>
#include <filesystem>
#include <optional>

#include "base/interrupt.h"
#include "base/machine.h"
#include "base/strings.h"
#include "fs/paths.h"
#include "mr/history.h"
#include "mr/job_report.h"
#include "mr/local/local_runner.h"
#include "mr/range_sample.h"
#include "mr/scratch_folder.h"
#include "mr/yarn/yarn.h"
#include "tusk/job.h"

namespace tusk::mr {
namespace {

std::map<std::string, const JobRunner*>& Runners() {
  static std::map<std::string, const JobRunner*> runners = {{"local", &LocalRunner()},
                                                            {"yarn", &YarnRunner()}};
  return runners;
}

std::vector<Split> ListSplits(const detail::JobRequest& request, const InputFormat& format) {
  if (request.inputs.empty()) throw Error(ErrorCode::kUsage, "the job has no input; call AddInput");
  if (std::ranges::count(request.inputs, kStandardStream, &detail::JobInput::path) > 1) {
    throw Error(ErrorCode::kUsage, "standard input can be read only once");
  }
  return format.Splits(request.inputs);
}

// Replaces each pipe with a copy of it, kept in `scratch`.
void SpoolPipes(JobPlan& plan, const InputFormat& format, std::optional<ScratchFolder>& scratch) {
  if (std::ranges::none_of(plan.splits, &Split::read_once)) return;
  std::vector<Split> splits;
  for (const Split& split : plan.splits) {
    if (!split.read_once) {
      splits.push_back(split);
      continue;
    }
    if (!scratch) scratch.emplace(plan.config);
    for (Split& part : format.Spool(
             split, scratch->Path(Concat("pipe-", plan.splits.size(), "-", splits.size())))) {
      splits.push_back(std::move(part));
    }
  }
  plan.splits = std::move(splits);
  for (uint64_t task = 0; Split& split : plan.splits) split.task = task++;
}

std::string NewJobId() {
  static std::atomic<int> started = 0;
  // Hadoop's has the time at which its cluster started. Two processes may start in the same
  // instant.
  static const std::string cluster =
      Concat(NowNs() / 1'000'000'000, PadLeft(Concat(getpid() % 1000), 3, '0'));
  return Concat("job_", cluster, "_", PadLeft(Concat(++started), 4, '0'));
}

void RunListed(RunningJob& job, JobPlan& plan, const JobRunner& runner) {
  const std::unique_ptr<PendingOutput> output = job.output->Begin();
  plan.workspace = output->workspace();

  job.id = NewJobId();
  plan.config.Set(property::kJobId, job.id);
  if (!plan.workspace.empty()) {
    plan.config.Set(property::kWorkspace,
                    ParseUri(plan.workspace)
                        ? plan.workspace
                        : "file:" + std::filesystem::absolute(plan.workspace).native());
  }

  std::optional<ScratchFolder> scratch;  // The report may read a copied pipe again.
  RunAndReport(
      job,
      [&] {
        const bool samples = job.settings.reducers > 1 && job.kernels.partition == nullptr;
        if (samples || !runner.in_process()) SpoolPipes(plan, *job.input, scratch);
        if (samples) plan.boundaries = SampleBoundaries(job);
        runner.Run(job);
      },
      [&] {
        CheckInterrupt();
        job.progress.NotePhase("commit");
        output->Commit();
      });
}

}  // namespace

const JobRunner& ChooseRunner(const Config& config) {
  const std::string name = RunnerName(config);
  const auto found = Runners().find(name);
  if (found == Runners().end()) {
    throw Error(ErrorCode::kUnsupported, Concat("this tusk cannot run jobs on ", Quote(name),
                                                "; use --on local or --on yarn"));
  }
  return *found->second;
}

void RegisterJobRunner(Text name, const JobRunner& runner) {
  Runners()[std::string(name)] = &runner;
}

}  // namespace tusk::mr

namespace tusk {

mr::Counters detail::RunJob(const JobRequest& request) {
  const InterruptScope interrupts;
  const JobKernels& kernels = *request.kernels;
  mr::JobPlan plan;
  plan.name = kernels.name;
  plan.config = request.config;
  plan.side_files = request.side_files;
  plan.output = request.output;
  if (kernels.reduce == nullptr) {
    plan.config.SetInt(mr::property::kReducers, 0);
  } else if (plan.config.GetInt(mr::property::kReducers, 1) == 0) {
    throw Error(ErrorCode::kUsage, Concat("this job has a reducer, so --reducers (",
                                          mr::property::kReducers, ") cannot be 0"));
  }
  if (mr::IsInScratchFolder(plan.output)) {
    plan.config.Set(mr::property::kSeparator, "\t").Set(mr::property::kCompress, "false");
    // A SequenceFile is read back as the same lines.
    if (mr::StockClass(plan.config.Get(mr::property::kOutputFormat)) !=
        "SequenceFileOutputFormat") {
      plan.config.Set(mr::property::kOutputFormat, "TextOutputFormat");
    }
  }

  const mr::JobRunner& runner = mr::ChooseRunner(plan.config);
  if (!runner.in_process()) plan.config.Set(mr::property::kSortedRows, "false");
  std::vector<std::string> sources;
  for (const JobInput& input : request.inputs) sources.push_back(input.path);
  // The input of teragen is a number.
  const bool reads_paths =
      !plan.config.Get(mr::property::kInputFormat).ends_with("RangeInputFormat");
  runner.Check(reads_paths ? sources : std::vector<std::string>(), plan.output);
  mr::RunningJob job(plan, kernels);
  for (const auto& [name, path] : request.side_files) sources.push_back(path);
  mr::RunAndRecord(job, [&] {
    job.output->Check(sources);
    plan.splits = mr::ListSplits(request, *job.input);
    mr::RunListed(job, plan, runner);
  });
  return job.tally().counters;
}

}  // namespace tusk
