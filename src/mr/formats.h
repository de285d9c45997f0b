#pragma once

// All that the engine knows of where records come from and go to.

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "mr/settings.h"
#include "text/line_reader.h"
#include "tusk/stream.h"

namespace tusk::mr {

// The input of one map task. It is plain data, so any process can read it.
struct Split {
  std::string source;
  std::string version;  // What the format needs to find the source as it was when listed.
  uint64_t begin = 0;   // With `end`, the part of the source, in the format's own units.
  uint64_t end = 0;
  uint64_t weight = 0;     // A guess at the bytes of its records.
  bool divisible = false;  // Whether every part of [begin, end) is a split too.
  bool read_once = false;  // As a pipe is.
  size_t mapper = 0;

  // What its mapper is told, which stays the same if the split is divided.
  uint64_t task = 0;
  uint64_t task_start = 0;
  uint64_t task_length = 0;
};

class RecordReader {
 public:
  RecordReader() = default;
  RecordReader(const RecordReader&) = delete;
  RecordReader& operator=(const RecordReader&) = delete;
  virtual ~RecordReader() = default;

  // Reads about `size` bytes of whole records, or returns false at the end.
  virtual bool Read(size_t size, InputBlock& block) = 0;
};

// Thread-safe.
class InputFormat {
 public:
  InputFormat() = default;
  InputFormat(const InputFormat&) = delete;
  InputFormat& operator=(const InputFormat&) = delete;
  virtual ~InputFormat() = default;

  // They depend on the input and the split properties alone.
  virtual std::vector<Split> Splits(const std::vector<detail::JobInput>& inputs) const = 0;
  virtual std::unique_ptr<RecordReader> Open(const Split& split) const = 0;
  // Where the split's record number `record` is, such as "a.txt:12". It may read the source again.
  virtual std::string Locate(const Split& split, uint64_t record) const = 0;
  // Copies a split that can be read only once to `path`, and returns splits that can be read again.
  virtual std::vector<Split> Spool(const Split& split, const std::string& path) const = 0;
};

// An output that is being made. Destroying it without a commit leaves no trace.
class PendingOutput {
 public:
  PendingOutput() = default;
  PendingOutput(const PendingOutput&) = delete;
  PendingOutput& operator=(const PendingOutput&) = delete;
  virtual ~PendingOutput() = default;

  // Tells OpenPart, in any process, where to write.
  virtual std::string workspace() const = 0;
  virtual void Commit() = 0;
};

struct Part {
  bool from_reducer = true;
  size_t index = 0;
  detail::Layout layout;  // Of its records.
};

// Thread-safe.
class OutputFormat {
 public:
  OutputFormat() = default;
  OutputFormat(const OutputFormat&) = delete;
  OutputFormat& operator=(const OutputFormat&) = delete;
  virtual ~OutputFormat() = default;

  // Throws unless the output can be written without loss to it or to `inputs`.
  virtual void Check(const std::vector<std::string>& inputs) const = 0;
  virtual std::unique_ptr<PendingOutput> Begin() const = 0;
  virtual std::unique_ptr<OutputStream> OpenPart(const std::string& workspace, Part part,
                                                 size_t threads) const = 0;
  // Turns records into the bytes that a part's stream takes.
  virtual void Encode(const detail::JobKernels& kernels, const detail::Records& records,
                      detail::ByteBuilder& out) const = 0;
  // Whether the parts share one stream, and so must be written one after another.
  virtual bool sequential() const = 0;
};

// The name of standard input and standard output.
inline constexpr Text kStandardStream = "-";

inline constexpr Text kTablePrefix = "table:";
inline bool IsTable(Text path) { return path.starts_with(kTablePrefix); }

// Each makes the format that the properties name.
std::unique_ptr<InputFormat> NewInputFormat(const Config& config);
std::unique_ptr<OutputFormat> NewOutputFormat(const Config& config, const std::string& output);

}  // namespace tusk::mr
