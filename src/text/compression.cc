#include "text/compression.h"

#include <algorithm>
#include <array>
#include <cstring>
#include <deque>
#include <future>

#include "base/strings.h"
#include "tusk/detail/buffer.h"
#include "tusk/error.h"

namespace tusk {
namespace {

constexpr std::array kCompressions = {&kGzip, &kBzip2, &kZstd, &kDeflate, &kSnappy, &kLz4};

class DecompressingStream final : public InputStream {
 public:
  DecompressingStream(std::unique_ptr<InputStream> stream, const Compression& compression,
                      uint64_t memory)
      : stream_(std::move(stream)),
        decompressor_(compression.new_decompressor(memory)),
        compression_(compression) {}

  size_t Read(char* to, size_t size) override {
    while (true) {
      if (between_members_ && !StartMember()) return 0;
      if (input_.size() < kMostHeldBack) Refill();
      const Decompressor::Step step = decompressor_->Decode(input_, to, size);
      input_.remove_prefix(step.consumed);
      between_members_ = step.member_ended;
      if (step.produced > 0) return step.produced;
      if (!step.member_ended && step.consumed == 0) RefuseTruncated(compression_);
    }
  }

 private:
  static constexpr size_t kInputSize = size_t{120} << 10;
  static constexpr size_t kMostHeldBack = 64;  // By a decompressor that reads ahead.
  // ISA-L needs a member's header in one piece, and its extra field alone may take 64 KiB.
  static constexpr size_t kLongestHeader = size_t{68} << 10;

  void Refill() {
    if (exhausted_) return;
    if (!input_.empty()) std::memmove(buffer_.data(), input_.data(), input_.size());
    const size_t wanted = kInputSize - input_.size();
    const size_t got = stream_->Fill(buffer_.data() + input_.size(), wanted);
    exhausted_ = got < wanted;
    input_ = {buffer_.data(), input_.size() + got};
  }

  // Zeros may pad the end, as tape tools leave them. Anything else must be another member.
  bool StartMember() {
    if (input_.size() < kLongestHeader) Refill();
    if (!input_.empty() && (input_.front() != 0 || decompressor_->may_start_with_zero()))
      return true;
    for (; !input_.empty(); input_ = {}, Refill()) {
      if (input_.find_first_not_of('\0') != Text::npos) RefuseDamaged(compression_);
    }
    return false;
  }

  std::unique_ptr<InputStream> stream_;
  std::unique_ptr<Decompressor> decompressor_;
  const Compression& compression_;
  detail::Buffer buffer_{kInputSize};
  Text input_;
  bool exhausted_ = false;
  bool between_members_ = false;  // False at first, since an empty file is a truncated one.
};

// Adds the file's name to failures that have only a cause.
class NamingStream final : public InputStream {
 public:
  NamingStream(std::unique_ptr<InputStream> stream, Text path)
      : stream_(std::move(stream)), path_(path) {}

  size_t Read(char* to, size_t size) override try {
    return stream_->Read(to, size);
  } catch (const Error& error) {
    if (!error.path().empty() || error.code() == ErrorCode::kInterrupted) throw;
    throw Error(error.code(), "read", path_, error.cause());
  }

 private:
  std::unique_ptr<InputStream> stream_;
  std::string path_;
};

class CompressingStream final : public OutputStream {
 public:
  CompressingStream(std::unique_ptr<OutputStream> stream, const Compression& compression,
                    size_t threads)
      : stream_(std::move(stream)), compression_(compression), threads_(threads) {}

  void Write(Text bytes) override {
    while (!bytes.empty()) {
      if (member_.size() == kMemberSize) StartCompressing();
      const Text piece = bytes.substr(0, kMemberSize - member_.size());
      member_ += piece;
      bytes.remove_prefix(piece.size());
    }
  }

  void Close() override {
    const std::string last = compression_.compress(member_);
    while (!compressing_.empty()) WriteOldest();
    stream_->Write(last);
    stream_->Close();
  }

 private:
  static constexpr size_t kMemberSize = 1'800'000;  // Two of bzip2's blocks.

  void StartCompressing() {
    if (compressing_.size() == threads_) WriteOldest();
    compressing_.push_back(
        std::async(std::launch::async, compression_.compress, std::move(member_)));
    member_ = {};
    member_.reserve(kMemberSize);
  }

  void WriteOldest() {
    stream_->Write(compressing_.front().get());
    compressing_.pop_front();
  }

  std::unique_ptr<OutputStream> stream_;
  const Compression& compression_;
  size_t threads_;
  std::string member_;
  std::deque<std::future<std::string>> compressing_;
};

}  // namespace

const Compression* CompressionOfFile(Text path) {
  const std::string suffix = AsciiLowercase(path.substr(std::min(path.rfind('.'), path.size())));
  for (const Compression* compression : kCompressions) {
    if (suffix == compression->suffix) return compression;
  }
  return nullptr;
}

const Compression& CompressionNamed(Text name) {
  if (name == Concat(kCodecPackage, "DeflateCodec")) return kDeflate;
  const std::string lower = AsciiLowercase(name);
  for (const Compression* compression : kCompressions) {
    if (lower == compression->name || lower == compression->suffix.substr(1) ||
        name == Concat(kCodecPackage, compression->hadoop_class)) {
      return *compression;
    }
  }
  throw Error(ErrorCode::kUsage, Concat("unknown compression ", Quote(name, 200),
                                        "; use gzip, bzip2, zstd, deflate, snappy or lz4"));
}

void RefuseDamaged(const Compression& compression) {
  throw Error(ErrorCode::kCorrupt,
              Concat("the ", compression.name, " data is damaged; fetch or make the file again"));
}

void RefuseTruncated(const Compression& compression) {
  throw Error(ErrorCode::kCorrupt,
              Concat("the ", compression.name, " data is truncated; fetch or make the file again"));
}

std::unique_ptr<InputStream> Decompress(std::unique_ptr<InputStream> stream,
                                        const Compression& compression, Text path,
                                        const Allowance& allowance) {
  return std::make_unique<NamingStream>(
      compression.new_reader != nullptr
          ? compression.new_reader(std::move(stream), allowance)
          : std::make_unique<DecompressingStream>(std::move(stream), compression, allowance.memory),
      path);
}

void DecompressWhole(Decompressor& decompressor, Text input, size_t most,
                     detail::ByteBuilder& out) {
  constexpr size_t kRoom = size_t{64} << 10;
  for (Decompressor::Step step; !step.member_ended || !input.empty();) {
    step = decompressor.Decode(input, out.Reserve(kRoom), kRoom);
    input.remove_prefix(step.consumed);
    out.Advance(step.produced);
    if (out.size() > most) {
      throw Error(ErrorCode::kLimit, Concat("a block expands to more than ", FormatBytes(most)));
    }
    if (!step.member_ended && step.consumed + step.produced == 0) {
      throw Error(ErrorCode::kCorrupt, "a compressed block is truncated");
    }
  }
}

std::unique_ptr<OutputStream> Compress(std::unique_ptr<OutputStream> stream,
                                       const Compression& compression, size_t threads) {
  if (compression.new_compressor != nullptr) return compression.new_compressor(std::move(stream));
  return std::make_unique<CompressingStream>(std::move(stream), compression, threads);
}

}  // namespace tusk
