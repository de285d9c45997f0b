// The tusk command with one more runner, `--on processes`. It runs each task as YARN does, in a
// fresh process that has only the plan. It is not a cluster, and it holds the whole shuffle in
// memory.

#include <fstream>

#include "base/process.h"
#include "base/proto.h"
#include "cli/verbs.h"
#include "mr/command_line.h"
#include "mr/remote/tasks.h"
#include "tusk/file_system.h"
#include "tusk/job.h"

namespace tusk::test {
namespace {

// The fields of a request, and then of a reply.
constexpr uint32_t kPlan = 1;
constexpr uint32_t kIndex = 2;
constexpr uint32_t kReduces = 3;
constexpr uint32_t kValues = 4;
constexpr uint32_t kTally = 1;
constexpr uint32_t kBlocks = 2;

// Reads a request from the file, and leaves a reply in its place.
int RunTask(const std::string& path) {
  const std::string bytes = ReadWholeFile(path);
  const ProtoReader request(bytes);
  const mr::RemotePlan plan = mr::DecodePlan(request.Bytes(kPlan));
  const auto index = static_cast<uint32_t>(request.Number(kIndex));
  mr::RunningJob job(plan.job, LoadKernels(plan));
  ProtoWriter reply;
  if (request.Has(kReduces)) {
    RunRemoteReduce(
        job, index,
        [values = request.AllBytes(kValues), next = size_t{0}](std::string& value) mutable {
          if (next < values.size()) value = values[next];
          return next++ < values.size();
        });
  } else {
    RunRemoteMap(job, plan, index, [&](uint32_t partition, Text key, Text value) {
      reply.Message(kBlocks, ProtoWriter().Number(1, partition).Bytes(2, key).Bytes(3, value));
    });
  }
  std::ofstream(path) << reply.Bytes(kTally, EncodeTally(job.tally())).bytes();
  return 0;
}

class ProcessRunner final : public mr::JobRunner {
 public:
  bool in_process() const override { return false; }

  void Run(mr::RunningJob& job) const override {
    const mr::RemotePlan plan = PlanRemoteTasks(job, /*task_size=*/1);
    const ProtoWriter common = ProtoWriter().Bytes(kPlan, EncodePlan(plan));
    std::vector<std::map<std::string, std::string>> partitions(job.settings.reducers);
    for (size_t task = 0; task < plan.map_tasks(); ++task) {
      const std::string reply = Spawn(job, ProtoWriter(common).Number(kIndex, task));
      for (const Text bytes : ProtoReader(reply).AllBytes(kBlocks)) {
        const ProtoReader block(bytes);
        partitions[block.Number(1)].emplace(block.Bytes(2), block.Bytes(3));
      }
    }
    for (size_t task = 0; task < partitions.size() && job.kernels.reduce != nullptr; ++task) {
      ProtoWriter request = ProtoWriter(common).Number(kIndex, task).Number(kReduces, 1);
      for (const auto& [key, value] : partitions[task]) request.Bytes(kValues, value);
      Spawn(job, request);
    }
  }

 private:
  static std::string Spawn(mr::RunningJob& job, const ProtoWriter& request) {
    const mr::ScratchFolder scratch(job.plan.config);
    const std::string path = scratch.Path("message");
    std::ofstream(path) << request.bytes();
    if (Process({.words = {"/proc/self/exe", "--task", path}}).Wait() != 0)
      throw Error(ErrorCode::kJobFailed, "a task failed");
    std::string reply = ReadWholeFile(path);
    job.Report(mr::DecodeTally(ProtoReader(reply).Bytes(kTally)));
    job.tally().Count("Task processes", 1, "Test");
    return reply;
  }
};

}  // namespace
}  // namespace tusk::test

int main(int argc, char** argv) {
  if (argc == 3 && tusk::Text(argv[1]) == "--task") {
    return tusk::mr::ReportFailures("task", [argv] { return tusk::test::RunTask(argv[2]); });
  }
  static const tusk::test::ProcessRunner runner;
  tusk::mr::RegisterJobRunner("processes", runner);
  return tusk::cli::RunVerb(argc, argv);
}
