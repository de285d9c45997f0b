#pragma once

// Where templates stop. A job's loops are compiled with the job, and exchange batches of encoded
// records with the engine through these types.

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "tusk/config.h"
#include "tusk/counters.h"
#include "tusk/detail/records.h"

namespace tusk {

struct Dialect;
struct Row;
struct Scan;

}  // namespace tusk

namespace tusk::mr {

// Where a record of the input is. Sent along with a value, it lets a reducer blame that record.
struct Origin {
  uint64_t line = 0;   // Or, where the format does not count lines, its place in the piece.
  uint64_t piece = 0;  // Where the piece starts, plus one. Zero if `line` is a line.
  uint64_t split = 0;
};

// The input of a map task.
struct SplitInfo {
  Text path;  // Or "-" for standard input.
  uint64_t start = 0;
  uint64_t length = 0;  // Of the file's own bytes, which may be compressed.
};

}  // namespace tusk::mr

namespace tusk::detail {

struct SharedType {
  const char* name;
  void* (*make)(void* context);
  void (*destroy)(void* object);
};

class Task {
 public:
  // A task drains its output at least this often, so both stay in the fastest cache.
  static constexpr size_t kDrainRecords = 512;
  static constexpr size_t kDrainBytes = size_t{64} << 10;

  explicit Task(Layout layout) : output(layout) { AllowMore(); }
  Task(const Task&) = delete;
  Task& operator=(const Task&) = delete;
  virtual ~Task() = default;

  virtual const Config& config() const = 0;
  virtual mr::Counters& counters() = 0;
  virtual Text SideFile(Text name) = 0;
  virtual const void* Shared(const SharedType& type, void* context) = 0;
  virtual void BadRecord(Text cause) = 0;
  virtual void BadRecord(Text cause, const mr::Origin& origin) = 0;
  virtual void CheckStopped() const = 0;
  virtual uint64_t index() const = 0;
  // Called once `output` reaches a limit. It takes the records or leaves them, then calls
  // AllowMore.
  virtual void Drain() = 0;

  RecordBuilder output;
  size_t record_limit = 0;
  size_t byte_limit = 0;
  size_t current = 0;  // The input record in hand, for messages.

 protected:
  void AllowMore();
};

// Input records in a padded buffer. Record i is data[begins[i], ends[i]).
struct InputRecords {
  Text data;
  const uint32_t* begins = nullptr;
  const uint32_t* ends = nullptr;
  const uint32_t* key_sizes = nullptr;  // Only where the format has keys.
  const Row* rows = nullptr;            // From a table. A table's mapper is given nothing else.
  const Dialect* dialect = nullptr;     // With the next, only from a delimited file.
  const uint64_t* line_numbers = nullptr;
  size_t count = 0;
  uint64_t offset = 0;  // Of `data` within its file.
};

class MapTask : public Task {
 public:
  using Task::Task;

  // Replaces `input`, or returns false at the end of the task.
  virtual bool NextInput() = 0;
  virtual mr::SplitInfo split() const = 0;
  virtual mr::Origin origin() const = 0;

  InputRecords input;
};

class ReduceTask : public Task {
 public:
  using Task::Task;

  // Replaces `input`, or returns false at the end of the task.
  virtual bool NextInput() = 0;

  // Sorted, never empty, and made of whole groups, except that a group too large for one batch has
  // batches to itself, all but the last of them marked `continues`.
  Records input;
  bool continues = false;
  uint64_t position = 0;   // How many records of the job sort before `input`.
  size_t group_start = 0;  // Of the group in hand, within `input`.
  uint64_t groups = 0;
};

struct JobInput {
  std::string path;
  size_t mapper = 0;
};

struct MapperKernel {
  void (*run)(MapTask& task) = nullptr;
  bool stateless = false;
  void (*scan)(const Config& config, Scan& scan) = nullptr;  // Only if it reads a table's rows.
};

// The widest total that a fold's hash table keeps beside its key.
inline constexpr size_t kWidestInEntry = 24;

// All that the engine knows about a job's code.
struct JobKernels {
  std::string name;  // The same in every process that loads this code.
  std::vector<MapperKernel> mappers;
  Layout map_output;
  uint32_t (*value_width)(const Config& config) = nullptr;  // Only if that is kConfigured.
  const Config* config = nullptr;  // Set, as that width is, in a running job's copy.
  Layout job_output;
  bool writes_cells = false;  // If so, there is nothing to print the output with.

  // At most one of these two. `fold` adds values[i] into each totals[i] that is not null.
  void (*fold)(const JobKernels& self, char* const* totals, const char* values,
               size_t count) = nullptr;
  void (*combine)(ReduceTask& task) = nullptr;

  // Null for total order.
  void (*partition)(const Config& config, const Records& records, uint32_t reducers,
                    uint32_t* partitions) = nullptr;
  // How many bytes of a key name its group. Null if all do.
  size_t (*group_size)(Text key) = nullptr;

  void (*reduce)(ReduceTask& task) = nullptr;  // Null in a map-only job.
  bool stateless_reducer = false;

  void (*print)(const Records& records, Text separator, ByteBuilder& out) = nullptr;
  using PrintItem = void (*)(Text item, Text separator, ByteBuilder& out);
  PrintItem print_map_key = nullptr;
  PrintItem print_output_key = nullptr;
  PrintItem print_output_value = nullptr;
};

// Keeps `kernels` for the life of the process, so that a task can find its code by name.
const JobKernels& Register(JobKernels kernels);

}  // namespace tusk::detail
