#include "base/strings.h"
#include "fuzz/targets.h"
#include "support/helpers.h"
#include "text/delimited.h"
#include "text/sequence_file.h"

namespace tusk::fuzz {
namespace {

using test::TrickleStream;

void AddLines(Text file, const LineReader::Options& options, size_t step,
              std::vector<std::string>& lines) {
  LineReader reader(
      std::make_unique<TrickleStream>(file.substr(LineReader::FirstOffset(options)), step),
      options);
  for (InputBlock block; reader.Read(step, block);) {
    const detail::InputRecords& records = block.records;
    for (size_t i = 0; i < records.count; ++i)
      lines.emplace_back(
          records.data.substr(records.begins[i], records.ends[i] - records.begins[i]));
  }
}

// Two ranges, read in small steps, give the lines of the whole.
void ReadLines(Text input) {
  constexpr std::array<Text, 4> kDelimiters = {"", "", "|", "ab"};
  const uint8_t choice = TakeChoice(input);
  const size_t cut = 1 + TakeChoice(input);
  LineReader::Options options = {.delimiter = std::string(kDelimiters.at(choice % 4)),
                                 .longest_line = 1 << 20};
  std::vector<std::string> whole;
  AddLines(input, options, 1 << 16, whole);
  if (cut >= input.size()) return;
  std::vector<std::string> parts;
  options.end = cut;
  AddLines(input, options, 1 + choice / 4, parts);
  options.begin = std::exchange(options.end, UINT64_MAX);
  AddLines(input, options, 1 + choice / 4, parts);
  Require(parts == whole);
}

void Fill(InputBlock& block, Text bytes) {
  char* const to = block.bytes.Reserve<char>(bytes.size());
  block.records = {.data = {to, bytes.copy(to, bytes.size())}};
}

void ReadDelimited(Text input) {
  constexpr std::array<Text, 4> kNames = {"a.csv", "a.tsv", "part-0", "a.tbl"};
  const uint8_t choice = TakeChoice(input);
  DelimitedOptions options = {.is_raw = (choice & 4) != 0, .names = {"", "f:a", "f:b"}};
  if ((choice & 8) != 0) options.has_header = (choice & 16) != 0;
  if ((choice & 32) != 0) options = {.names = {"#1", "=b"}, .lists_all = false};
  const bool at_end = (choice & 64) == 0;
  InputBlock block;
  Fill(block, input);
  const FileLayout layout = FindLayout(kNames.at(choice % 4), options, at_end, block);
  Fill(block, input.substr(layout.data_start));
  uint64_t lines = 0;
  IndexRows(layout.dialect, at_end, block, lines);
  const detail::InputRecords& records = block.records;
  Fields fields;
  for (size_t i = 0; i < records.count; ++i) {
    const Text row = records.data.substr(records.begins[i], records.ends[i] - records.begins[i]);
    if (!fields.Split(row, layout.dialect)) continue;
    size_t size = 0;
    for (size_t field = 0; field < fields.size(); ++field)
      size += std::string(fields[field]).size();
    Require(size <= row.size());
    fields.AreBlank();
  }
}

const std::array kCodecs = {&kGzip, &kBzip2, &kZstd, &kDeflate, &kSnappy, &kLz4};

void ReadFraming(Text input) {
  constexpr size_t kMostBytes = 1 << 20;
  const uint8_t choice = TakeChoice(input);
  const auto open = [input](uint64_t offset) {
    return std::make_unique<TrickleStream>(input.substr(std::min(offset, input.size())), 61);
  };
  if (choice < kCodecs.size()) {
    static std::string room(kMostBytes, '\0');
    Decompress(open(0), *kCodecs.at(choice), "a", {64 << 20})->Fill(room.data(), room.size());
    return;
  }
  SequenceReader reader(open, {.path = "a",
                               .begin = choice < 128 ? 0U : choice - 128U,
                               .largest_block = kMostBytes,
                               .style = static_cast<SequenceReader::Style>(choice % 3)});
  size_t total = 0;
  for (InputBlock block; total < kMostBytes && reader.Read(100, block);)
    total += 1 + std::string(block.records.data).size();
}

std::vector<std::string> FramingSeeds() {
  std::vector<std::string> seeds;
  const auto add_sequence_file = [&seeds](const SequenceLayout& layout) {
    detail::ByteBuilder records;
    for (const Text record : {"key value", "key other"}) {
      const size_t begin = BeginSequenceRecord(records);
      records.Append(record);
      EndSequenceRecord(begin, records.size() - 6, records);
    }
    const auto file =
        WriteSequenceFile(std::make_unique<test::StringStream>(seeds.emplace_back("\x10")), layout);
    file->Write(records.view());
    file->Close();
  };
  add_sequence_file({});
  for (const Text type : {"IntWritable", "LongWritable", "VLongWritable", "BytesWritable",
                          "DoubleWritable", "BooleanWritable"}) {
    std::string seed = seeds.front();
    const size_t at = seed.rfind("org.apache.hadoop.io.Text");
    seeds.push_back(seed.replace(
        at - 1, 26, Concat(static_cast<char>(21 + type.size()), "org.apache.hadoop.io.", type)));
  }
  for (char choice = 0; const Compression* const codec : kCodecs) {
    seeds.push_back(
        Concat(choice++, codec->compress("one one one one\n"), codec->compress("two\n")));
    for (const bool by_blocks : {false, true})
      add_sequence_file({.compression = codec, .compresses_blocks = by_blocks});
  }
  return seeds;
}

}  // namespace

const Target kLines = {"lines", ReadLines, []() -> std::vector<std::string> {
                         return {"\x04\x03\xef\xbb\xbfone\r\ntwo\rthree\n\nlast", "\x06\x02x|y||z",
                                 "\x0b\x01xabyaabbab"};
                       }};

const Target kDelimited = {"delimited", ReadDelimited, []() -> std::vector<std::string> {
                             return {"\x80key,a,b\r\n1,\"x,\"\"y\"\"\n\", '=2\r\n,,\r\n",
                                     "\x80\xef\xbb\xbfsep=;\nTitle;;\nk;1.250;2,5\n",
                                     "\x83"
                                     "1|a|b|\n2|c|d|\n",
                                     "\xa1"
                                     "a\tb\n1\t\"2\"\n"};
                           }};

const Target kFraming = {"framing", ReadFraming, FramingSeeds};

}  // namespace tusk::fuzz
