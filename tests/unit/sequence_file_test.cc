#include "text/sequence_file.h"

#include "support/helpers.h"
#include "text/writable.h"

namespace tusk::test {
namespace {

using Pairs = std::vector<std::pair<std::string, std::string>>;

std::string Write(const Pairs& pairs, const SequenceLayout& layout, size_t pairs_per_write = 1000) {
  std::string file;
  const auto stream = WriteSequenceFile(std::make_unique<StringStream>(file), layout);
  detail::ByteBuilder records;
  for (size_t i = 0; i < pairs.size(); ++i) {
    const size_t begin = BeginSequenceRecord(records);
    records.Append(pairs[i].first);
    const size_t key_end = records.size();
    records.Append(pairs[i].second);
    EndSequenceRecord(begin, key_end, records);
    if (i % pairs_per_write != 0 && i + 1 < pairs.size()) continue;
    stream->Write(records.view());
    records.Clear();
  }
  stream->Close();
  return file;
}

void Read(Text file, Pairs& pairs, uint64_t begin = 0, uint64_t end = UINT64_MAX) {
  SequenceReader reader(
      [file](uint64_t offset) {
        return std::make_unique<TrickleStream>(file.substr(offset), 50'000);
      },
      {.path = "f", .begin = begin, .end = end, .largest_block = 1 << 22});
  for (InputBlock block; reader.Read(10'000, block);) {
    const detail::InputRecords& lines = block.records;
    for (size_t i = 0; i < lines.count; ++i) {
      const Text line = lines.data.substr(lines.begins[i], lines.ends[i] - lines.begins[i]);
      pairs.emplace_back(line.substr(0, lines.key_sizes[i]), line.substr(lines.key_sizes[i] + 1));
    }
  }
}

Pairs RandomPairs(Random& random, size_t count, size_t longest) {
  constexpr Text kAlphabet("ab\t\n\0\xff", 6);
  Pairs pairs;
  while (pairs.size() < count) {
    pairs.emplace_back(random.String(random.Below(5), kAlphabet),
                       random.String(random.Below(longest), kAlphabet));
  }
  return pairs;
}

const std::array kLayouts = {SequenceLayout{}, SequenceLayout{.compression = &kSnappy},
                             SequenceLayout{.compression = &kDeflate, .compresses_blocks = true}};

TEST(SequenceFile, RangesThatTileAFileGiveEachRecordOnce) {
  Random random(1);
  const Pairs pairs = RandomPairs(random, 2500, 2000);
  for (const SequenceLayout& layout : kLayouts) {
    const std::string file = Write(pairs, layout);
    EXPECT_TRUE(Write(pairs, layout, 7) == file);
    // Cuts fall inside the header, and just before, at and after markers.
    std::vector<uint64_t> cuts = {0, 5, random.Below(file.size()), file.size()};
    for (size_t at = 0; (at = file.find("\xff\xff\xff\xff", at + 90'000)) != Text::npos;) {
      cuts.push_back(at + random.Below(3) - 1);
    }
    std::ranges::sort(cuts);
    Pairs found;
    for (size_t i = 1; i < cuts.size(); ++i) Read(file, found, cuts[i - 1], cuts[i]);
    EXPECT_TRUE(found == pairs);
  }
}

TEST(SequenceFile, DamageGivesAnErrorThatNamesTheFileOrWholeRecords) {
  Random random(2);
  const Pairs pairs = RandomPairs(random, 6, 30);
  for (const SequenceLayout& layout : kLayouts) {
    const std::string file = Write(pairs, layout);
    size_t whole_prefixes = 0;
    for (size_t at = 0; at < file.size(); ++at) {
      std::string flipped = file;
      flipped[at] = static_cast<char>(flipped[at] ^ 0x80);
      for (const Text damaged : {Text(file).substr(0, at), Text(flipped)}) {
        try {
          Pairs found;
          Read(damaged, found);
          if (damaged.size() == file.size()) continue;
          ++whole_prefixes;
          ASSERT_TRUE(std::equal(found.begin(), found.end(), pairs.begin()));
        } catch (const Error& error) {
          ASSERT_EQ(error.path(), "f") << at;
        }
      }
    }
    // Only a cut between records, or after a marker, leaves a valid file.
    EXPECT_EQ(whole_prefixes, layout.compresses_blocks ? 2 : pairs.size());
  }
}

TEST(Writable, VarIntsRoundTrip) {
  Random random(3);
  for (int i = 0; i < 2000; ++i) {
    const int64_t value = random.Integer();
    std::string bytes;
    AppendVarInt(bytes, value);
    ASSERT_EQ(VarIntSize(bytes.front()), bytes.size());
    Text rest = bytes;
    ASSERT_EQ(TakeVarInt(rest), value);
  }
}

TEST(Writable, NumbersPrintAsInJava) {
  EXPECT_EQ(JavaNumber(-0.0), "-0.0");
  EXPECT_EQ(JavaNumber(0.001), "0.001");
  EXPECT_EQ(JavaNumber(0.00099), "9.9E-4");
  EXPECT_EQ(JavaNumber(9'999'999.0), "9999999.0");
  EXPECT_EQ(JavaNumber(1e100), "1.0E100");
  EXPECT_EQ(JavaNumber(2916.6667F), "2916.6667");
}

}  // namespace
}  // namespace tusk::test
