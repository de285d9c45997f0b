#include "base/machine.h"
#include "text/sequence_file.h"
#include "tusk/error.h"

namespace tusk {
namespace {

class PrintedRecords final : public InputStream {
 public:
  PrintedRecords(const SequenceReader::OpenAt& open, const std::string& path)
      : reader_(open, {.path = path, .largest_block = size_t{256} << 20}) {}

  size_t Read(char* to, size_t size) override {
    while (rest_.empty() && reader_.Read(size, block_)) rest_ = block_.records.data;
    size = rest_.copy(to, size);
    rest_.remove_prefix(size);
    return size;
  }

 private:
  SequenceReader reader_;
  InputBlock block_;
  Text rest_;
};

}  // namespace

std::unique_ptr<InputStream> OpenAsText(const SequenceReader::OpenAt& open,
                                        const std::string& path) {
  std::string head(4, '\0');
  open(0)->Fill(head.data(), head.size());
  if (head == kSequenceMagic) return std::make_unique<PrintedRecords>(open, path);
  if (head == "Obj\x01")
    throw Error(ErrorCode::kUnsupported, "read", path, "tusk cannot read Avro");
  const Compression* const compression =
      head.starts_with("\x1f\x8b") ? &kGzip : CompressionOfFile(path);
  return compression == nullptr
             ? open(0)
             : Decompress(open(0), *compression, path, {UsableMemory(), UsableCores()});
}

}  // namespace tusk
