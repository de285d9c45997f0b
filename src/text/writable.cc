#include "text/writable.h"

#include <algorithm>
#include <array>
#include <bit>
#include <charconv>
#include <cmath>

#include "base/strings.h"
#include "tusk/bytes.h"
#include "tusk/error.h"
#include "tusk/numbers.h"

namespace tusk {
namespace {

using detail::ByteBuilder;

// A first byte from here up is the whole number. One below says how many bytes follow, counting
// down from here for a positive number, and from kNegativeBase for the complement of a negative.
constexpr int kPositiveBase = -112;
constexpr int kNegativeBase = -120;

[[noreturn]] void ThrowBadObject() {
  throw Error(ErrorCode::kCorrupt, "a record is damaged; fetch or make the file again");
}

Text Exactly(Text bytes, uint64_t size) {
  if (bytes.size() != size) ThrowBadObject();
  return bytes;
}

template <class Float>
std::string PrintAsJava(Float value) {
  if (std::isnan(value)) return "NaN";
  if (std::isinf(value)) return value < 0 ? "-Infinity" : "Infinity";
  const bool is_plain = value == 0 || (std::abs(value) >= Float(1e-3) && std::abs(value) < 1e7);
  std::array<char, detail::kMaxNumberSize> text{};
  char* const end =
      std::to_chars(text.begin(), text.end(), value,
                    is_plain ? std::chars_format::fixed : std::chars_format::scientific)
          .ptr;
  const Halves parts = Cut({text.data(), end}, 'e');
  return Concat(parts.head, parts.head.contains('.') ? "" : ".0",
                is_plain ? "" : Concat("E", ParseInt(parts.tail).value()));
}

void PrintInteger(int64_t value, ByteBuilder& out) {
  out.set_end(detail::WriteSigned(out.Reserve(detail::kMaxNumberSize), value));
}

template <class Number, class Bits>
void PrintNumber(Text bytes, ByteBuilder& out) {
  const auto value =
      std::bit_cast<Number>(detail::LoadBigEndian<Bits>(Exactly(bytes, sizeof(Bits)).data()));
  if constexpr (std::is_floating_point_v<Number>) {
    out.Append(JavaNumber(value));
  } else {
    PrintInteger(value, out);
  }
}

void PrintVarInt(Text bytes, ByteBuilder& out) {
  PrintInteger(TakeVarInt(bytes), out);
  Exactly(bytes, 0);
}

void PrintText(Text bytes, ByteBuilder& out) {
  const int64_t size = TakeVarInt(bytes);
  out.Append(Exactly(bytes, size));
}

template <bool kRaw>
void PrintBytes(Text bytes, ByteBuilder& out) {
  const auto size = detail::LoadBigEndian<uint32_t>(TakeBytes(bytes, sizeof(uint32_t)).data());
  Exactly(bytes, size);
  kRaw ? out.Append(bytes) : out.Append(SpacedHex(bytes));
}

struct StockType {
  Text name;
  WritablePrinter print;
};

constexpr std::array kStockTypes = {
    StockType{"Text", PrintText},
    StockType{"BytesWritable", PrintBytes<false>},
    StockType{"NullWritable", [](Text /*bytes*/, ByteBuilder& out) { out.Append("(null)"); }},
    StockType{"BooleanWritable",
              [](Text bytes, ByteBuilder& out) {
                out.Append(Exactly(bytes, 1)[0] == 0 ? "false" : "true");
              }},
    StockType{"ByteWritable", PrintNumber<int8_t, uint8_t>},
    StockType{"ShortWritable", PrintNumber<int16_t, uint16_t>},
    StockType{"IntWritable", PrintNumber<int32_t, uint32_t>},
    StockType{"LongWritable", PrintNumber<int64_t, uint64_t>},
    StockType{"FloatWritable", PrintNumber<float, uint32_t>},
    StockType{"DoubleWritable", PrintNumber<double, uint64_t>},
    StockType{"VIntWritable", PrintVarInt},
    StockType{"VLongWritable", PrintVarInt},
};

}  // namespace

void AppendInt32(std::string& out, size_t value) { out += ToBytes(static_cast<uint32_t>(value)); }

void AppendVarInt(std::string& out, int64_t value) {
  if (value >= kPositiveBase && value <= INT8_MAX) return out.push_back(static_cast<char>(value));
  const auto magnitude = static_cast<uint64_t>(value < 0 ? ~value : value);
  int size = static_cast<int>(std::bit_width(magnitude) + 7) / 8;
  out += static_cast<char>((value < 0 ? kNegativeBase : kPositiveBase) - size);
  while (size-- > 0) out += static_cast<char>(magnitude >> 8 * size);
}

void AppendWritableText(std::string& out, Text text) {
  AppendVarInt(out, static_cast<int64_t>(text.size()));
  out += text;
}

size_t VarIntSize(char first) {
  const int mark = int{static_cast<int8_t>(first)};
  if (mark >= kPositiveBase) return 1;
  return 1 + (mark < kNegativeBase ? kNegativeBase : kPositiveBase) - mark;
}

Text TakeBytes(Text& bytes, uint64_t size) {
  if (size > bytes.size()) ThrowBadObject();
  return std::exchange(bytes, bytes.substr(size)).substr(0, size);
}

int64_t TakeVarInt(Text& bytes) {
  const char first = TakeBytes(bytes, 1).front();
  const auto mark = static_cast<int8_t>(first);
  if (mark >= kPositiveBase) return mark;
  uint64_t magnitude = 0;
  for (const char byte : TakeBytes(bytes, VarIntSize(first) - 1)) {
    magnitude = magnitude << 8 | static_cast<uint8_t>(byte);
  }
  return static_cast<int64_t>(mark < kNegativeBase ? ~magnitude : magnitude);
}

std::string JavaNumber(double value) { return PrintAsJava(value); }
std::string JavaNumber(float value) { return PrintAsJava(value); }

std::string SpacedHex(Text bytes) {
  std::string text;
  for (const char byte : bytes) text += Concat(text.empty() ? "" : " ", HexByte(byte));
  return text;
}

WritablePrinter PrinterOfWritable(Text class_name, bool raw_bytes) {
  if (!class_name.starts_with(kWritablePackage)) return nullptr;
  class_name.remove_prefix(kWritablePackage.size());
  if (raw_bytes && class_name == "BytesWritable") return PrintBytes<true>;
  const auto* const type = std::ranges::find(kStockTypes, class_name, &StockType::name);
  return type == kStockTypes.end() ? nullptr : type->print;
}

}  // namespace tusk
