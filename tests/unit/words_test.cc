#include "tusk/words.h"

#include "support/helpers.h"
#include "text/unicode.h"

namespace tusk::test {
namespace {

std::vector<Text> NaiveWords(Text text) {
  constexpr Text kSpaces = " \t\n\r\f";
  std::vector<Text> words;
  for (size_t begin = 0; (begin = text.find_first_not_of(kSpaces, begin)) != Text::npos;) {
    words.push_back(text.substr(begin, text.find_first_of(kSpaces, begin) - begin));
    begin += words.back().size();
  }
  return words;
}

std::vector<Text> Collect(const Words& range) {
  std::vector<Text> words;
  for (const Text word : range) words.push_back(word);
  return words;
}

TEST(Words, AgreeWithANaiveSplit) {
  Random random(1);
  for (int i = 0; i < 20'000; ++i) {
    const std::string alphabet = std::string(" \t\n\r\f\v\b\x0e\x89\xa0\0", 11) +
                                 std::string(random.Pick({1, 30, 900}), 'a');
    const size_t size = random.OneIn(4) ? 64 * random.Below(4) : random.Below(200);
    const std::string padded = random.String(size + Line::kPadding, alphabet);
    const std::vector<char> exact(padded.data(), padded.data() + size);
    const Text text(exact.data(), size);
    ASSERT_EQ(Collect(Words(text)), NaiveWords(text));
    ASSERT_EQ(Collect(Words(Line({padded.data(), size}, 0))), NaiveWords(text));
  }
}

TEST(WordBreaker, AsciiGivesTheWordsThatIcuFinds) {
  Random random(1);
  std::string every(0x80, '\0');
  for (size_t byte = 0; byte < every.size(); ++byte) every[byte] = static_cast<char>(byte);
  WordBreaker breaker;
  std::vector<Text> found;
  std::vector<Text> expected;
  for (int i = 0; i < 20'000; ++i) {
    const std::string text = random.String(random.Below(30), i % 2 == 0 ? every : "aZ19 .,;:'_@-");
    const std::string for_icu = text + " é";
    ASSERT_TRUE(breaker.Split(text, found) && breaker.Split(for_icu, expected));
    expected.pop_back();
    ASSERT_EQ(found, expected) << text;
  }
}

}  // namespace
}  // namespace tusk::test
