// Rows of a delimited file. A quoted field may hold line ends, so a file is read from its start.
// Threads still share the work, since each takes a block and then parses it alone.

#include <algorithm>

#include "base/interrupt.h"
#include "base/strings.h"
#include "mr/formats/file_input.h"
#include "text/delimited.h"
#include "text/text_stream.h"

namespace tusk::mr {
namespace {

class DelimitedReader final : public RecordReader {
 public:
  DelimitedReader(std::unique_ptr<InputStream> stream, std::string name,
                  const DelimitedOptions& options, size_t longest)
      : stream_(std::move(stream)), name_(std::move(name)), longest_(longest) {
    constexpr size_t kHeadSize = size_t{256} << 10;
    InputBlock head;
    Fill(kHeadSize, head);
    const FileLayout layout = FindLayout(name_, options, at_end_, head);
    dialect_ = layout.dialect;
    carry_ = head.records.data.substr(layout.data_start);
    offset_ = layout.data_start;
    lines_ = CountLineEnds(head.records.data.substr(0, offset_));
  }

  bool Read(size_t size, InputBlock& block) override {
    while (!at_end_ || !carry_.empty()) {
      Fill(std::max(size, carry_.size()), block);
      const size_t used = IndexRows(dialect_, at_end_, block);
      detail::InputRecords& rows = block.records;
      carry_ = rows.data.substr(used);
      if (carry_.size() > longest_ && rows.count == 0) {
        throw Error(ErrorCode::kLimit,
                    Concat(Escape(name_), ":", lines_ + 1, ": the row is longer than ",
                           FormatBytes(longest_), "; is a quote not closed?"));
      }
      if (rows.count == 0) continue;
      // Each field looks at it, so it must not share a cache line with what another thread writes.
      const auto own_dialect = std::make_shared<Dialect>(dialect_);
      rows.dialect = own_dialect.get();
      block.attachment = own_dialect;
      rows.offset = std::exchange(offset_, offset_ + used);
      NumberLines(block);
      return true;
    }
    return false;
  }

 private:
  void Fill(size_t size, InputBlock& block) {
    CheckInterrupt();
    char* const data = block.bytes.Reserve<char>(carry_.size() + size);
    carry_.copy(data, carry_.size());
    const size_t got = at_end_ ? 0 : stream_->Fill(data + carry_.size(), size);
    at_end_ = got < size;
    block.records = {.data = {data, carry_.size() + got}};
  }

  static size_t CountLineEnds(Text text) {
    size_t count = 0;
    for (size_t at = 0; at < text.size(); ++at)
      count +=
          text[at] == '\n' || (text[at] == '\r' && !text.substr(at).starts_with("\r\n")) ? 1 : 0;
    return count;
  }

  // A pipe cannot be read again to find a bad row's line, so each row's is noted now.
  void NumberLines(InputBlock& block) {
    detail::InputRecords& rows = block.records;
    auto* const numbers = block.line_numbers.Reserve<uint64_t>(rows.count);
    rows.line_numbers = numbers;
    size_t quote = dialect_.has_quotes ? rows.data.find('"') : Text::npos;
    for (size_t i = 0; i < rows.count; ++i) {
      numbers[i] = ++lines_;
      if (quote >= rows.ends[i]) continue;
      const Text quoted = rows.data.substr(quote, rows.ends[i] - quote);
      if (quoted.find('\n') != Text::npos || quoted.find('\r') != Text::npos)
        lines_ += CountLineEnds(quoted);
      quote = rows.data.find('"', rows.ends[i]);
    }
  }

  std::unique_ptr<InputStream> stream_;
  std::string name_;
  size_t longest_;
  Dialect dialect_;
  std::string carry_;
  bool at_end_ = false;
  uint64_t offset_ = 0;
  uint64_t lines_ = 0;
};

class DelimitedInput final : public FileInput {
 public:
  explicit DelimitedInput(const Config& config) : FileInput(config) {
    if (config.Has(property::kFieldSeparator))
      options_.separator = ParseSeparator(config.Get(property::kFieldSeparator));
    const bool has_header = config.GetBool(property::kHeader, false);
    const bool has_none = config.GetBool(property::kNoHeader, false);
    if (has_header && has_none)
      throw Error(ErrorCode::kUsage, "give only one of --header and --no-header");
    if (has_header || has_none) options_.has_header = has_header;
    options_.keeps_spaces = config.GetBool(property::kRawFields, false);
    options_.names = GetList(config, property::kColumnNames);
    if (config.Has(property::kEncoding)) CheckEncoding(config.Get(property::kEncoding));
  }

  std::unique_ptr<RecordReader> Open(const Split& split) const override {
    TextStream text = OpenText(OpenBytes(split, 0), DisplayName(split),
                               config().Get(property::kEncoding), settings().memory);
    if (text.is_sequence_file)
      throw Error(ErrorCode::kUnsupported, "read", DisplayName(split),
                  "it is a SequenceFile, not delimited text");
    return std::make_unique<DelimitedReader>(std::move(text.stream), DisplayName(split), options_,
                                             settings().longest_line);
  }

 private:
  void CutFile(Split whole, uint64_t /*size*/, std::vector<Split>& splits) const override {
    splits.push_back(std::move(whole));
  }

  DelimitedOptions options_;
};

}  // namespace

std::unique_ptr<InputFormat> NewDelimitedInput(const Config& config) {
  return std::make_unique<DelimitedInput>(config);
}

}  // namespace tusk::mr
