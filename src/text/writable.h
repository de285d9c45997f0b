#pragma once

// How Hadoop serialises its stock types, and how Java prints them.

#include <cstdint>
#include <string>

#include "tusk/detail/records.h"

namespace tusk {

// Big-endian.
void AppendInt32(std::string& out, size_t value);
// Hadoop's variable-length integer.
void AppendVarInt(std::string& out, int64_t value);
// As Hadoop's Text: its size, then its bytes.
void AppendWritableText(std::string& out, Text text);

// Of the variable-length integer that starts with `first`.
size_t VarIntSize(char first);
// Each takes from the front of `bytes`, and throws kCorrupt if there are too few.
Text TakeBytes(Text& bytes, uint64_t size);
int64_t TakeVarInt(Text& bytes);

// As Java's toString, such as "1.0" and "1.0E7".
std::string JavaNumber(double value);
std::string JavaNumber(float value);

// As BytesWritable prints, such as "41 00 ff".
std::string SpacedHex(Text bytes);

inline constexpr Text kWritablePackage = "org.apache.hadoop.io.";

// Appends the text of one serialised object, or throws kCorrupt.
using WritablePrinter = void (*)(Text bytes, detail::ByteBuilder& out);

// Null unless the class is a stock one. With `raw_bytes`, a BytesWritable is not printed in hex.
WritablePrinter PrinterOfWritable(Text class_name, bool raw_bytes);

}  // namespace tusk
