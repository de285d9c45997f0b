#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <string>

#include "base/interrupt.h"
#include "base/parallel.h"
#include "base/strings.h"
#include "mr/formats.h"
#include "mr/job_plan.h"
#include "mr/progress.h"
#include "mr/settings.h"
#include "mr/tally.h"

namespace tusk::mr {

// What the tasks of one job share within one process.
class RunningJob {
 public:
  // The plan outlives this. Its splits, boundaries and workspace may be filled in later.
  RunningJob(const JobPlan& plan, const detail::JobKernels& kernels);

  Text SideFile(Text name) const;
  // Thread-safe.
  const void* Shared(const detail::SharedType& type, void* context);

  // Such as "a.txt:12". It may read the input again.
  std::string Locate(const Origin& origin) const;
  // Fails the job, or notes in `tally` that the record was skipped.
  void BadRecord(const Origin& origin, const std::string& description, Tally& tally) const;

  // Thread-safe.
  void Report(const Tally& tally);
  // For use once the tasks have ended.
  Tally& tally() { return tally_; }

  const JobPlan& plan;
  const detail::JobKernels kernels;
  const Settings settings;
  const std::unique_ptr<InputFormat> input;
  const std::unique_ptr<OutputFormat> output;
  std::string id;  // Its runner may give it another than the plan's.
  Progress progress;
  std::atomic<bool> failed = false;  // Set once a task has failed.

 private:
  std::vector<detail::Buffer> side_file_buffers_;
  std::map<std::string, Text, std::less<>> side_files_;
  std::recursive_mutex shared_mutex_;  // Guards shared_. Making one object may need another.
  std::map<Text, std::shared_ptr<const void>> shared_;
  std::mutex mutex_;  // Guards tally_.
  Tally tally_;
};

// Runs a job's tasks somewhere. They write their parts to the plan's workspace, and report to
// `job`.
class JobRunner {
 public:
  JobRunner() = default;
  JobRunner(const JobRunner&) = delete;
  JobRunner& operator=(const JobRunner&) = delete;
  virtual ~JobRunner() = default;

  // Throws if its tasks could not reach those.
  virtual void Check(const std::vector<std::string>& /*inputs*/, Text /*output*/) const {}
  virtual void Run(RunningJob& job) const = 0;
  // Whether its tasks can read what only this process can, such as standard input.
  virtual bool in_process() const = 0;
};

const JobRunner& ChooseRunner(const Config& config);

// Makes `runner`, which lives as long as the process, the one for `--on name`. Call it before main
// starts any job.
void RegisterJobRunner(Text name, const JobRunner& runner);

// The part of a task that every stage has in common.
template <class Base>
class EngineTask : public Base {
 public:
  EngineTask(RunningJob& job, detail::Layout layout, Tally& tally)
      : Base(layout), job_(job), tally_(tally) {}

  const Config& config() const override { return job_.plan.config; }
  Counters& counters() override { return tally_.counters; }
  Text SideFile(Text name) override { return job_.SideFile(name); }
  const void* Shared(const detail::SharedType& type, void* context) override {
    return job_.Shared(type, context);
  }
  void BadRecord(Text cause, const Origin& origin) override {
    job_.BadRecord(origin, Escape(cause), tally_);
  }
  void CheckStopped() const override {
    CheckInterrupt();
    if (job_.failed) throw Cancelled();
  }

 protected:
  RunningJob& job() const { return job_; }
  Tally& tally() const { return tally_; }

  void SetPaddedSource(Text source) {
    this->output.keys.bytes().set_padded_source(source);
    this->output.values.bytes().set_padded_source(source);
  }

 private:
  RunningJob& job_;
  Tally& tally_;
};

// Call from a catch block. Rethrows, and if the job's own code threw, adds where it was.
[[noreturn]] void RethrowFromJob(const std::function<std::string()>& where);

[[noreturn]] void ThrowBadRecord(Text description);

}  // namespace tusk::mr
