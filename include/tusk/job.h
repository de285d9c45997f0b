#pragma once

// The one header that a job includes. docs/jobs.md is the guide.
//
// A job is a struct that names its classes:
//
//   struct WordCount {
//     using Mapper = Tokenizer;              // Or mr::Mappers<A, B>.
//     using Combiner = mr::Sum;              // Optional: a fold, or a reducer.
//     using Partitioner = mr::TotalOrder;    // Optional: the default hashes as Hadoop does.
//     using Reducer = Adder;                 // Leave it out for a map-only job.
//     static constexpr size_t kGroupBy = 1;  // Optional: group by the key's leading fields.
//   };

#include <string>
#include <vector>

#include "tusk/config.h"
#include "tusk/detail/describe.h"
#include "tusk/error.h"
#include "tusk/numbers.h"
#include "tusk/roles.h"
#include "tusk/words.h"

namespace tusk::detail {

struct JobRequest {
  const JobKernels* kernels = nullptr;
  Config config;
  std::vector<JobInput> inputs;
  std::map<std::string, std::string> side_files;
  std::string output;
};

mr::Counters RunJob(const JobRequest& request);

}  // namespace tusk::detail

namespace tusk::mr {

using tusk::Line;
using tusk::Text;
using tusk::Words;

// One run of a job. A path is a file, a folder, a glob, or "-" for standard input or output.
template <class Definition>
class Job {
 public:
  explicit Job(Config config) {
    request_.kernels = &detail::KernelsOf<Definition>();
    request_.config = std::move(config);
  }

  Config& config() { return request_.config; }

  // Reads `path` with `Mapper`, or else with the job's first mapper.
  template <class Mapper = void>
  Job& AddInput(Text path) {
    size_t mapper = 0;
    if constexpr (!std::is_void_v<Mapper>) {
      mapper = detail::IndexOfMapper<Mapper>(detail::MappersOf<Definition>());
    }
    request_.inputs.push_back({std::string(path), mapper});
    return *this;
  }

  Job& AddInputs(const std::vector<std::string>& paths) {
    for (const std::string& path : paths) AddInput(path);
    return *this;
  }

  // Lets every task read the file at `path` through context.SideFile(name).
  Job& AddSideFile(Text name, Text path) {
    request_.side_files[std::string(name)] = path;
    return *this;
  }

  // Writes the whole output, or throws Error and leaves none.
  Counters Run(Text output) {
    request_.output = output;
    return detail::RunJob(request_);
  }

 private:
  detail::JobRequest request_;
};

// A parsed command line. Options are in `config`, under the names in docs/options.md.
struct Arguments {
  Config config;
  std::vector<std::string> inputs;
  std::string output;
};

// An option of a program's own, which sets a property.
struct Option {
  std::string flag;
  std::string property;
  std::string help;
  // What --help calls the value; "a|b" allows only those. Empty for a switch, which sets "true".
  std::string value_name;
};

struct Usage {
  std::string summary;
  std::vector<Option> options;
  Config defaults{};  // For whatever the command line does not set.
  // For a program whose operands are not `IN... OUT`: what --help calls them, and a function that
  // finds them all in `inputs`, and leaves there only the inputs.
  std::string operands{};
  void (*arrange)(Arguments& arguments) = nullptr;
};

// Parses `[OPTION]... IN... OUT`, checks that OUT can be written, and calls `driver`, which runs
// one job or several. Reports any exception, and returns the exit status.
int Main(int argc, char** argv, void (*driver)(const Arguments& arguments),
         const Usage& usage = {});

template <class Definition>
void RunOnce(const Arguments& arguments) {
  Job<Definition>(arguments.config).AddInputs(arguments.inputs).Run(arguments.output);
}

// Main for a program that is one job.
template <class Definition>
int Main(int argc, char** argv, const Usage& usage = {}) {
  return Main(argc, argv, RunOnce<Definition>, usage);
}

// A private folder under --scratch, or on the cluster for YARN, for the outputs between chained
// jobs. It is removed with this object or, if the process is killed, by the next one made. Files in
// it are always read as lines with tabs: the options that describe the user's own input and output
// do not apply.
class ScratchFolder {
 public:
  explicit ScratchFolder(const Config& config);
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;
  ~ScratchFolder();

  std::string Path(Text name) const;
  // Frees an output that is no longer needed.
  void Remove(Text name) const;

 private:
  struct State;
  State* state_;  // Owned. <memory> would slow every job's compilation.
};

}  // namespace tusk::mr
