// The tusk command with one more runner, `--on processes`. It treats a job as a cluster will: each
// task runs in a fresh process that has only the plan, and the shuffle between them scrambles the
// values of each key. It is not a cluster, and it holds the whole shuffle in memory.

#include <dlfcn.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <fstream>
#include <random>
#include <tuple>

#include "archive.h"
#include "cli/verbs.h"
#include "mr/command_line.h"
#include "mr/local/local_runner.h"
#include "mr/local/map_phase.h"
#include "mr/local/reduce_phase.h"
#include "mr/shuffle/range_cutter.h"
#include "tusk/file_system.h"
#include "tusk/job.h"

namespace tusk::test {

void Fields(Archive& archive, mr::Split& split) {
  archive(split.source, split.version, split.begin, split.end, split.weight, split.divisible,
          split.read_once, split.mapper, split.task, split.task_start, split.task_length);
}

void Fields(Archive& archive, mr::JobPlan& plan) {
  Config::Entries properties = plan.config.entries();
  archive(plan.name, properties, plan.splits, plan.side_files, plan.boundaries, plan.output,
          plan.workspace);
  for (const auto& [name, value] : properties) plan.config.Set(name, value);
}

namespace {

// A value carries its position, so that the reducer can undo the scrambling.
struct Record {
  uint32_t partition = 0;
  std::string key;
  std::string value;
  std::pair<uint64_t, uint64_t> position;
};

struct Request {
  std::string library;  // Of a job from `tusk run`.
  mr::JobPlan plan;
  bool reduces = false;
  uint32_t index = 0;
  uint64_t records_before = 0;
  std::vector<Record> records;
};

struct Reply {
  mr::Counters::Entries counters;
  std::vector<Record> records;
};

void Fields(Archive& archive, Record& record) {
  archive(record.partition, record.key, record.value, record.position);
}

void Fields(Archive& archive, Request& request) {
  archive(request.library, request.plan, request.reduces, request.index, request.records_before,
          request.records);
}

void Fields(Archive& archive, Reply& reply) { archive(reply.counters, reply.records); }

template <class Message>
void Save(Message& message, const std::string& path) {
  Archive archive;
  archive(message);
  std::ofstream(path, std::ios::binary) << archive.bytes();
}

template <class Message>
Message Load(const std::string& path) {
  Message message;
  Archive(ReadWholeFile(path))(message);
  return message;
}

std::vector<Record> RunMapTask(mr::RunningJob& job, uint32_t split) {
  mr::Shuffle shuffle(job.kernels, job.settings, job.plan.splits[split].weight);
  mr::MapToShuffle(job, {&job.plan.splits[split], 1}, shuffle);
  mr::Sorter sorter(job.kernels);
  std::vector<Record> records;
  for (uint32_t partition = 0; partition < job.settings.reducers; ++partition) {
    mr::RangeCutter cutter(shuffle.runs(), partition, job.kernels, shuffle.budget());
    for (mr::Range range; cutter.Next(range);) {
      const detail::Records sorted = range.Sorted(sorter);
      for (size_t i = 0; i < sorted.count; ++i) {
        records.push_back({partition,
                           std::string(sorted.keys[i]),
                           std::string(sorted.values[i]),
                           {split, records.size()}});
      }
    }
  }
  return records;
}

void RunReduceTask(mr::RunningJob& job, Request& request) {
  std::ranges::sort(request.records, {},
                    [](const Record& record) { return std::tie(record.key, record.position); });
  detail::RecordBuilder records(job.kernels.map_output);
  for (const Record& record : request.records) records.Append(record.key, record.value);
  std::vector<uint32_t> ends(request.index + 1);
  ends.back() = static_cast<uint32_t>(records.count);
  mr::Shuffle shuffle(job.kernels, job.settings, 0);
  shuffle.Add(shuffle.OpenLane(), records.view(), ends);
  shuffle.Finish();
  mr::ReducePartition(job, shuffle, request.index, request.records_before, job.settings.threads);
}

// Reads a request from the file, and leaves a reply in its place.
int RunTask(const std::string& path) {
  auto request = Load<Request>(path);
  if (!request.library.empty() && dlopen(request.library.c_str(), RTLD_NOW) == nullptr) {
    throw Error(ErrorCode::kNotFound, dlerror());
  }
  mr::RunningJob job(request.plan, mr::FindKernels(request.plan.name));
  Reply reply;
  if (request.reduces) {
    RunReduceTask(job, request);
  } else if (job.kernels.reduce == nullptr) {
    mr::MapToPart(job, request.index, job.settings.threads);
  } else {
    reply.records = RunMapTask(job, request.index);
  }
  reply.counters = job.tally().counters.entries();
  Save(reply, path);
  return 0;
}

class ProcessRunner final : public mr::JobRunner {
 public:
  bool in_process() const override { return false; }

  void Run(mr::RunningJob& job) const override {
    Request request;
    request.library = LibraryOf(job.kernels);
    request.plan = job.plan;
    std::vector<std::vector<Record>> partitions(job.settings.reducers);
    for (request.index = 0; request.index < job.plan.splits.size(); ++request.index) {
      for (Record& record : Spawn(job, request)) {
        partitions[record.partition].push_back(std::move(record));
      }
    }
    if (job.kernels.reduce == nullptr) return;

    request.reduces = true;
    std::mt19937 random(job.plan.splits.size());
    for (request.index = 0; request.index < partitions.size(); ++request.index) {
      request.records = std::move(partitions[request.index]);
      std::ranges::shuffle(request.records, random);
      std::ranges::stable_sort(request.records, {}, &Record::key);
      Spawn(job, request);
      request.records_before += request.records.size();
    }
  }

 private:
  static std::string LibraryOf(const detail::JobKernels& kernels) {
    Dl_info code{};
    dladdr(reinterpret_cast<void*>(kernels.mappers.front().run), &code);
    return Text(code.dli_fname).ends_with(".so") ? code.dli_fname : "";
  }

  static std::vector<Record> Spawn(mr::RunningJob& job, Request& request) {
    const mr::ScratchFolder scratch(job.plan.config);
    std::vector<std::string> words = {"/proc/self/exe", "--task", scratch.Path("message")};
    Save(request, words[2]);
    const std::array<char*, 4> argv = {words[0].data(), words[1].data(), words[2].data(), nullptr};
    pid_t child = 0;
    int status = posix_spawn(&child, argv[0], nullptr, nullptr, argv.data(), environ);
    if (status != 0 || waitpid(child, &status, 0) < 0 || status != 0) {
      throw Error(ErrorCode::kJobFailed, "a task failed");
    }
    auto reply = Load<Reply>(words[2]);
    for (const auto& [name, value] : reply.counters) {
      job.tally().counters.Find(name.first, name.second) += value;
    }
    job.tally().Count("Task processes", 1, "Test");
    return std::move(reply.records);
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
