#include "mr/formats/part_encoding.h"

#include "base/strings.h"
#include "table/encoding.h"
#include "text/sequence_file.h"
#include "tusk/error.h"

namespace tusk::mr {
namespace {

// A line for each cell, as the table shell would show its bytes.
void PrintCells(const detail::Records& records, detail::ByteBuilder& out) {
  std::vector<Cell> cells;
  for (size_t i = 0; i < records.count; ++i, cells.clear()) {
    table::DecodeCells(records.values[i], {}, cells);
    for (const Cell& cell : cells) {
      out.Append(Concat(ToStringBinary(records.keys[i]), "\t", ToStringBinary(cell.family), ":",
                        ToStringBinary(cell.qualifier), "\t", ToStringBinary(cell.value), "\n"));
    }
  }
}

}  // namespace

PartEncoding::Kind PartEncoding::KindNamed(Text name) {
  const Text stock = StockClass(name);
  if (stock == "TextOutputFormat") return Kind::kText;
  if (stock == "SequenceFileOutputFormat") return Kind::kSequenceFile;
  if (stock == "TeraOutputFormat") return Kind::kBare;
  if (stock == "NullOutputFormat") return Kind::kNothing;
  throw Error(ErrorCode::kUsage,
              Concat("tusk does not run Java, and has no output format ", Quote(name, 200)));
}

PartEncoding::PartEncoding(const Config& config)
    : kind_(KindNamed(config.Get(property::kOutputFormat, "TextOutputFormat"))),
      separator_(config.Get(property::kSeparator, "\t")) {
  if (!config.GetBool(property::kCompress, false) || kind_ == Kind::kBare) return;
  compression_ = &CompressionNamed(Trim(config.Get(property::kCodec, kDeflate.name)));
  if (kind_ != Kind::kSequenceFile) return;
  const std::string type = config.Get(property::kCompressionType, "RECORD");
  if (!ListHas("NONE RECORD BLOCK", ' ', type)) {
    throw Error(ErrorCode::kUsage,
                Concat(property::kCompressionType, " must be NONE, RECORD or BLOCK"));
  }
  if (type == "NONE") compression_ = nullptr;
  compresses_blocks_ = type == "BLOCK";
}

Text PartEncoding::suffix() const {
  return compression_ != nullptr && kind_ == Kind::kText ? compression_->suffix : "";
}

void PartEncoding::Encode(const detail::JobKernels& kernels, const detail::Records& records,
                          detail::ByteBuilder& out) const {
  if (kernels.writes_cells) {
    if (kind_ != Kind::kText)
      throw Error(ErrorCode::kUsage, "a job that writes cells needs a table or text as its output");
    return PrintCells(records, out);
  }
  if (kind_ == Kind::kText) return kernels.print(records, separator_, out);
  if (kind_ == Kind::kNothing) return;
  const bool is_sequence = kind_ == Kind::kSequenceFile;
  for (size_t i = 0; i < records.count; ++i) {
    const size_t record = is_sequence ? BeginSequenceRecord(out) : 0;
    kernels.print_output_key(records.keys[i], separator_, out);
    const size_t key_end = out.size();
    kernels.print_output_value(records.values[i], separator_, out);
    if (is_sequence) EndSequenceRecord(record, key_end, out);
  }
}

std::unique_ptr<OutputStream> PartEncoding::Wrap(std::unique_ptr<OutputStream> file,
                                                 const Part& part, size_t threads) const {
  if (kind_ == Kind::kSequenceFile) {
    return WriteSequenceFile(std::move(file), {.has_keys = part.layout.key_width != 0,
                                               .has_values = part.layout.value_width != 0,
                                               .compression = compression_,
                                               .compresses_blocks = compresses_blocks_});
  }
  return compression_ == nullptr ? std::move(file)
                                 : Compress(std::move(file), *compression_, threads);
}

}  // namespace tusk::mr
