#pragma once

#include <any>
#include <cstdint>
#include <memory>
#include <string>

#include "tusk/detail/task.h"
#include "tusk/stream.h"

namespace tusk {

// Reusable storage for the records of one read.
struct InputBlock {
  detail::Buffer bytes;
  detail::Buffer begins;
  detail::Buffer ends;
  detail::Buffer key_sizes;
  detail::Buffer line_numbers;
  std::any attachment;  // Whatever else the records point to.
  detail::InputRecords records;
};

// Indexes the lines of block.records.data whose LF, CRLF or CR is at `from` or later, and returns
// where the next line begins. Unless `at_end`, a last CR is left for when more has been read.
size_t IndexLines(size_t from, bool at_end, InputBlock& block);

// Thrown for the first line past the limit; every line before it has been returned.
struct LineTooLong {};

// Cuts a stream into lines as Hadoop's LineRecordReader does.
class LineReader {
 public:
  struct Options {
    std::string delimiter;  // If empty, LF, CRLF and CR each end a line.
    // The reader owns the lines that begin after `begin` and no later than `end`, and the file's
    // first line if `begin` is zero. So ranges that tile a file yield each line once.
    uint64_t begin = 0;
    uint64_t end = UINT64_MAX;
    size_t longest_line = 0;
    bool keeps_mark = false;  // A UTF-8 one, at the start.
  };

  // Whether a range's lines can be found without reading from the start. Not if the delimiter can
  // overlap itself, as two LFs can.
  static bool CanSplit(Text delimiter);
  // Where in the file the stream must start.
  static uint64_t FirstOffset(const Options& options);

  LineReader(std::unique_ptr<InputStream> stream, Options options);

  // Reads about `size` bytes of whole lines, or returns false at the end.
  bool Read(size_t size, InputBlock& block);

 private:
  // Fills the block until it holds a terminator or the last byte, and indexes its lines. Returns
  // how many bytes those and their terminators take.
  size_t FillAndIndex(size_t size, InputBlock& block);
  // As IndexLines.
  size_t IndexDelimited(size_t from, InputBlock& block) const;

  std::unique_ptr<InputStream> stream_;
  Options options_;
  std::string carry_;  // The start of a line that the last block did not finish.
  uint64_t offset_;    // Of carry_ in the file.
  bool skip_first_;
  bool exhausted_ = false;
  bool done_ = false;
};

}  // namespace tusk
