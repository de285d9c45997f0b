// Snappy and LZ4 in Hadoop's framing, which docs/formats.md describes.

#include <lz4.h>
#include <snappy.h>

#include <optional>

#include "base/strings.h"
#include "text/compression.h"
#include "text/writable.h"
#include "tusk/error.h"

namespace tusk {
namespace {

struct Snappy {
  static constexpr Text kName = "Snappy";
  static constexpr Text kOtherFraming{"\xff\x06\0\0", 4};
  static constexpr Text kOtherAdvice = "decompress it first";

  static size_t Bound(size_t size) { return snappy::MaxCompressedLength(size); }

  static size_t Compress(Text bytes, char* to) {
    size_t size = 0;
    snappy::RawCompress(bytes.data(), bytes.size(), to, &size);
    return size;
  }

  static std::optional<size_t> Decompress(Text chunk, char* to, size_t room) {
    size_t size = 0;
    const bool fits =
        snappy::GetUncompressedLength(chunk.data(), chunk.size(), &size) && size <= room;
    if (!fits || !snappy::RawUncompress(chunk.data(), chunk.size(), to)) return std::nullopt;
    return size;
  }
};

struct Lz4 {
  static constexpr Text kName = "LZ4";
  static constexpr Text kOtherFraming = "\x04\x22\x4d\x18";
  static constexpr Text kOtherAdvice = "pipe it through lz4cat";

  static size_t Bound(size_t size) { return LZ4_COMPRESSBOUND(size); }

  static size_t Compress(Text bytes, char* to) {
    return LZ4_compress_default(bytes.data(), to, static_cast<int>(bytes.size()),
                                static_cast<int>(Bound(bytes.size())));
  }

  static std::optional<size_t> Decompress(Text chunk, char* to, size_t room) {
    const int size = LZ4_decompress_safe(chunk.data(), to, static_cast<int>(chunk.size()),
                                         static_cast<int>(room));
    return size < 0 ? std::nullopt : std::optional<size_t>(size);
  }
};

// Hadoop cannot read a chunk that outgrows its buffer, by default 256 KiB.
constexpr size_t kChunkSize = size_t{192} << 10;
constexpr size_t kLargestChunk = size_t{64} << 20;

// Each block is a member.
template <class Codec>
class BlockDecompressor final : public Decompressor {
 public:
  bool may_start_with_zero() const override { return true; }

  Step Decode(Text input, char* output, size_t room) override {
    Step step;
    while (decoded_.empty() && !BlockHasEnded() && step.consumed < input.size()) {
      step.consumed += Take(input.substr(step.consumed));
    }
    step.produced = decoded_.copy(output, room);
    decoded_.remove_prefix(step.produced);
    step.member_ended = decoded_.empty() && BlockHasEnded();
    if (step.member_ended) next_ = Field::kBlockSize;
    return step;
  }

 private:
  enum class Field : uint8_t { kBlockSize, kChunkSize, kChunk };

  bool BlockHasEnded() const { return next_ != Field::kBlockSize && left_in_block_ == 0; }

  // Returns how much of `input` belongs to the next field.
  size_t Take(Text input) {
    const size_t size = next_ == Field::kChunk ? chunk_size_ : sizeof(uint32_t);
    input = input.substr(0, size - field_.size());
    field_ += input;
    if (field_.size() < size) return input.size();
    if (next_ == Field::kChunk) {
      DecodeChunk();
    } else if (next_ == Field::kChunkSize) {
      chunk_size_ = detail::LoadBigEndian<uint32_t>(field_.data());
      if (chunk_size_ > kLargestChunk) Fail();
    } else if (field_ == Codec::kOtherFraming) {
      throw Error(ErrorCode::kUnsupported,
                  Concat("it is ", Codec::kName, " in the standard framing, not in Hadoop's; ",
                         Codec::kOtherAdvice));
    } else {
      left_in_block_ = detail::LoadBigEndian<uint32_t>(field_.data());
    }
    next_ = next_ == Field::kChunkSize ? Field::kChunk : Field::kChunkSize;
    field_.clear();
    return input.size();
  }

  void DecodeChunk() {
    const size_t room = std::min(left_in_block_, kLargestChunk);
    const std::optional<size_t> size = Codec::Decompress(field_, buffer_.Reserve<char>(room), room);
    if (!size) Fail();
    decoded_ = {buffer_.data(), *size};
    left_in_block_ -= *size;
  }

  [[noreturn]] static void Fail() {
    throw Error(ErrorCode::kCorrupt, Concat("it is damaged, or is not ", Codec::kName,
                                            " as Hadoop writes it; fetch or make the file again"));
  }

  Field next_ = Field::kBlockSize;
  std::string field_;
  size_t left_in_block_ = 0;
  size_t chunk_size_ = 0;
  detail::Buffer buffer_;
  Text decoded_;
};

template <class Codec>
std::string CompressBlocks(Text bytes) {
  std::string blocks;
  std::string compressed(Codec::Bound(std::min(bytes.size(), kChunkSize)), '\0');
  do {
    const Text chunk = bytes.substr(0, kChunkSize);
    bytes.remove_prefix(chunk.size());
    AppendInt32(blocks, chunk.size());
    if (chunk.empty()) break;
    const size_t size = Codec::Compress(chunk, compressed.data());
    AppendInt32(blocks, size);
    blocks.append(compressed, 0, size);
  } while (!bytes.empty());
  return blocks;
}

template <class Codec>
std::unique_ptr<Decompressor> NewDecompressor(uint64_t /*memory*/) {
  return std::make_unique<BlockDecompressor<Codec>>();
}

}  // namespace

const Compression kSnappy = {
    .name = "snappy",
    .suffix = ".snappy",
    .hadoop_class = "SnappyCodec",
    .new_decompressor = NewDecompressor<Snappy>,
    .compress = CompressBlocks<Snappy>,
};

const Compression kLz4 = {
    .name = "lz4",
    .suffix = ".lz4",
    .hadoop_class = "Lz4Codec",
    .new_decompressor = NewDecompressor<Lz4>,
    .compress = CompressBlocks<Lz4>,
};

}  // namespace tusk
