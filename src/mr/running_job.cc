#include "mr/running_job.h"

#include <new>

#include "base/parallel.h"
#include "base/strings.h"
#include "fs/whole_file.h"
#include "mr/formats/file_split.h"
#include "mr/formats/table_formats.h"
#include "tusk/error.h"

namespace tusk::mr {
namespace {

detail::JobKernels Configure(detail::JobKernels kernels, const Config& config) {
  kernels.config = &config;
  if (kernels.value_width == nullptr) return kernels;
  constexpr uint32_t kWidestValue = 64 << 10;
  kernels.map_output.value_width = kernels.value_width(config);
  if (kernels.map_output.value_width <= kWidestValue) return kernels;
  throw Error(ErrorCode::kLimit,
              Concat("a packed value may have at most ", FormatBytes(kWidestValue)));
}

}  // namespace

RunningJob::RunningJob(const JobPlan& plan, const detail::JobKernels& kernels)
    : plan(plan),
      kernels(Configure(kernels, plan.config)),
      settings(plan.config),
      input(WithTableInput(NewInputFormat(plan.config), plan.config, this->kernels)),
      output(NewOutputFormat(plan.config, plan.output)) {
  for (const auto& [name, path] : plan.side_files) {
    side_files_[name] = ReadWholeFileInto(Resolve(path), settings.memory, [this](size_t size) {
      return side_file_buffers_.emplace_back(size).data();
    });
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

const void* RunningJob::Shared(const detail::SharedType& type, void* context) {
  const std::scoped_lock lock(shared_mutex_);
  std::shared_ptr<const void>& object = shared_[type.name];
  if (!object) object = std::shared_ptr<void>(type.make(context), type.destroy);
  return object.get();
}

std::string RunningJob::Locate(const Origin& origin) const {
  Split split = plan.splits.at(origin.split);
  if (origin.piece == 0) return Concat(Escape(DisplayName(split)), ":", origin.line);
  split.begin = origin.piece - 1;
  return input->Locate(split, origin.line);
}

void RunningJob::BadRecord(const Origin& origin, const std::string& description,
                           Tally& tally) const {
  if (!settings.skip_bad) ThrowBadRecord(Concat(Locate(origin), ": ", description));
  tally.Count(counter::kSkipped, 1);
  const Tally::Skipped::Place place = {0, origin.split, origin.piece, origin.line};
  if (!tally.IsAmongFirst(place)) return;
  tally.NoteSkipped({place, [=, this] { return Concat(Locate(origin), ": ", description); }});
}

void RunningJob::Report(const Tally& tally) {
  const std::scoped_lock lock(mutex_);
  tally_.Add(tally);
}

void RethrowFromJob(const std::function<std::string()>& where) {
  std::string what = "an exception of an unknown type";
  try {
    throw;
  } catch (const Error& error) {
    if (error.code() != ErrorCode::kBadValue) throw;
    throw Error(ErrorCode::kBadRecord, Concat(where(), ": ", error.what()));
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
