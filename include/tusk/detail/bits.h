#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>

#include "tusk/text.h"

namespace tusk::detail {

static_assert(std::endian::native == std::endian::little, "tusk needs a little-endian CPU");

// Every engine buffer may be read and written this far past its end, so loops need no tail case.
inline constexpr size_t kPadding = Line::kPadding;

template <class T>
T Load(const char* from) {
  T value;
  std::memcpy(static_cast<void*>(&value), from, sizeof value);
  return value;
}

template <class T>
void Store(char* to, const T& value) {
  std::memcpy(to, static_cast<const void*>(&value), sizeof value);
}

template <class Unsigned>
Unsigned LoadBigEndian(const char* from) {
  return std::byteswap(Load<Unsigned>(from));
}

// Has the top bit of each byte of `word` that is `byte`, and no other bits.
constexpr uint64_t BytesEqualTo(uint64_t word, char byte) {
  constexpr uint64_t kLowBits = 0x7f7f7f7f7f7f7f7f;
  word ^= uint64_t{0x0101010101010101} * static_cast<uint8_t>(byte);
  return ~(((word & kLowBits) + kLowBits) | word | kLowBits);
}

// For texts that are mostly too short to be worth a call. Returns the end of the copy.
inline char* CopyShort(char* to, Text text) {
  const size_t size = text.size();
  const auto copy_both_ends = [&]<class Word>(Word /*type*/) {
    const Word last = Load<Word>(text.data() + size - sizeof(Word));
    Store(to, Load<Word>(text.data()));
    Store(to + size - sizeof(Word), last);
  };
  if (size - 4 < 4) {
    copy_both_ends(uint32_t{});
  } else if (size - 8 <= 8) {
    copy_both_ends(uint64_t{});
  } else if (size > 0) {
    std::memmove(to, text.data(), size);
  }
  return to + size;
}

// Copies between padded buffers. Short copies take a fixed size, which needs no call.
inline void CopyPadded(char* to, const char* from, size_t size) {
  if (size <= 16) [[likely]] {
    std::memcpy(to, from, 16);
  } else if (size <= kPadding) {
    std::memcpy(to, from, kPadding);
  } else {
    std::memcpy(to, from, size);
  }
}

}  // namespace tusk::detail
