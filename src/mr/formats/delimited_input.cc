// Rows of a delimited file. One with no quotes is split as any text is. A quoted field may hold
// line ends, so a file that allows them is read from its start. Threads still share that work,
// since each takes a block and then parses it alone.

#include <algorithm>
#include <map>
#include <mutex>

#include "base/interrupt.h"
#include "base/strings.h"
#include "mr/formats/file_input.h"
#include "text/delimited.h"
#include "text/text_stream.h"

namespace tusk::mr {
namespace {

constexpr size_t kHeadSize = size_t{256} << 10;

// Each field looks at it, so it must not share a cache line with what another thread writes.
void AttachCopy(const Dialect& dialect, InputBlock& block) {
  const auto copy = std::make_shared<Dialect>(dialect);
  block.records.dialect = copy.get();
  block.attachment = copy;
}

// It numbers the lines as it goes, since a pipe cannot be read again to find a bad row's.
class WholeFileReader final : public RecordReader {
 public:
  WholeFileReader(std::unique_ptr<InputStream> stream, std::string name,
                  const DelimitedOptions& options, size_t longest)
      : stream_(std::move(stream)), name_(std::move(name)), longest_(longest) {
    InputBlock head;
    Fill(kHeadSize, head);
    layout_ = FindLayout(name_, options, at_end_, head);
    // The layout rests on the first rows, so there must be some.
    while (layout_.dialect.width == 0 && !at_end_) {
      carry_ = head.records.data;
      if (carry_.size() > longest_) ThrowTooLong();
      Fill(carry_.size(), head);
      layout_ = FindLayout(name_, options, at_end_, head);
    }
    carry_ = head.records.data.substr(layout_.data_start);
    offset_ = layout_.data_start;
    lines_ = layout_.lines_before;
  }

  const FileLayout& layout() const { return layout_; }

  bool Read(size_t size, InputBlock& block) override {
    while (!at_end_ || !carry_.empty()) {
      Fill(std::max(size, carry_.size()), block);
      const size_t used = IndexRows(layout_.dialect, at_end_, block, lines_);
      detail::InputRecords& rows = block.records;
      carry_ = rows.data.substr(used);
      if (carry_.size() > longest_ && rows.count == 0) ThrowTooLong();
      if (rows.count == 0) continue;
      AttachCopy(layout_.dialect, block);
      rows.offset = std::exchange(offset_, offset_ + used);
      return true;
    }
    return false;
  }

 private:
  void Fill(size_t size, InputBlock& block) {
    CheckInterrupt();
    // The kernel copies faster when both sides are aligned alike.
    constexpr size_t kCacheLine = 64;
    char* const data =
        block.bytes.Reserve<char>(kCacheLine + carry_.size() + size) + offset_ % kCacheLine;
    carry_.copy(data, carry_.size());
    const size_t got = at_end_ ? 0 : stream_->Fill(data + carry_.size(), size);
    at_end_ = got < size;
    block.records = {.data = {data, carry_.size() + got}};
  }

  [[noreturn]] void ThrowTooLong() const {
    throw Error(ErrorCode::kLimit,
                Concat(Escape(name_), ":", lines_ + 1, ": the row is longer than ",
                       FormatBytes(longest_), "; is a quote not closed?"));
  }

  std::unique_ptr<InputStream> stream_;
  std::string name_;
  size_t longest_;
  FileLayout layout_;
  std::string carry_;
  bool at_end_ = false;
  uint64_t offset_ = 0;
  uint64_t lines_ = 0;
};

class RangeReader final : public RecordReader {
 public:
  RangeReader(std::unique_ptr<RecordReader> lines, const Dialect& dialect)
      : lines_(std::move(lines)), dialect_(dialect) {}

  bool Read(size_t size, InputBlock& block) override {
    if (!lines_->Read(size, block)) return false;
    AttachCopy(dialect_, block);
    return true;
  }

 private:
  std::unique_ptr<RecordReader> lines_;
  const Dialect& dialect_;
};

class DelimitedInput final : public FileInput {
 public:
  explicit DelimitedInput(const Config& config)
      : FileInput(config),
        lines_(NewLineInput(Config(config).Set(property::kDelimiter, ""), "TextInputFormat")) {
    if (config.Has(property::kFieldSeparator))
      options_.separator = ParseSeparator(config.Get(property::kFieldSeparator));
    const bool has_header = config.GetBool(property::kHeader, false);
    const bool has_none = config.GetBool(property::kNoHeader, false);
    if (has_header && has_none)
      throw Error(ErrorCode::kUsage, "give only one of --header and --no-header");
    if (has_header || has_none) options_.has_header = has_header;
    options_.is_raw = config.GetBool(property::kRawFields, false);
    options_.has_decimal_points = config.GetBool(property::kDecimalPoint, false);
    options_.lists_all = config.Has(property::kColumnNames);
    options_.names = GetList(config, property::kColumnNames);
  }

  std::unique_ptr<RecordReader> Open(const Split& split) const override {
    if (IsFromEarlierJob(split)) return lines_->Open(split);
    if (!split.divisible) return OpenWhole(split, OpenFromStart(split));
    return std::make_unique<RangeReader>(lines_->Open(split), LayoutOf(split).dialect);
  }

  std::string Locate(const Split& split, uint64_t record) const override {
    return lines_->Locate(split, record);
  }

  FileLayout Peek(const Split& split) const {
    return OpenWhole(split, OpenFromStart(split))->layout();
  }

 private:
  TextStream OpenFromStart(const Split& split) const {
    TextStream text =
        OpenText(OpenBytes(split, 0), DisplayName(split), config().Get(property::kEncoding),
                 {settings().memory, settings().threads});
    if (!text.is_sequence_file) return text;
    throw Error(ErrorCode::kUnsupported, "read", DisplayName(split),
                "it is a SequenceFile, not delimited text");
  }

  std::unique_ptr<WholeFileReader> OpenWhole(const Split& split, TextStream text) const {
    DelimitedOptions options = options_;
    if (!options.lists_all)
      options.names = GetList(config(), Concat(property::kWantedColumns, split.mapper));
    return std::make_unique<WholeFileReader>(std::move(text.stream), DisplayName(split), options,
                                             settings().longest_line);
  }

  const FileLayout& LayoutOf(const Split& split) const {
    const std::scoped_lock lock(mutex_);
    const std::pair key(split.version, split.mapper);
    if (!layouts_.contains(key)) layouts_.emplace(key, Peek(split));
    return layouts_.at(key);
  }

  void CutFile(Split whole, uint64_t size, std::vector<Split>& splits) const override {
    const bool is_users = !IsFromEarlierJob(whole);
    whole.divisible =
        !is_users || (whole.weight > std::min<uint64_t>(size, kHeadSize) &&
                      !DialectOfFile(DisplayName(whole), options_.separator).has_quotes &&
                      OpenFromStart(whole).verbatim);
    if (!whole.divisible) return AddWhole(std::move(whole), splits);
    // A range owns the lines that begin after its own beginning.
    const FileLayout* const layout = is_users ? &LayoutOf(whole) : nullptr;
    const bool has_preamble = is_users && layout->lines_before > 0;
    CutEvenly(whole, size, splits, has_preamble ? layout->data_start - 1 : 0);
  }

  const std::unique_ptr<InputFormat> lines_;
  DelimitedOptions options_;
  mutable std::mutex mutex_;  // Guards the one below.
  mutable std::map<std::pair<std::string, size_t>, FileLayout> layouts_;
};

}  // namespace

std::unique_ptr<InputFormat> NewDelimitedInput(const Config& config) {
  return std::make_unique<DelimitedInput>(config);
}

std::optional<std::vector<std::string>> PeekAtHeader(const Config& config,
                                                     const std::string& input) {
  const DelimitedInput format(
      Config(config).Set(property::kHeader, "false").Set(property::kNoHeader, "true"));
  for (const Split& split : format.Splits({{input, 0}})) {
    if (split.read_once) return std::nullopt;
    if (FileLayout layout = format.Peek(split); !layout.first_row.empty())
      return std::move(layout.first_row);
  }
  return std::vector<std::string>();
}

}  // namespace tusk::mr
