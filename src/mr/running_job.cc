#include "mr/running_job.h"

#include <new>

#include "base/parallel.h"
#include "base/strings.h"
#include "tusk/error.h"
#include "tusk/file_system.h"

namespace tusk::mr {

RunningJob::RunningJob(const JobPlan& plan, const detail::JobKernels& kernels)
    : plan(plan),
      kernels(kernels),
      settings(plan.config),
      input(NewInputFormat(plan.config)),
      output(NewOutputFormat(plan.config, plan.output)) {
  for (const auto& [name, path] : plan.side_files) {
    side_files_[name] = ReadWholeFile(path, settings.memory);
  }
}

Text RunningJob::SideFile(Text name) const {
  const auto found = side_files_.find(name);
  if (found == side_files_.end()) {
    throw Error(ErrorCode::kUsage,
                Concat("the job has no side file named ", Quote(name), "; call AddSideFile"));
  }
  return found->second;
}

void RunningJob::Report(const Tally& tally) {
  const std::lock_guard lock(mutex_);
  tally_.Add(tally);
}

void RethrowFromJob(const std::function<std::string()>& where) {
  std::string what = "an exception of an unknown type";
  try {
    throw;
  } catch (const Error&) {
    throw;
  } catch (const Cancelled&) {
    throw;
  } catch (const std::bad_alloc&) {
    throw;
  } catch (const std::exception& exception) {
    what = Quote(exception.what(), /*longest=*/1000);
  } catch (...) {  // NOLINT(bugprone-empty-catch): reported below.
  }
  throw Error(ErrorCode::kJobFailed, Concat(where(), ": the job threw ", what));
}

void ThrowBadRecord(Text description) {
  throw Error(ErrorCode::kBadRecord,
              Concat(description, "\nFix the record, or skip such records with --skip-bad."));
}

}  // namespace tusk::mr
