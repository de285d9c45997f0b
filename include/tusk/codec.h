#pragma once

// How keys and values become bytes. Keys are encoded so that byte order is their natural order,
// which lets one engine sort every type. docs/formats.md gives the encodings.

#include <array>
#include <bit>
#include <concepts>
#include <forward_list>
#include <string>
#include <tuple>
#include <type_traits>
#include <utility>

#include "tusk/detail/records.h"

namespace tusk::mr {

// No key, or no value, as Hadoop's NullWritable. It takes no space and prints nothing.
struct Null {};

// A number or text that sorts from the largest down, alone or as a field of a key.
template <class T>
  requires std::is_arithmetic_v<T> || std::same_as<T, Text>
struct Descending {
  T value;
};

// A value of as many bytes as the job's `static uint32_t ValueWidth(const Config&)` says. It is
// written with context.Build.
struct Packed {
  const char* bytes;
};

// The fields of an encoded record, read from the front.
struct Decoder {
  Text rest;
  std::forward_list<std::string>* unescaped;  // Owns decoded text that is no part of `rest`.

  const char* Take(size_t size) {
    const char* front = rest.data();
    rest.remove_prefix(size);
    return front;
  }
  Text TakeTerminated();
  Text TakeInverted();
};

// Each specialisation has:
//   kWidth    the encoded size, or detail::kVariable
//   kOrdered  whether the type can be a key, and then Hash: Hadoop's hashCode()
//   Encode and Decode, whose kLast says that no other field follows
template <class T>
struct Codec;

template <class T>
concept Encodable = requires { Codec<T>::kWidth; };

template <class T>
concept Sortable = Encodable<T> && Codec<T>::kOrdered;

}  // namespace tusk::mr

namespace tusk::detail {

void AppendTerminated(Text text, ByteBuilder& out);
void AppendInverted(Text text, ByteBuilder& out);
uint32_t HadoopTextHash(Text text);

template <class T>
void AppendFixed(const T& bytes, auto& out) {
  Store(out.Reserve(sizeof bytes), bytes);
  out.Advance(sizeof bytes);
}

template <size_t kSize>
using UnsignedOfSize = std::tuple_element_t<std::bit_width(kSize) - 1,
                                            std::tuple<uint8_t, uint16_t, uint32_t, uint64_t>>;

template <class Number, bool kDescending>
struct NumberCodec {
  using Bits = UnsignedOfSize<sizeof(Number)>;
  static constexpr uint32_t kWidth = sizeof(Number);
  static constexpr bool kOrdered = true;
  static constexpr Bits kSign = std::is_signed_v<Number> ? Bits{1} << (8 * kWidth - 1) : 0;
  static constexpr Bits kAll = static_cast<Bits>(~Bits{0});

  static Bits ToOrdered(Number number) {
    Bits bits = std::bit_cast<Bits>(number);
    bits ^= std::is_floating_point_v<Number> && (bits & kSign) != 0 ? kAll : kSign;
    return std::byteswap<Bits>(kDescending ? bits ^ kAll : bits);
  }

  static Number FromOrdered(const char* bytes) {
    Bits bits = std::byteswap(Load<Bits>(bytes));
    if constexpr (kDescending) bits ^= kAll;
    bits ^= std::is_floating_point_v<Number> && (bits & kSign) == 0 ? kAll : kSign;
    return std::bit_cast<Number>(bits);
  }

  static uint32_t HashNumber(Number number) {
    if constexpr (std::is_integral_v<Number>) return static_cast<uint32_t>(+number);
    return static_cast<uint32_t>(std::bit_cast<Bits>(number));
  }
};

// bit_cast is a constant expression only for a type with no pointer in it, however deep. A struct
// that holds a Text would otherwise be copied as an address, and read after its bytes had gone.
template <class T>
concept PlainData = std::is_class_v<T> && std::is_trivially_copyable_v<T> && requires {
  typename std::bool_constant<(
      static_cast<void>(std::bit_cast<T>(std::array<unsigned char, sizeof(T)>{})), true)>;
};

template <class Tuple, class... Fields>
struct FieldsCodec {
  static constexpr bool kFixed = ((mr::Codec<Fields>::kWidth != kVariable) && ...);
  static constexpr uint32_t kWidth = kFixed ? (mr::Codec<Fields>::kWidth + ...) : kVariable;
  static constexpr bool kOrdered = (mr::Codec<Fields>::kOrdered && ...);
  static constexpr size_t kCount = sizeof...(Fields);
  template <size_t kIndex>
  using Field = mr::Codec<std::tuple_element_t<kIndex, Tuple>>;

  template <bool kLast>
  static void Encode(const Tuple& tuple, auto& out) {
    [&]<size_t... kIndex>(std::index_sequence<kIndex...>) {
      (Field<kIndex>::template Encode<(kLast && kIndex + 1 == kCount)>(std::get<kIndex>(tuple),
                                                                       out),
       ...);
    }(std::make_index_sequence<kCount>());
  }

  template <bool kLast>
  static Tuple Decode(mr::Decoder& in) {
    return [&]<size_t... kIndex>(std::index_sequence<kIndex...>) {
      return Tuple{Field<kIndex>::template Decode<(kLast && kIndex + 1 == kCount)>(in)...};
    }(std::make_index_sequence<kCount>());
  }

  // Passes over the first kLeading fields, which must not be all of them.
  template <size_t kLeading>
  static void Skip(mr::Decoder& in) {
    [&]<size_t... kIndex>(std::index_sequence<kIndex...>) {
      (Field<kIndex>::template Decode<false>(in), ...);
    }(std::make_index_sequence<kLeading>());
  }

  template <size_t kLeading = kCount>
  static uint32_t Hash(const Tuple& tuple) {
    return [&]<size_t... kIndex>(std::index_sequence<kIndex...>) {
      uint32_t hash = 0;
      ((hash = 31 * hash + Field<kIndex>::Hash(std::get<kIndex>(tuple))), ...);
      return hash;
    }(std::make_index_sequence<kLeading>());
  }
};

}  // namespace tusk::detail

namespace tusk::mr {

template <>
struct Codec<Null> {
  static constexpr uint32_t kWidth = 0;
  static constexpr bool kOrdered = true;
  template <bool kLast>
  static void Encode(Null /*null*/, auto& /*out*/) {}
  template <bool kLast>
  static Null Decode(Decoder& /*in*/) {
    return {};
  }
  static uint32_t Hash(Null /*null*/) { return 0; }
};

template <>
struct Codec<Packed> {
  static constexpr uint32_t kWidth = detail::kConfigured;
  static constexpr bool kOrdered = false;
  template <bool kLast>
  static Packed Decode(Decoder& in) {
    return {in.rest.data()};
  }
};

template <class String>
  requires std::same_as<String, Text> || std::same_as<String, std::string>
struct Codec<String> {
  static constexpr uint32_t kWidth = detail::kVariable;
  static constexpr bool kOrdered = true;
  template <bool kLast>
  static void Encode(Text text, detail::ByteBuilder& out) {
    kLast ? out.Append(text) : detail::AppendTerminated(text, out);
  }
  template <bool kLast>
  static String Decode(Decoder& in) {
    return String(kLast ? in.rest : in.TakeTerminated());
  }
  static uint32_t Hash(Text text) { return detail::HadoopTextHash(text); }
};

template <class Number>
  requires(std::is_arithmetic_v<Number> && sizeof(Number) <= 8)
struct Codec<Number> : detail::NumberCodec<Number, false> {
  template <bool kLast>
  static void Encode(Number number, auto& out) {
    detail::AppendFixed(Codec::ToOrdered(number), out);
  }
  template <bool kLast>
  static Number Decode(Decoder& in) {
    return Codec::FromOrdered(in.Take(sizeof(Number)));
  }
  static uint32_t Hash(Number number) { return Codec::HashNumber(number); }
};

template <class Number>
struct Codec<Descending<Number>> : detail::NumberCodec<Number, true> {
  template <bool kLast>
  static void Encode(Descending<Number> number, auto& out) {
    detail::AppendFixed(Codec::ToOrdered(number.value), out);
  }
  template <bool kLast>
  static Descending<Number> Decode(Decoder& in) {
    return {Codec::FromOrdered(in.Take(sizeof(Number)))};
  }
  static uint32_t Hash(Descending<Number> number) { return Codec::HashNumber(number.value); }
};

template <>
struct Codec<Descending<Text>> {
  static constexpr uint32_t kWidth = detail::kVariable;
  static constexpr bool kOrdered = true;
  template <bool kLast>
  static void Encode(Descending<Text> text, detail::ByteBuilder& out) {
    detail::AppendInverted(text.value, out);
  }
  template <bool kLast>
  static Descending<Text> Decode(Decoder& in) {
    return {in.TakeInverted()};
  }
  static uint32_t Hash(Descending<Text> text) { return detail::HadoopTextHash(text.value); }
};

template <Encodable First, Encodable Second>
struct Codec<std::pair<First, Second>>
    : detail::FieldsCodec<std::pair<First, Second>, First, Second> {};

template <Encodable... Fields>
struct Codec<std::tuple<Fields...>> : detail::FieldsCodec<std::tuple<Fields...>, Fields...> {};

// A struct of numbers can be a value, but has no order to be a key.
template <detail::PlainData Struct>
struct Codec<Struct> {
  static constexpr uint32_t kWidth = sizeof(Struct);
  static constexpr bool kOrdered = false;
  template <bool kLast>
  static void Encode(const Struct& value, auto& out) {
    detail::AppendFixed(value, out);
  }
  template <bool kLast>
  static Struct Decode(Decoder& in) {
    return detail::Load<Struct>(in.Take(sizeof(Struct)));
  }
};

}  // namespace tusk::mr
