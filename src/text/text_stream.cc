#include "text/text_stream.h"

#include <iconv.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstring>

#include "base/strings.h"
#include "text/compression.h"
#include "text/sequence_file.h"
#include "tusk/error.h"

namespace tusk {
namespace {

using namespace std::string_view_literals;

struct Signature {
  Text bytes;
  size_t offset;
  Text advice;
};

constexpr Text kBzip2Advice = "it is bzip2 data; end its name in .bz2, or pipe it through bzcat";
constexpr Text kTarAdvice = "it is a tar archive; unpack it, and give tusk the folder";
constexpr Text kZipAdvice =
    "it is a zip archive, or an Office file; unzip it, or save it as plain text";

constexpr std::array kSignatures = {
    Signature{"\x1f\x8b\x08", 0, "it is gzip data; end its name in .gz, or pipe it through zcat"},
    Signature{"1AY&SY", 4, kBzip2Advice},
    Signature{"\x17\x72\x45\x38\x50\x90", 4, kBzip2Advice},
    Signature{"\x28\xb5\x2f\xfd", 0,
              "it is zstd data; end its name in .zst, or pipe it through zstdcat"},
    Signature{"\xfd\x37zXZ\0"sv, 0, "it is xz data; pipe it through xzcat"},
    Signature{"\x04\x22\x4d\x18", 0, "it is LZ4 data; pipe it through lz4cat"},
    Signature{"\x1f\x9d", 0, "it is compress(1) data; pipe it through zcat"},
    Signature{"\xff\x06\0\0sNaPpY"sv, 0, "it is Snappy data; decompress it first"},
    Signature{"\x89LZO\0"sv, 0, "it is LZO data; pipe it through lzop -dc"},
    Signature{"PK\x03\x04", 0, kZipAdvice},
    Signature{"PK\x05\x06", 0, kZipAdvice},
    Signature{"7z\xbc\xaf\x27\x1c", 0, "it is a 7-Zip archive; unpack it first"},
    Signature{"Rar!\x1a\x07", 0, "it is a RAR archive; unpack it first"},
    Signature{"ustar\0"sv, 257, kTarAdvice},
    Signature{"ustar  \0"sv, 257, kTarAdvice},
    Signature{"PAR1\x15", 0, "it is a Parquet file; export it as text"},
    Signature{kSequenceMagic, 0, "it is a SequenceFile; decompress it first"},
};

// Shows the first bytes of a stream, and then still returns them.
class PeekedStream final : public InputStream {
 public:
  explicit PeekedStream(std::unique_ptr<InputStream> stream)
      : stream_(std::move(stream)),
        head_(bytes_.data(), stream_->Fill(bytes_.data(), bytes_.size())) {}

  Text head() const { return head_; }

  size_t Read(char* to, size_t size) override {
    if (head_.empty()) return stream_->Read(to, size);
    size = head_.copy(to, size);
    head_.remove_prefix(size);
    return size;
  }

 private:
  std::unique_ptr<InputStream> stream_;
  std::array<char, 272> bytes_{};
  Text head_;
};

using Converter = std::unique_ptr<void, decltype(&iconv_close)>;

Converter OpenConverter(const std::string& encoding) {
  iconv_t converter = iconv_open("UTF-8", encoding.c_str());
  if (reinterpret_cast<intptr_t>(converter) == -1) {
    throw Error(ErrorCode::kUsage,
                Concat("unknown encoding ", Quote(encoding), "; `iconv --list` shows the names"));
  }
  return {converter, iconv_close};
}

class DecodingStream final : public InputStream {
 public:
  DecodingStream(std::unique_ptr<InputStream> stream, const std::string& encoding, Text path)
      : stream_(std::move(stream)),
        converter_(OpenConverter(encoding)),
        encoding_(encoding),
        path_(path) {}

  size_t Read(char* to, size_t size) override {
    while (decoded_.empty() && !ended_) DecodeMore();
    size = decoded_.copy(to, size);
    decoded_.remove_prefix(size);
    return size;
  }

 private:
  static constexpr size_t kInputSize = size_t{16} << 10;

  void DecodeMore() {
    const size_t got = stream_->Fill(input_.data() + pending_, kInputSize - pending_);
    size_t in_left = pending_ + got;
    ended_ = in_left == 0;
    char* in = ended_ ? nullptr : input_.data();  // Null flushes a character that iconv holds back.
    char* out = output_.data();
    size_t out_left = output_.size();
    const bool stopped = iconv(converter_.get(), &in, &in_left, &out, &out_left) == SIZE_MAX;
    offset_ += pending_ + got - in_left;
    if (stopped && (errno == EILSEQ || (errno == EINVAL && got == 0))) {
      throw Error(ErrorCode::kCorrupt, "read", path_,
                  Concat("byte ", offset_, " is not valid ", encoding_,
                         "; name the right encoding with --encoding"));
    }
    if (in_left > 0) std::memmove(input_.data(), in, in_left);
    pending_ = in_left;
    decoded_ = {output_.data(), out};
  }

  std::unique_ptr<InputStream> stream_;
  Converter converter_;
  std::string encoding_;
  std::string path_;
  std::array<char, kInputSize> input_{};
  std::array<char, 4 * kInputSize> output_{};
  size_t pending_ = 0;  // Bytes at the start of input_ that are yet to be decoded.
  uint64_t offset_ = 0;
  Text decoded_;
  bool ended_ = false;
};

// A byte-order mark outranks the option, so one folder can hold files of both kinds.
std::string EncodingOf(Text head, const std::string& given) {
  if (head.starts_with("\xff\xfe\0\0"sv) || head.starts_with("\0\0\xfe\xff"sv)) return "UTF-32";
  if (head.starts_with("\xff\xfe") || head.starts_with("\xfe\xff")) return "UTF-16";
  return head.starts_with("\xef\xbb\xbf") ? "" : given;
}

}  // namespace

TextStream OpenText(std::unique_ptr<InputStream> file, Text path, const std::string& encoding,
                    const Allowance& allowance) {
  const Compression* const compression = CompressionOfFile(path);
  if (compression != nullptr) file = Decompress(std::move(file), *compression, path, allowance);
  auto peeked = std::make_unique<PeekedStream>(std::move(file));
  const Text head = peeked->head();
  if (compression == nullptr && head.starts_with(kSequenceMagic)) {
    return {.stream = std::move(peeked), .verbatim = true, .is_sequence_file = true};
  }
  for (const Signature& signature : kSignatures) {
    if (head.substr(std::min(signature.offset, head.size())).starts_with(signature.bytes)) {
      throw Error(ErrorCode::kUnsupported, "read", path,
                  Concat(compression != nullptr ? "once decompressed, " : "", signature.advice));
    }
  }
  const std::string actual = EncodingOf(head, encoding);
  if (actual.empty()) return {.stream = std::move(peeked), .verbatim = compression == nullptr};
  return {.stream = std::make_unique<DecodingStream>(std::move(peeked), actual, path)};
}

TextStream OpenAnyBytes(std::unique_ptr<InputStream> file, Text path, const Allowance& allowance) {
  if (const Compression* const compression = CompressionOfFile(path)) {
    return {.stream = Decompress(std::move(file), *compression, path, allowance)};
  }
  auto peeked = std::make_unique<PeekedStream>(std::move(file));
  const bool is_sequence_file = peeked->head().starts_with(kSequenceMagic);
  return {.stream = std::move(peeked), .verbatim = true, .is_sequence_file = is_sequence_file};
}

void CheckEncoding(const std::string& encoding) { OpenConverter(encoding); }

}  // namespace tusk
