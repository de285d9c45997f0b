#include "text/unicode.h"

#include <unicode/bytestream.h>
#include <unicode/casemap.h>
#include <unicode/ubrk.h>
#include <unicode/ustring.h>
#include <unicode/utext.h>

#include "tusk/error.h"

namespace tusk {
namespace {

void Check(UErrorCode status) {
  if (U_FAILURE(status) != 0) {
    throw Error(ErrorCode::kJobFailed, std::string("ICU failed: ") + u_errorName(status));
  }
}

UBreakIterator* OpenWordBreaks() {
  UErrorCode status = U_ZERO_ERROR;
  UBreakIterator* const breaks = ubrk_open(UBRK_WORD, "", nullptr, 0, &status);
  Check(status);
  return breaks;
}

}  // namespace

void Lowercase(Text text, std::string& lower) {
  lower = text;
  unsigned char all_bits = 0;
  for (char& byte : lower) {
    all_bits |= static_cast<unsigned char>(byte);
    byte = static_cast<char>(byte >= 'A' && byte <= 'Z' ? byte + ('a' - 'A') : byte);
  }
  if (all_bits < 0x80) return;
  lower.clear();
  icu::StringByteSink<std::string> sink(&lower);
  UErrorCode status = U_ZERO_ERROR;
  icu::CaseMap::utf8ToLower("", 0, text, sink, nullptr, status);
  Check(status);
}

WordBreaker::WordBreaker() : breaks_(OpenWordBreaks(), ubrk_close) {}

bool WordBreaker::Split(Text text, std::vector<Text>& words) {
  const auto size = static_cast<int32_t>(text.size());
  UErrorCode status = U_ZERO_ERROR;
  u_strFromUTF8(nullptr, 0, nullptr, text.data(), size, &status);
  if (status == U_INVALID_CHAR_FOUND) return false;

  status = U_ZERO_ERROR;
  UText characters = UTEXT_INITIALIZER;
  utext_openUTF8(&characters, text.data(), size, &status);
  ubrk_setUText(breaks_.get(), &characters, &status);
  utext_close(&characters);  // The iterator has its own handle on the text.
  Check(status);
  words.clear();
  for (int32_t begin = 0, end = 0; (end = ubrk_next(breaks_.get())) != UBRK_DONE; begin = end) {
    if (ubrk_getRuleStatus(breaks_.get()) < UBRK_WORD_NONE_LIMIT) continue;
    words.emplace_back(text.data() + begin, text.data() + end);
  }
  return true;
}

}  // namespace tusk
