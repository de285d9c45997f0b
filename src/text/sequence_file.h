#pragma once

// Hadoop's SequenceFile, version 6. docs/formats.md gives the layout.

#include <functional>
#include <memory>

#include "text/compression.h"
#include "text/line_reader.h"

namespace tusk {

inline constexpr Text kSequenceMagic = "SEQ\x06";
inline constexpr size_t kSyncSize = 16;
inline constexpr uint32_t kSyncFollows = UINT32_MAX;  // In place of a record's size.
inline constexpr size_t kSyncInterval = size_t{100} << 10;

// Reads the records of a file, or of a range of one, as lines: the key, a tab and the value.
class SequenceReader {
 public:
  enum class Style : uint8_t {
    kTextOutput,  // As a job would have printed them: a NullWritable and its tab are left out.
    kToString,    // As `hdfs dfs -text` prints them.
    kRawBytes,    // The same, but a BytesWritable is not turned into hex.
  };

  struct Options {
    std::string path;  // For messages.
    // The reader owns what follows each marker that starts in [begin, end), and the start of the
    // file if `begin` is zero.
    uint64_t begin = 0;
    uint64_t end = UINT64_MAX;
    size_t largest_block = 0;
    Style style = Style::kToString;
    bool needs_text_keys = false;
  };

  using OpenAt = std::function<std::unique_ptr<InputStream>(uint64_t offset)>;

  // `open` is called for offset zero, and once more if `begin` is not zero.
  SequenceReader(const OpenAt& open, Options options);
  ~SequenceReader();

  // Reads about `size` bytes, or returns false at the end. Each line is followed by an LF.
  bool Read(size_t size, InputBlock& block);

 private:
  class State;
  std::unique_ptr<State> state_;
};

// A file as `hdfs dfs -text` prints it: its records, or its bytes decompressed, or else as it is.
std::unique_ptr<InputStream> OpenAsText(const SequenceReader::OpenAt& open,
                                        const std::string& path);

struct SequenceLayout {
  bool has_keys = true;  // As Text, or else they are NullWritable.
  bool has_values = true;
  const Compression* compression = nullptr;
  bool compresses_blocks = false;  // Or else each value.
};

// To add a record to the bytes for a stream from WriteSequenceFile: begin it, append its key and
// its value, and end it, given what the first call returned and the size of `out` after the key.
size_t BeginSequenceRecord(detail::ByteBuilder& out);
void EndSequenceRecord(size_t begin, size_t key_end, detail::ByteBuilder& out);

// Each Write takes whole records. The file depends only on the records.
std::unique_ptr<OutputStream> WriteSequenceFile(std::unique_ptr<OutputStream> file,
                                                const SequenceLayout& layout);

}  // namespace tusk
