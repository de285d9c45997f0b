#include <algorithm>

#include "base/streams.h"
#include "fs/cluster/cluster_file_system.h"
#include "fs/local/pipes.h"
#include "fs/paths.h"
#include "fs/site.h"
#include "mr/remote/tasks.h"
#include "mr/scratch_folder.h"
#include "mr/yarn/runtime.h"
#include "mr/yarn/submission.h"
#include "mr/yarn/yarn.h"
#include "table/hbase/hbase.h"

namespace tusk::mr {
namespace {

constexpr Text kTaskSize = "tusk.yarn.task-size";
constexpr Text kSuccess = "_SUCCESS";

bool IsOnCluster(Text path) {
  return !IsTable(path) && AsCluster(Resolve(path).file_system) != nullptr;
}

// Java reads these as URIs, and tusk's names as they are.
std::string AsUri(Text name) {
  const Location location = Resolve(name);
  return location.file_system->Name(EscapeInUrl(location.path));
}

// Those that say how Hadoop is to run the job, such as its queue. What the job does is in the plan.
Config PropertiesForHadoop(const Config& config) {
  Config site = ReadSiteFiles();
  ExpandVariables(site);
  Config properties;
  for (const auto& [name, value] : config.entries()) {
    const auto has = [&name](Text part) { return name.contains(part); };
    const bool is_hadoops = ListHas("mapreduce yarn dfs fs ipc", ' ', Cut(name, '.').head);
    const bool is_tusks = has(".class") || has(".cache.") || has("putformat") ||
                          name == property::kJobId || name == property::kWorkspace;
    if (is_hadoops && !is_tusks && site.Get(name) != value) properties.Set(name, value);
  }
  return properties;
}

// One job's stay on the cluster.
class Launch {
 public:
  explicit Launch(RunningJob& job)
      : job_(job),
        home_(ClusterHome()),
        folder_(NewClusterScratch()),
        plan_(PlanRemoteTasks(
            job, std::max<uint64_t>(job.plan.config.GetSize(kTaskSize, 512 << 20), 1))),
        properties_(PropertiesForHadoop(job.plan.config)) {}

  void Run(const std::string& mapred) {
    const bool prints = plan_.job.output == kStandardStream;
    if (prints) plan_.job.output = plan_.job.workspace = Path("out");
    Ship();
    SizeContainers();
    DescribeAsPipesJob();
    Await(mapred);
    CollectTallies();
    if (prints) PrintParts();
  }

 private:
  std::string Path(Text name) const { return JoinPath(folder_->path(), name); }

  // Returns where a task finds it.
  std::string ShipLocal(Text path, Text name) const {
    CopyTree(path, Path(JoinPath("job", name)));
    return JoinPath(shipped::kJob, name);
  }

  void Ship() {
    Config& config = plan_.job.config;
    runtime_ = ShipRuntime(home_, plan_.library, config.Get(property::kEncoding));
    if (!plan_.library.empty()) plan_.library = ShipLocal(plan_.library, "job.so");
    for (size_t count = 0; auto& [name, path] : plan_.job.side_files) {
      const Location file = Resolve(path);
      path = IsOnCluster(path) ? QualifiedName(file) : ShipLocal(path, Concat("side-", count++));
    }
    if (config.Has(property::kJobFolder))
      ShipLocal(JoinPath(config.Get(property::kJobFolder), kShippedFolder), kShippedFolder);

    if (!IsTable(plan_.job.output)) plan_.job.output = QualifiedName(Resolve(plan_.job.output));
    // Even a job on files may use tables, from its own code.
    if (table::HbaseIsConfigured()) plan_.hbase_site = table::HbaseSite();
    plan_.site = Site().Set("mapreduce.job.user.name", HadoopUser());
    config.Set(kErrorFolderProperty, Path("errors"));
    config.SetInt(property::kMemory, static_cast<int64_t>(job_.settings.memory));
    config.Set(property::kThreads,
               config.Get(property::kThreads, plan_.site.Get("mapreduce.map.cpu.vcores", "1")));
    WriteWholeFile(Path(JoinPath("job", shipped::kPlan)), EncodePlan(plan_));

    std::string lines;
    for (size_t task = 0; task < plan_.map_tasks(); ++task) lines += "task\n";
    WriteWholeFile(Path("tasks"), lines);
    // Unlike sh, bash passes on variables whose names have dots. YARN itself needs it.
    WriteWholeFile(Path("start"),
                   Concat("#!/usr/bin/env bash\nexec ", shipped::kRuntime,
                          "/loader --inhibit-cache --library-path \"$PWD/", shipped::kRuntime,
                          "\" ", shipped::kRuntime, "/tusk ", kTaskOption, "\n"));
  }

  // Java only moves blocks, so its heap is small, and it starts as quickly as it can.
  void SizeContainers() {
    uint64_t bytes = job_.settings.memory + Settings::kJavaMemory;
    // As much again is left for what the job makes of them.
    for (const auto& [name, path] : job_.plan.side_files) bytes += 2 * job_.SideFile(name).size();
    const auto needed = static_cast<int64_t>(bytes >> 20);
    for (const Text stage : {"map", "reduce"}) {
      const std::string memory = Concat("mapreduce.", stage, ".memory.mb");
      properties_.SetInt(memory, std::max(needed, plan_.site.GetInt(memory, 0)));
      properties_.Set(Concat("mapreduce.", stage, ".cpu.vcores"),
                      plan_.job.config.Get(property::kThreads));
      properties_.Set(Concat("mapreduce.", stage, ".java.opts"),
                      "-Xmx320m -XX:+UseSerialGC -XX:TieredStopAtLevel=1");
    }
    properties_.SetInt("mapreduce.task.io.sort.mb", 100);
  }

  // Each line of the input is one map task, which finds its real splits in the plan.
  void DescribeAsPipesJob() {
    properties_.Set(property::kRunner, "yarn")
        .Set("mapreduce.job.name", plan_.job.config.Get("mapreduce.job.name", "tusk"))
        .Set("mapreduce.pipes.executable", AsUri(Path("start")))
        .Set("mapreduce.job.cache.files", Concat(AsUri(runtime_), "#", shipped::kRuntime, ",",
                                                 AsUri(Path("job")), "#", shipped::kJob))
        .Set("mapred.input.format.class", "org.apache.hadoop.mapred.lib.NLineInputFormat")
        .Set(property::kLinesPerMap, "1")
        .Set("mapreduce.input.fileinputformat.inputdir", Path("tasks"))
        .Set("mapreduce.output.fileoutputformat.outputdir", plan_.job.workspace)
        .SetInt(property::kReducers, job_.kernels.reduce == nullptr ? 0 : job_.settings.reducers)
        .Set(property::kMarksSuccess, "true")
        .Set("mapreduce.job.ubertask.enable", "false");
  }

  void Await(const std::string& mapred) {
    const Location marker = Resolve(JoinPath(plan_.job.workspace, kSuccess));
    const bool keeps_marker = plan_.job.config.GetBool(property::kMarksSuccess, true);
    Submission submission(mapred, properties_, job_);
    // The marker comes some seconds before the command ends, and needs no history server.
    bool has_succeeded = false;
    for (bool is_running = true; is_running && (!has_succeeded || !keeps_marker);) {
      CheckInterrupt();
      is_running = submission.Follow();
      has_succeeded = marker.file_system->Stat(marker.path).has_value();
    }
    if (!has_succeeded)
      throw Error(ErrorCode::kJobFailed, submission.DescribeFailure(ErrorOfTask()));
    submission.NoteSuccess();
    if (!keeps_marker) marker.file_system->Remove(marker.path, /*recursive=*/false);
  }

  // That of the last attempt of the task that failed most often, and came first.
  std::optional<std::string> ErrorOfTask() const {
    const Location folder = Resolve(Path("errors"));
    if (!folder.file_system->Stat(folder.path)) return std::nullopt;
    std::vector<FileStatus> errors = folder.file_system->List(folder.path);
    std::erase_if(errors,
                  [](const FileStatus& file) { return BaseName(file.path).starts_with('.'); });
    if (errors.empty()) return std::nullopt;
    const auto attempt = [](const FileStatus& file) {
      return file.path.substr(file.path.rfind('_'));
    };
    return ReadWholeFile(folder.file_system->Name(std::ranges::max(errors, {}, attempt).path));
  }

  std::vector<std::string> Written(Text prefix) const {
    const Location folder = Resolve(plan_.job.workspace);
    std::vector<std::string> names;
    for (const FileStatus& file : folder.file_system->List(folder.path)) {
      if (BaseName(file.path).starts_with(prefix))
        names.push_back(folder.file_system->Name(file.path));
    }
    return names;
  }

  void CollectTallies() const {
    constexpr size_t kAtOnce = 16;
    const std::vector<std::string> names = Written(kTallyPrefix);
    if (names.size() !=
        plan_.map_tasks() + (job_.kernels.reduce == nullptr ? 0 : job_.settings.reducers))
      throw Error(ErrorCode::kJobFailed,
                  "Hadoop finished the job without the output of every task");
    ParallelFor(names.size(), kAtOnce, [&](size_t i) {
      job_.Report(DecodeTally(ReadWholeFile(names[i])));
      const Location file = Resolve(names[i]);
      file.file_system->Remove(file.path, /*recursive=*/false);
    });
  }

  void PrintParts() const {
    job_.progress.Hide();
    const std::unique_ptr<OutputStream> out = WriteStandardOutput();
    for (const std::string& name : Written(plan_.job.config.Get(property::kPartPrefix, "part"))) {
      const Location part = Resolve(name);
      Pump(*part.file_system->Open(part.file_system->Stat(part.path).value()), *out);
    }
    out->Close();
  }

  RunningJob& job_;
  const Location home_;
  const std::unique_ptr<StagedFolder> folder_;
  RemotePlan plan_;
  Config properties_;
  std::string runtime_;
};

std::string FindMapred() {
  if (const std::optional<std::string> mapred = FindHadoopCommand("mapred")) return *mapred;
  throw Error(ErrorCode::kNotFound,
              "a job is submitted to YARN by Hadoop's own `mapred`, which is not on PATH");
}

class Yarn final : public JobRunner {
 public:
  bool in_process() const override { return false; }

  void Check(const std::vector<std::string>& inputs, Text output) const override {
    if (!ClusterIsConfigured())
      throw Error(ErrorCode::kUsage,
                  "to run on YARN, set HADOOP_CONF_DIR to the cluster's configuration");
    const auto check = [](Text path) {
      if (IsTable(path) ? table::HbaseIsConfigured() : path != kStandardStream && IsOnCluster(path))
        return;
      throw Error(
          ErrorCode::kUnsupported, "use", path,
          Concat("tasks on YARN cannot reach ",
                 IsTable(path) ? "an embedded table; set HBASE_CONF_DIR"
                               : "this machine's files; write hdfs:///PATH",
                 "; to run the job here, give --on local or -D ", property::kRunner, "=local"));
    };
    std::ranges::for_each(inputs, check);
    if (output != kStandardStream) check(output);
    FindMapred();
  }

  void Run(RunningJob& job) const override { Launch(job).Run(FindMapred()); }
};

}  // namespace

const JobRunner& YarnRunner() {
  static const Yarn runner;
  return runner;
}

}  // namespace tusk::mr
