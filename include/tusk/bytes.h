#pragma once

// Values as HBase's Bytes class encodes them: numbers are big-endian, and true is 0xff.

#include <bit>
#include <string>
#include <type_traits>

#include "tusk/codec.h"

namespace tusk {
namespace detail {

[[noreturn]] void ThrowWrongSize(Text bytes, size_t size);

}  // namespace detail

template <class Number>
  requires std::is_arithmetic_v<Number>
std::string ToBytes(Number number) {
  using Bits = detail::UnsignedOfSize<sizeof(Number)>;
  const Bits bits = std::byteswap(std::bit_cast<Bits>(number));
  if constexpr (std::is_same_v<Number, bool>) return std::string(1, number ? '\xff' : '\0');
  return {reinterpret_cast<const char*>(&bits), sizeof bits};
}

// Throws kBadValue unless there are exactly as many bytes as the type has.
template <class Number>
  requires std::is_arithmetic_v<Number>
Number FromBytes(Text bytes) {
  if (bytes.size() != sizeof(Number)) detail::ThrowWrongSize(bytes, sizeof(Number));
  if constexpr (std::is_same_v<Number, bool>) {
    return bytes.front() != 0;
  } else {
    return std::bit_cast<Number>(
        detail::LoadBigEndian<detail::UnsignedOfSize<sizeof(Number)>>(bytes.data()));
  }
}

// Printable ASCII, but for the backslash, stays as it is. Any other byte becomes \xNN.
std::string ToStringBinary(Text bytes);
// The reverse.
std::string FromStringBinary(Text text);

}  // namespace tusk
