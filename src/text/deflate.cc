#include <isa-l/igzip_lib.h>

#include "text/compression.h"
#include "tusk/detail/buffer.h"
#include "tusk/error.h"

namespace tusk {
namespace {

// ISA-L's input pointers are not const, but it only reads through them.
uint8_t* AsBytes(const char* bytes) { return reinterpret_cast<uint8_t*>(const_cast<char*>(bytes)); }

class GzipDecompressor final : public Decompressor {
 public:
  GzipDecompressor() { isal_inflate_init(&state_); }

  Step Decode(Text input, char* output, size_t room) override {
    state_.crc_flag = ISAL_GZIP;
    state_.next_in = AsBytes(input.data());
    state_.avail_in = static_cast<uint32_t>(input.size());
    state_.next_out = AsBytes(output);
    state_.avail_out = static_cast<uint32_t>(room);
    const int status = isal_inflate(&state_);
    if (status == ISAL_INVALID_WRAPPER) {
      throw Error(
          ErrorCode::kCorrupt,
          "it holds bytes that are not gzip; if it is plain text, drop the .gz from its name");
    }
    if (status < 0) {
      throw Error(ErrorCode::kCorrupt, "the gzip data is damaged; fetch or make the file again");
    }
    const Step step = {.consumed = input.size() - state_.avail_in,
                       .produced = room - state_.avail_out,
                       .member_ended = state_.block_state == ISAL_BLOCK_FINISH};
    if (step.member_ended) isal_inflate_reset(&state_);
    return step;
  }

 private:
  inflate_state state_;
};

std::string CompressGzip(Text bytes) {
  const detail::Buffer level_memory(ISAL_DEF_LVL2_DEFAULT);
  const auto stream = std::make_unique<isal_zstream>();
  isal_deflate_stateless_init(stream.get());
  std::string member(bytes.size() + bytes.size() / 64 + 1024, '\0');
  stream->gzip_flag = IGZIP_GZIP;
  stream->level = 2;
  stream->level_buf = level_memory.as<uint8_t>();
  stream->level_buf_size = ISAL_DEF_LVL2_DEFAULT;
  stream->end_of_stream = 1;
  stream->next_in = AsBytes(bytes.data());
  stream->avail_in = static_cast<uint32_t>(bytes.size());
  stream->next_out = AsBytes(member.data());
  stream->avail_out = static_cast<uint32_t>(member.size());
  if (isal_deflate_stateless(stream.get()) != COMP_OK) {
    throw Error(ErrorCode::kIo, "gzip compression failed");
  }
  member.resize(stream->total_out);
  return member;
}

}  // namespace

const Compression kGzip = {
    .name = "gzip",
    .suffix = ".gz",
    .hadoop_class = "GzipCodec",
    .new_decompressor = [](uint64_t /*memory*/) -> std::unique_ptr<Decompressor> {
      return std::make_unique<GzipDecompressor>();
    },
    .compress = CompressGzip,
};

}  // namespace tusk
