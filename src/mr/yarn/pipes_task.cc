// The process that a Java task starts in its container.

#include <iconv.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cstring>
#include <filesystem>
#include <future>

#include "base/log.h"
#include "base/machine.h"
#include "fs/site.h"
#include "mr/remote/tasks.h"
#include "mr/yarn/pipes.h"
#include "mr/yarn/yarn.h"
#include "table/hbase/hbase.h"
#include "tusk/file_system.h"

namespace tusk::mr {
namespace {

namespace fs = std::filesystem;

constexpr Text kAttemptId = "mapreduce.task.attempt.id";

// The node's own modules are for another C library. The variable is read once, and the programs
// that a task starts must not see it.
void UseShippedEncodings() {
  setenv("GCONV_PATH", fs::absolute(shipped::kRuntime).c_str(), 1);
  iconv_t converter = iconv_open("UTF-8", "UTF-16");
  if (reinterpret_cast<intptr_t>(converter) != -1) iconv_close(converter);
  unsetenv("GCONV_PATH");
}

void FitToContainer(const Config& java, JobPlan& plan) {
  const fs::path scratch = fs::absolute(".tusk-scratch");
  fs::create_directory(scratch);
  fs::create_directory_symlink(fs::absolute(shipped::kJob) / kShippedFolder,
                               scratch / kShippedFolder);
  plan.config.Set(property::kScratch, scratch.native()).Set(property::kJobFolder, scratch.native());
  for (const Text name : {property::kJobId, property::kWorkspace, kAttemptId})
    plan.config.Set(name, java.Get(name));
  plan.workspace = java.Get(property::kWorkspace);
}

void RunTask(PipesConnection& pipes, RemotePlan& plan) {
  const auto index =
      static_cast<uint32_t>(pipes.job_properties().GetInt("mapreduce.task.partition", 0));
  UseShippedEncodings();
  FitToContainer(pipes.job_properties(), plan.job);
  RunningJob job(plan.job, LoadKernels(plan));
  {
    std::future<void> reporter;
    std::promise<void> finished;  // Its end stops the reporter.
    reporter = std::async(std::launch::async, [&, stop = finished.get_future()] {
      try {
        while (stop.wait_for(std::chrono::seconds(1)) == std::future_status::timeout)
          pipes.SendProgress(job.progress.share());
      } catch (const Error&) {
        _exit(1);  // The Java task has gone, and nothing could be committed.
      }
    });
    if (pipes.is_map()) {
      RunRemoteMap(job, plan, index, std::bind_front(&PipesConnection::SendPair, &pipes));
    } else {
      RunRemoteReduce(job, index, std::bind_front(&PipesConnection::ReceiveValue, &pipes));
    }
    WriteWholeFile(
        JoinPath(plan.job.workspace, Concat(kTallyPrefix, pipes.is_map() ? "m" : "r", index)),
        EncodeTally(job.tally()));
  }
  pipes.SendDone();
}

}  // namespace

int RunPipesTask() {
  // First, since Java would wait for its time limit on a child that never connected.
  PipesConnection pipes;
  RemotePlan plan = DecodePlan(ReadWholeFile(JoinPath(shipped::kJob, shipped::kPlan)));
  OverrideSite(plan.site);
  if (!plan.hbase_site.entries().empty()) table::AdoptHbaseSite(plan.hbase_site);
  setenv("HADOOP_USER_NAME", plan.site.Get("mapreduce.job.user.name").c_str(), 1);
  unsetenv("TUSK_EMBEDDED_HOSTS");
  const std::string folder = Environment("HADOOP_CONF_DIR");
  unsetenv("HADOOP_CONF_DIR");
  ReadSiteFiles();  // There are none, whatever the node has, and that is remembered.
  if (!folder.empty()) setenv("HADOOP_CONF_DIR", folder.c_str(), 1);

  const auto fail = [&](Text cause) {
    Log(Concat(cause, "\n"));
    WriteWholeFile(
        JoinPath(plan.job.config.Get(kErrorFolderProperty), pipes.job_properties().Get(kAttemptId)),
        cause);
    return 1;
  };
  // This process stays to tell of a crash.
  const pid_t worker = fork();
  if (worker < 0) return fail(Error::FromErrno(errno, "start", "a task").what());
  if (worker == 0) {
    try {
      RunTask(pipes, plan);
      return 0;
    } catch (const std::bad_alloc&) {
      return fail("a task ran out of memory");
    } catch (const std::exception& exception) {
      return fail(exception.what());
    }
  }
  int status = 0;
  TEMP_FAILURE_RETRY(waitpid(worker, &status, 0));
  if (WIFEXITED(status)) return WEXITSTATUS(status);
  return fail(Concat("a task was killed by signal ", WTERMSIG(status), " (",
                     sigdescr_np(WTERMSIG(status)), ")"));
}

}  // namespace tusk::mr
