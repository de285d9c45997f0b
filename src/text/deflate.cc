// Deflate, in gzip's wrapper and in zlib's, which is what Hadoop's .deflate files have.

#include <isa-l/igzip_lib.h>

#include "base/strings.h"
#include "text/compression.h"
#include "tusk/detail/buffer.h"
#include "tusk/error.h"

namespace tusk {
namespace {

// ISA-L's input pointers are not const, but it only reads through them.
uint8_t* AsBytes(const char* bytes) { return reinterpret_cast<uint8_t*>(const_cast<char*>(bytes)); }

class Inflater final : public Decompressor {
 public:
  Inflater(const Compression& format, uint32_t wrapper) : format_(format), wrapper_(wrapper) {
    isal_inflate_init(&state_);
  }

  Step Decode(Text input, char* output, size_t room) override {
    state_.crc_flag = wrapper_;
    state_.next_in = AsBytes(input.data() + held_);
    state_.avail_in = static_cast<uint32_t>(input.size() - held_);
    state_.next_out = AsBytes(output);
    state_.avail_out = static_cast<uint32_t>(room);
    const int status = isal_inflate(&state_);
    if (status == ISAL_INVALID_WRAPPER || status == ISAL_UNSUPPORTED_METHOD) {
      throw Error(ErrorCode::kCorrupt,
                  Concat("it holds bytes that are not ", format_.name,
                         "; if it is plain text, drop the ", format_.suffix, " from its name"));
    }
    if (status != ISAL_DECOMP_OK) RefuseDamaged(format_);
    // It reads a few bytes ahead, perhaps into the next member, so those do not count as consumed.
    const size_t seen = input.size() - state_.avail_in;
    const bool ended = state_.block_state == ISAL_BLOCK_FINISH;
    held_ = std::min<size_t>(seen, ended ? state_.read_in_length / 8 : sizeof state_.read_in);
    const Step step = {
        .consumed = seen - held_, .produced = room - state_.avail_out, .member_ended = ended};
    if (ended) {
      isal_inflate_reset(&state_);
      held_ = 0;
    }
    return step;
  }

 private:
  const Compression& format_;
  uint32_t wrapper_;
  size_t held_ = 0;
  inflate_state state_;
};

// Makes one member.
class Deflater {
 public:
  explicit Deflater(uint16_t wrapper) : stream_(std::make_unique_for_overwrite<isal_zstream>()) {
    isal_deflate_init(stream_.get());
    stream_->gzip_flag = wrapper;
    stream_->level = 2;
    stream_->level_buf = level_memory_.as<uint8_t>();
    stream_->level_buf_size = ISAL_DEF_LVL2_DEFAULT;
  }

  std::string Add(Text bytes, bool last) {
    stream_->end_of_stream = last ? 1 : 0;
    stream_->next_in = AsBytes(bytes.data());
    stream_->avail_in = static_cast<uint32_t>(bytes.size());
    std::string out;
    do {
      const size_t room = bytes.size() / 2 + 1024;
      out.resize(out.size() + room);
      stream_->next_out = AsBytes(out.data() + out.size() - room);
      stream_->avail_out = static_cast<uint32_t>(room);
      if (isal_deflate(stream_.get()) != COMP_OK) throw Error(ErrorCode::kIo, "deflate failed");
      out.resize(out.size() - stream_->avail_out);
    } while (last ? stream_->internal_state.state != ZSTATE_END : stream_->avail_in > 0);
    return out;
  }

 private:
  detail::Buffer level_memory_{ISAL_DEF_LVL2_DEFAULT};
  std::unique_ptr<isal_zstream> stream_;
};

class ZlibStream final : public OutputStream {
 public:
  explicit ZlibStream(std::unique_ptr<OutputStream> stream) : stream_(std::move(stream)) {}

  void Write(Text bytes) override {
    pending_ += bytes;
    // The result would otherwise depend on the sizes of the writes.
    constexpr size_t kPiece = size_t{256} << 10;
    size_t done = 0;
    for (; pending_.size() - done >= kPiece; done += kPiece) {
      stream_->Write(deflater_.Add(Text(pending_).substr(done, kPiece), /*last=*/false));
    }
    pending_.erase(0, done);
  }

  void Close() override {
    stream_->Write(deflater_.Add(pending_, /*last=*/true));
    stream_->Close();
  }

 private:
  std::unique_ptr<OutputStream> stream_;
  Deflater deflater_{IGZIP_ZLIB};
  std::string pending_;
};

}  // namespace

const Compression kGzip = {
    .name = "gzip",
    .suffix = ".gz",
    .hadoop_class = "GzipCodec",
    .new_decompressor = [](uint64_t /*memory*/) -> std::unique_ptr<Decompressor> {
      return std::make_unique<Inflater>(kGzip, ISAL_GZIP);
    },
    .compress = [](Text bytes) { return Deflater(IGZIP_GZIP).Add(bytes, /*last=*/true); },
};

const Compression kDeflate = {
    .name = "deflate",
    .suffix = ".deflate",
    .hadoop_class = "DefaultCodec",
    .new_decompressor = [](uint64_t /*memory*/) -> std::unique_ptr<Decompressor> {
      return std::make_unique<Inflater>(kDeflate, ISAL_ZLIB);
    },
    .compress = [](Text bytes) { return Deflater(IGZIP_ZLIB).Add(bytes, /*last=*/true); },
    .new_compressor = [](std::unique_ptr<OutputStream> stream) -> std::unique_ptr<OutputStream> {
      return std::make_unique<ZlibStream>(std::move(stream));
    },
};

}  // namespace tusk
