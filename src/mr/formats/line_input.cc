// The formats whose records a mapper sees as lines: text, and SequenceFiles.

#include <algorithm>

#include "base/strings.h"
#include "mr/formats/file_input.h"
#include "text/sequence_file.h"
#include "text/text_stream.h"
#include "tusk/error.h"

namespace tusk::mr {
namespace {

// A smaller file is not worth opening early to see whether it could be divided.
constexpr uint64_t kWorthDividing = uint64_t{256} << 10;

class TextReader final : public RecordReader {
 public:
  TextReader(const InputFormat& format, Split split, std::unique_ptr<InputStream> stream,
             const LineReader::Options& options)
      : format_(format),
        split_(std::move(split)),
        longest_line_(options.longest_line),
        lines_(std::move(stream), options) {}

  bool Read(size_t size, InputBlock& block) override {
    try {
      if (!lines_.Read(size, block)) return false;
    } catch (const LineTooLong&) {
      const bool can_raise = longest_line_ < Settings::kLongestLine;
      throw Error(ErrorCode::kLimit,
                  Concat(format_.Locate(split_, records_), ": the line is longer than ",
                         FormatBytes(longest_line_),
                         can_raise ? ", the most that --memory allows; raise it, or " : "; ",
                         "set -D ", property::kDelimiter, " to what ends a record"));
    }
    records_ += block.records.count;
    return true;
  }

 private:
  const InputFormat& format_;
  Split split_;
  uint64_t longest_line_;
  LineReader lines_;
  uint64_t records_ = 0;
};

class SequenceRecordReader final : public RecordReader {
 public:
  SequenceRecordReader(const SequenceReader::OpenAt& open, SequenceReader::Options options)
      : records_(open, std::move(options)) {}

  bool Read(size_t size, InputBlock& block) override { return records_.Read(size, block); }

 private:
  SequenceReader records_;
};

enum class Expected : uint8_t { kText, kSequenceFiles, kEither };

class LineInput : public FileInput {
 public:
  LineInput(const Config& config, Expected expected, SequenceReader::Style style)
      : FileInput(config),
        expected_(expected),
        style_(style),
        delimiter_(config.Get(property::kDelimiter)),
        encoding_(config.Get(property::kEncoding)) {
    if (!encoding_.empty()) CheckEncoding(encoding_);
  }

  std::unique_ptr<RecordReader> Open(const Split& split) const final {
    const LineReader::Options options = {.delimiter = Delimiter(split),
                                         .begin = split.begin,
                                         .end = split.end,
                                         .longest_line = settings().longest_line,
                                         .keeps_mark = IsFromEarlierJob(split)};
    TextStream text = split.divisible
                          ? TextStream{OpenBytes(split, LineReader::FirstOffset(options))}
                          : OpenFromStart(split);
    if (!text.is_sequence_file) {
      return std::make_unique<TextReader>(*this, split, std::move(text.stream), options);
    }
    constexpr uint64_t kUsualBlock = uint64_t{4} << 20;
    return std::make_unique<SequenceRecordReader>(
        [&](uint64_t offset) {
          return offset == 0 ? std::move(text.stream) : OpenBytes(split, offset);
        },
        SequenceReader::Options{
            .path = DisplayName(split),
            .begin = split.begin,
            .end = split.end,
            .largest_block = std::max(settings().longest_line, kUsualBlock),
            .style = style_,
            .needs_text_keys = config().GetBool(property::kNeedsTextKeys, false)});
  }

 protected:
  void CutFile(Split whole, uint64_t size, std::vector<Split>& splits) const override {
    if (whole.weight > std::min(size, kWorthDividing)) {
      const TextStream text = OpenFromStart(whole);
      if (text.is_sequence_file) return CutEvenly(whole, std::max(size, kSyncInterval), splits);
      whole.divisible = text.verbatim && LineReader::CanSplit(Delimiter(whole));
      if (whole.divisible) return CutEvenly(whole, size, splits);
    }
    AddWhole(std::move(whole), splits);
  }

  TextStream OpenFromStart(const Split& split) const {
    std::unique_ptr<InputStream> bytes = OpenBytes(split, 0);
    const bool is_users = !IsFromEarlierJob(split);
    if (is_users && expected_ == Expected::kSequenceFiles) {
      return {.stream = std::move(bytes), .verbatim = true, .is_sequence_file = true};
    }
    TextStream text =
        !is_users || (settings().rules == Rules::kMapred && encoding_.empty())
            ? OpenAnyBytes(std::move(bytes), split.source, {settings().memory, settings().threads})
            : OpenText(std::move(bytes), DisplayName(split), encoding_,
                       {settings().memory, settings().threads});
    text.is_sequence_file = text.is_sequence_file && (expected_ == Expected::kEither || !is_users);
    return text;
  }

  std::string Delimiter(const Split& split) const {
    return IsFromEarlierJob(split) ? "" : delimiter_;
  }

 private:
  Expected expected_;
  SequenceReader::Style style_;
  std::string delimiter_;
  std::string encoding_;
};

// Gives each mapper the same number of lines.
class NLineInput final : public LineInput {
 public:
  explicit NLineInput(const Config& config)
      : LineInput(config, Expected::kText, {}), lines_(config.GetInt(property::kLinesPerMap, 1)) {
    if (lines_ < 1)
      throw Error(ErrorCode::kUsage, Concat(property::kLinesPerMap, " must be positive"));
  }

 private:
  void CutFile(Split whole, uint64_t /*size*/, std::vector<Split>& splits) const override {
    if (!OpenFromStart(whole).verbatim || !LineReader::CanSplit(Delimiter(whole))) {
      throw Error(ErrorCode::kUnsupported, "split", whole.source,
                  "NLineInputFormat needs plain lines; decompress or convert the file first");
    }
    whole.divisible = true;
    uint64_t begin = 0;
    int64_t count = 0;
    const std::unique_ptr<RecordReader> reader = Open(whole);
    for (InputBlock block; reader->Read(kWorthDividing, block);) {
      for (size_t i = 0; i < block.records.count; ++i, ++count) {
        // A split that began at zero would own the first line again.
        const uint64_t line = block.records.offset + block.records.begins[i];
        if (count == 0 || count % lines_ != 0 || line == 1) continue;
        splits.push_back(SplitOfRange(whole, std::exchange(begin, line - 1), line - 1));
        CheckSplitCount(whole, splits.size());
      }
    }
    if (count > 0) splits.push_back(SplitOfRange(whole, begin, whole.task_length - 1));
  }

  int64_t lines_;
};

}  // namespace

std::unique_ptr<InputFormat> NewLineInput(const Config& config, Text name) {
  using Style = SequenceReader::Style;
  const bool is_streaming = Settings(config).rules == Rules::kMapred;
  const auto make = [&](Expected expected, Style streaming_style) {
    return std::make_unique<LineInput>(config, expected,
                                       is_streaming ? streaming_style : Style::kTextOutput);
  };
  if (name == "TextInputFormat" || name == "KeyValueTextInputFormat") {
    return make(is_streaming ? Expected::kText : Expected::kEither, {});
  }
  if (name == "AutoInputFormat") return make(Expected::kEither, Style::kRawBytes);
  if (name == "SequenceFileInputFormat") return make(Expected::kSequenceFiles, Style::kRawBytes);
  if (name == "SequenceFileAsTextInputFormat")
    return make(Expected::kSequenceFiles, Style::kToString);
  if (name == "NLineInputFormat") return std::make_unique<NLineInput>(config);
  return nullptr;
}

}  // namespace tusk::mr
