#include "text/compression.h"

#include "support/helpers.h"

namespace tusk::test {
namespace {

class CompressionTest : public ::testing::TestWithParam<const Compression*> {
 protected:
  static std::string Decode(Text bytes, size_t step = 4096) {
    return ReadAll(
        *Decompress(std::make_unique<TrickleStream>(bytes, 1000), *GetParam(), "f", {1 << 30, 3}),
        step);
  }

  static std::string Encode(Text bytes, size_t threads, size_t write_size) {
    std::string encoded;
    const auto stream = Compress(std::make_unique<StringStream>(encoded), *GetParam(), threads);
    for (size_t at = 0; at < bytes.size(); at += write_size)
      stream->Write(bytes.substr(at, write_size));
    stream->Close();
    return encoded;
  }
};

TEST_P(CompressionTest, ReadsEveryMember) {
  Random random(1);
  for (int i = 0; i < 12; ++i) {
    std::string text;
    std::string file;
    for (size_t members = 1 + random.Below(12); members > 0; --members) {
      const std::string member =
          random.String(random.Pick({0, 1, 300, 70'000}), "abcdefghijklmno\n");
      text += member;
      file += GetParam()->compress(member);
    }
    ASSERT_EQ(Decode(file, random.Pick({1, 333, 1 << 20})), text);
  }
}

TEST_P(CompressionTest, EveryTruncationFails) {
  const std::string first = GetParam()->compress("one\ntwo\n");
  const std::string file = first + GetParam()->compress(Random(1).String(300, "abc\n"));
  for (size_t size = 0; size < file.size(); ++size) {
    if (size == first.size()) continue;  // That is a whole file.
    ASSERT_THAT([&] { Decode(file.substr(0, size)); }, FailsWith("cannot read f: ")) << size;
  }
}

// Hadoop's Snappy and LZ4 have no checksum.
class ChecksummedTest : public CompressionTest {};

TEST_P(ChecksummedTest, AFlippedBitNeverGivesOtherText) {
  const std::string text = Random(1).String(400, "abc\n");
  const std::string file = GetParam()->compress(text);
  for (size_t at = 0; at < file.size(); ++at) {
    std::string damaged = file;
    damaged[at] = static_cast<char>(damaged[at] ^ 1 << at % 8);
    try {
      ASSERT_EQ(Decode(damaged), text) << at;
    } catch (const Error& error) {
      ASSERT_EQ(error.path(), "f");
    }
  }
}

TEST_P(ChecksummedTest, OnlyZerosMayFollowTheLastMember) {
  const std::string file = GetParam()->compress("text\n");
  EXPECT_EQ(Decode(file + std::string(200'000, '\0')), "text\n");
  EXPECT_THROW(Decode(file + "some more text\n"), Error);
  EXPECT_THROW(Decode(file + std::string(200'000, '\0') + file), Error);
}

TEST_P(CompressionTest, OutputDoesNotDependOnThreadsOrWrites) {
  const std::string text = Random(1).String(3'700'000, "abcdefgh\n");
  const std::string file = Encode(text, 1, 10'000);
  EXPECT_TRUE(Encode(text, 3, 2'000'001) == file);
  EXPECT_TRUE(Decode(file) == text);
  EXPECT_EQ(Decode(Encode("", 1, 1)), "");
}

TEST(BlockCodecs, ReadABlockOfSeveralChunks) {
  for (const Compression* codec : {&kSnappy, &kLz4}) {
    const std::string file = std::string("\0\0\0\7", 4) + codec->compress("one").substr(4) +
                             codec->compress("more").substr(4);
    EXPECT_EQ(ReadAll(*Decompress(std::make_unique<TrickleStream>(file, 1), *codec, "f", {})),
              "onemore");
  }
}

// A block lists the bytes that it has, a bit for each, so the choice of those can spell a mark.
TEST(Bzip2, ReadsBlocksThatHoldWhatLooksLikeTheirMarks) {
  for (const uint64_t mark : {0x3141'5926'5359, 0x1772'4538'5090}) {
    std::string alphabet;
    for (int byte = 0; byte < 48; ++byte) {
      if ((mark >> (47 - byte) & 1) != 0) alphabet += static_cast<char>(byte);
    }
    std::string text;
    // A run would bring in the byte that counts it.
    for (const char byte : Random(1).String(1'200'000, alphabet)) {
      if (!text.ends_with(byte)) text += byte;
    }
    text.append(3'000'000, 'a');
    const std::string file = kBzip2.compress(text);
    for (const size_t threads : {1, 4}) {
      EXPECT_TRUE(ReadAll(*Decompress(std::make_unique<TrickleStream>(file, 1000), kBzip2, "f",
                                      {1 << 30, threads})) == text);
    }
  }
}

std::string NameOf(const ::testing::TestParamInfo<const Compression*>& test) {
  return std::string(test.param->name);
}

INSTANTIATE_TEST_SUITE_P(All, CompressionTest,
                         ::testing::Values(&kGzip, &kBzip2, &kZstd, &kDeflate, &kSnappy, &kLz4),
                         NameOf);
INSTANTIATE_TEST_SUITE_P(All, ChecksummedTest,
                         ::testing::Values(&kGzip, &kBzip2, &kZstd, &kDeflate), NameOf);

}  // namespace
}  // namespace tusk::test
