#pragma once

// Protocol Buffers by field number, on protozero. The callers hold the messages' definitions.

#include <cstdint>
#include <string>
#include <vector>

#include "tusk/text.h"

namespace tusk {

class ProtoWriter {
 public:
  // Of any unsigned type, or an enum.
  ProtoWriter& Number(uint32_t field, uint64_t value);
  ProtoWriter& Flag(uint32_t field, bool value) { return Number(field, value ? 1 : 0); }
  ProtoWriter& Signed(uint32_t field, int64_t value);  // sint32 or sint64.
  ProtoWriter& Fixed32(uint32_t field, uint32_t value);
  ProtoWriter& Fixed64(uint32_t field, uint64_t value);
  ProtoWriter& Bytes(uint32_t field, Text value);
  ProtoWriter& Message(uint32_t field, const ProtoWriter& value) {
    return Bytes(field, value.bytes_);
  }

  const std::string& bytes() const { return bytes_; }
  // After its size.
  std::string Delimited() const;

 private:
  std::string bytes_;
};

// A view of a message. A field that is absent reads as zero, or as empty.
class ProtoReader {
 public:
  // Each throws kCorrupt if the bytes are no message.
  explicit ProtoReader(Text bytes);
  static ProtoReader TakeDelimited(Text& bytes);

  Text bytes() const { return bytes_; }
  bool Has(uint32_t field) const { return Find(field) != nullptr; }
  uint64_t Number(uint32_t field) const;  // Fixed or not.
  int64_t Signed(uint32_t field) const;
  Text Bytes(uint32_t field) const;
  ProtoReader Message(uint32_t field) const { return ProtoReader(Bytes(field)); }

  // Of a repeated field. Numbers may be packed.
  std::vector<uint64_t> AllNumbers(uint32_t field) const;
  std::vector<Text> AllBytes(uint32_t field) const;

 private:
  struct Field {
    uint32_t number = 0;
    uint64_t value = 0;
    Text bytes{};  // Null unless it has a length.
  };

  const Field* Find(uint32_t field) const;

  Text bytes_;
  std::vector<Field> fields_;
};

}  // namespace tusk
