#include <bzlib.h>

#include <new>

#include "text/bzip2_reader.h"
#include "tusk/error.h"

namespace tusk {
namespace {

class Bzip2Decompressor final : public Decompressor {
 public:
  Bzip2Decompressor() { Start(); }
  ~Bzip2Decompressor() override { BZ2_bzDecompressEnd(&stream_); }

  Step Decode(Text input, char* output, size_t room) override {
    stream_.next_in = const_cast<char*>(input.data());
    stream_.avail_in = static_cast<unsigned>(input.size());
    stream_.next_out = output;
    stream_.avail_out = static_cast<unsigned>(room);
    const int status = BZ2_bzDecompress(&stream_);
    if (status == BZ_MEM_ERROR) throw std::bad_alloc();
    if (status == BZ_DATA_ERROR_MAGIC) {
      throw Error(
          ErrorCode::kCorrupt,
          "it holds bytes that are not bzip2; if it is plain text, drop the .bz2 from its name");
    }
    if (status < 0) RefuseDamaged(kBzip2);
    const Step step = {.consumed = input.size() - stream_.avail_in,
                       .produced = room - stream_.avail_out,
                       .member_ended = status == BZ_STREAM_END};
    if (step.member_ended) {
      BZ2_bzDecompressEnd(&stream_);
      Start();
    }
    return step;
  }

 private:
  void Start() {
    stream_ = {};
    if (BZ2_bzDecompressInit(&stream_, /*verbosity=*/0, /*small=*/0) != BZ_OK)
      throw std::bad_alloc();
  }

  bz_stream stream_{};
};

std::string CompressBzip2(Text bytes) {
  auto size = static_cast<unsigned>(bytes.size() + bytes.size() / 100 + 600);
  std::string member(size, '\0');
  if (BZ2_bzBuffToBuffCompress(member.data(), &size, const_cast<char*>(bytes.data()),
                               static_cast<unsigned>(bytes.size()), /*blockSize100k=*/9,
                               /*verbosity=*/0, /*workFactor=*/0) != BZ_OK) {
    throw Error(ErrorCode::kIo, "bzip2 compression failed");
  }
  member.resize(size);
  return member;
}

}  // namespace

const Compression kBzip2 = {
    .name = "bzip2",
    .suffix = ".bz2",
    .hadoop_class = "BZip2Codec",
    .new_decompressor = [](uint64_t /*memory*/) -> std::unique_ptr<Decompressor> {
      return std::make_unique<Bzip2Decompressor>();
    },
    .compress = CompressBzip2,
    .new_reader = ReadBzip2,
};

}  // namespace tusk
