#include "text/unicode.h"

#include <unicode/bytestream.h>
#include <unicode/casemap.h>
#include <unicode/ubrk.h>
#include <unicode/ustring.h>
#include <unicode/utext.h>

#include <algorithm>

#include "tusk/error.h"
#include "tusk/words.h"

namespace tusk {
namespace {

void Check(UErrorCode status) {
  if (U_FAILURE(status) != 0) {
    throw Error(ErrorCode::kJobFailed, std::string("ICU failed: ") + u_errorName(status));
  }
}

bool IsAscii(Text text) {
  unsigned char all_bits = 0;
  for (const char byte : text) all_bits |= static_cast<unsigned char>(byte);
  return all_bits < 0x80;
}

bool IsLetterOrDigit(char byte) {
  return static_cast<unsigned>((byte | 0x20) - 'a') < 26 || static_cast<unsigned>(byte - '0') < 10;
}

// At either end. Some releases of ICU take @ for a letter.
bool MayEndWord(char byte) { return IsLetterOrDigit(byte) || byte == '_' || byte == '@'; }

UBreakIterator* OpenWordBreaks() {
  UErrorCode status = U_ZERO_ERROR;
  UBreakIterator* const breaks = ubrk_open(UBRK_WORD, "", nullptr, 0, &status);
  Check(status);
  return breaks;
}

}  // namespace

void Lowercase(Text text, std::string& lower) {
  lower = text;
  for (char& byte : lower)
    byte = static_cast<char>(byte >= 'A' && byte <= 'Z' ? byte + ('a' - 'A') : byte);
  if (IsAscii(text)) return;
  lower.clear();
  icu::StringByteSink<std::string> sink(&lower);
  UErrorCode status = U_ZERO_ERROR;
  icu::CaseMap::utf8ToLower("", 0, text, sink, nullptr, status);
  Check(status);
}

WordBreaker::WordBreaker() : breaks_(OpenWordBreaks(), ubrk_close) {}

bool WordBreaker::Split(Text text, std::vector<Text>& words) {
  words.clear();
  if (!IsAscii(text)) {
    UErrorCode status = U_ZERO_ERROR;
    u_strFromUTF8(nullptr, 0, nullptr, text.data(), static_cast<int32_t>(text.size()), &status);
    if (status == U_INVALID_CHAR_FOUND) return false;
    AskIcu(text, words);
    return true;
  }
  // ICU is slow, and most words need none of its rules.
  for (Text token : Words(text)) {
    while (!token.empty() && !MayEndWord(token.front())) token.remove_prefix(1);
    while (!token.empty() && !MayEndWord(token.back())) token.remove_suffix(1);
    if (!std::ranges::all_of(token, IsLetterOrDigit)) {
      AskIcu(token, words);
    } else if (!token.empty()) {
      words.push_back(token);
    }
  }
  return true;
}

void WordBreaker::AskIcu(Text text, std::vector<Text>& words) {
  UErrorCode status = U_ZERO_ERROR;
  UText characters = UTEXT_INITIALIZER;
  utext_openUTF8(&characters, text.data(), static_cast<int64_t>(text.size()), &status);
  ubrk_setUText(breaks_.get(), &characters, &status);
  utext_close(&characters);  // The iterator has its own handle on the text.
  Check(status);
  for (int32_t begin = 0, end = 0; (end = ubrk_next(breaks_.get())) != UBRK_DONE; begin = end) {
    if (ubrk_getRuleStatus(breaks_.get()) < UBRK_WORD_NONE_LIMIT) continue;
    words.emplace_back(text.data() + begin, text.data() + end);
  }
}

}  // namespace tusk
