#pragma once

// Thrift's binary protocol, by field number. The callers hold the structs' definitions.

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "tusk/text.h"

namespace tusk::serve::thrift {

inline constexpr size_t kLargestRequest = size_t{64} << 20;

enum class Type : uint8_t {
  kStop = 0,
  kBool = 2,
  kByte = 3,
  kDouble = 4,
  kI16 = 6,
  kI32 = 8,
  kI64 = 10,
  kBytes = 11,
  kStruct = 12,
  kMap = 13,
  kSet = 14,
  kList = 15,
};

// Anything that was read. A field that is absent reads as zero, or as empty.
// NOLINTNEXTLINE(misc-no-recursion): it is a tree.
struct Value {
  const Value& operator[](int16_t number) const;
  explicit operator bool() const { return type != Type::kStop; }

  Type type = Type::kStop;
  int16_t field = 0;
  int64_t number = 0;
  std::string bytes{};
  std::vector<Value> items{};  // Or fields.
};

struct Message {
  std::string name;
  int32_t sequence = 0;
  Value arguments;
  bool is_framed = false;
};

// With either transport. `read` fills what it is given, or throws. Throws kCorrupt or kLimit.
Message ReadMessage(const std::function<void(char* to, size_t size)>& read);

// Builds the answer to a message. Each value follows a Field, or is one of a List's or a Map's.
class Reply {
 public:
  // Unless `is_understood`, it is a TApplicationException.
  explicit Reply(const Message& request, bool is_understood = true);

  Reply& Field(int16_t number, Type type);
  Reply& Bool(bool value);
  Reply& I32(int32_t value);
  Reply& I64(int64_t value);
  Reply& Bytes(Text bytes, Text more = {}, Text rest = {});
  Reply& List(Type type, size_t count);
  Reply& Map(Type key, Type value, size_t count);
  Reply& EndStruct();

  // For a list whose count is known only later.
  size_t size() const { return bytes_.size(); }
  void SetCountBefore(size_t position, size_t count);

  Text Finish();

 private:
  std::string bytes_;
  bool is_framed_;
};

}  // namespace tusk::serve::thrift
