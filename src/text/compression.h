#pragma once

#include <cstdint>
#include <memory>
#include <string>

#include "tusk/detail/records.h"
#include "tusk/stream.h"

namespace tusk {

// Decodes one format, a piece at a time. Failures throw Error with only a cause.
class Decompressor {
 public:
  Decompressor() = default;
  Decompressor(const Decompressor&) = delete;
  Decompressor& operator=(const Decompressor&) = delete;
  virtual ~Decompressor() = default;

  struct Step {
    size_t consumed = 0;
    size_t produced = 0;
    bool member_ended = false;  // If so, the next call starts another member.
  };
  virtual Step Decode(Text input, char* output, size_t room) = 0;
  // If not, zeros after a member are only padding.
  virtual bool may_start_with_zero() const { return false; }
};

// What reading a file may take.
struct Allowance {
  uint64_t memory = 0;
  size_t threads = 1;
};

inline constexpr Text kCodecPackage = "org.apache.hadoop.io.compress.";

struct Compression {
  Text name;
  Text suffix;
  Text hadoop_class;  // In kCodecPackage.
  // `memory` bounds the history that a file may ask for.
  std::unique_ptr<Decompressor> (*new_decompressor)(uint64_t memory);
  // Returns one whole member. Members laid end to end make a valid file.
  std::string (*compress)(Text bytes);
  // For a format whose usual readers stop after one member: writes a stream as one.
  std::unique_ptr<OutputStream> (*new_compressor)(std::unique_ptr<OutputStream> stream) = nullptr;
  // For a format that has a faster way to read a whole file than by one Decompressor.
  std::unique_ptr<InputStream> (*new_reader)(std::unique_ptr<InputStream> file,
                                             const Allowance& allowance) = nullptr;
};

extern const Compression kGzip;
extern const Compression kBzip2;
extern const Compression kZstd;
// As Hadoop frames them.
extern const Compression kDeflate;
extern const Compression kSnappy;
extern const Compression kLz4;

// By the file's suffix, in any case. Null if it has none of theirs.
const Compression* CompressionOfFile(Text path);
// By name, suffix or Hadoop class. Throws if there is none.
const Compression& CompressionNamed(Text name);

// Each throws an Error with only a cause.
[[noreturn]] void RefuseDamaged(const Compression& compression);
[[noreturn]] void RefuseTruncated(const Compression& compression);

// Reads every member, and throws if the bytes are damaged or cut short. `path` is for messages.
std::unique_ptr<InputStream> Decompress(std::unique_ptr<InputStream> stream,
                                        const Compression& compression, Text path,
                                        const Allowance& allowance);

// The same for bytes in memory, which are appended to `out`. Throws kLimit if it would pass `most`.
void DecompressWhole(Decompressor& decompressor, Text input, size_t most, detail::ByteBuilder& out);

// Compresses members of a fixed size on up to `threads` threads, so the bytes depend on neither the
// threads nor the sizes of the writes.
std::unique_ptr<OutputStream> Compress(std::unique_ptr<OutputStream> stream,
                                       const Compression& compression, size_t threads);

}  // namespace tusk
