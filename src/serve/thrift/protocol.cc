// Integers are big-endian. The framed transport puts an int32 size before each message.
//
//   message: 0x8001 | kind (16) | name | sequence (32) | struct
//   struct: for each field, type (8) | number (16) | value; and then a zero
//   bytes: size (32) | bytes      list: type (8) | count (32) | values

#include "serve/thrift/protocol.h"

#include <algorithm>
#include <array>

#include "base/strings.h"
#include "tusk/bytes.h"
#include "tusk/error.h"

namespace tusk::serve::thrift {
namespace {

constexpr uint32_t kCall = 0x8001'0001;
constexpr uint32_t kAnswer = 0x8001'0002;
constexpr uint32_t kException = 0x8001'0003;
constexpr size_t kLargestReply = size_t{256} << 20;

// NOLINTBEGIN(misc-no-recursion): kDeepest bounds the depth.
class Reader {
 public:
  explicit Reader(const std::function<void(char*, size_t)>& read) : read_(read) {}

  Message TakeMessage() {
    Message message;
    auto word = Take<uint32_t>();
    // No frame is as large as the start of a message, or of an HTTP request, would make it.
    message.is_framed = word <= kLargestRequest;
    if (message.is_framed) {
      room_ = word;
      word = Take<uint32_t>();
    }
    if (word != kCall) Fail();
    message.name = TakeBytes();
    message.sequence = Take<int32_t>();
    message.arguments = TakeValue(Type::kStruct, 0);
    if (message.is_framed && room_ > 0) Fail();
    return message;
  }

 private:
  static constexpr int kDeepest = 8;
  static constexpr size_t kMostValues = 4'000'000;

  Value TakeValue(Type type, int depth) {
    if (depth > kDeepest || ++values_ > kMostValues) FailAsTooLarge();
    Value value = {.type = type};
    if (type == Type::kStruct) {
      for (Type next = TakeType(); next != Type::kStop; next = TakeType()) {
        const auto field = Take<int16_t>();
        value.items.emplace_back(TakeValue(next, depth + 1)).field = field;
      }
    } else if (type == Type::kList || type == Type::kSet || type == Type::kMap) {
      const Type first = TakeType();
      const Type second = type == Type::kMap ? TakeType() : Type::kStop;
      for (auto count = Take<uint32_t>(); count > 0; --count) {
        value.items.push_back(TakeValue(first, depth + 1));
        if (type == Type::kMap) value.items.push_back(TakeValue(second, depth + 1));
      }
    } else if (type == Type::kBytes) {
      value.bytes = TakeBytes();
    } else {
      value.number = TakeNumber(type);
    }
    return value;
  }

  int64_t TakeNumber(Type type) {
    if (type == Type::kBool || type == Type::kByte) return Take<uint8_t>();
    if (type == Type::kI16) return Take<int16_t>();
    if (type == Type::kI32) return Take<int32_t>();
    if (type != Type::kI64 && type != Type::kDouble) Fail();
    return Take<int64_t>();
  }

  std::string TakeBytes() {
    const auto size = Take<uint32_t>();
    Spend(size);
    std::string bytes(size, '\0');
    read_(bytes.data(), size);
    return bytes;
  }

  Type TakeType() { return static_cast<Type>(Take<uint8_t>()); }

  template <class Number>
  Number Take() {
    std::array<char, sizeof(Number)> bytes{};
    Spend(bytes.size());
    read_(bytes.data(), bytes.size());
    return FromBytes<Number>({bytes.data(), bytes.size()});
  }

  void Spend(size_t size) {
    if (size > room_) FailAsTooLarge();
    room_ -= size;
  }

  [[noreturn]] static void Fail() {
    throw Error(ErrorCode::kCorrupt,
                "a request is too large, or is not in Thrift's binary protocol");
  }
  [[noreturn]] static void FailAsTooLarge() {
    throw Error(ErrorCode::kLimit,
                Concat("a request may have at most ", FormatBytes(kLargestRequest), " and ",
                       kMostValues, " values"));
  }

  const std::function<void(char*, size_t)>& read_;
  size_t room_ = kLargestRequest;
  size_t values_ = 0;
};
// NOLINTEND(misc-no-recursion)

}  // namespace

const Value& Value::operator[](int16_t number) const {
  static const Value absent;
  const auto found = std::ranges::find(items, number, &Value::field);
  return found == items.end() || type != Type::kStruct ? absent : *found;
}

Message ReadMessage(const std::function<void(char* to, size_t size)>& read) {
  return Reader(read).TakeMessage();
}

Reply::Reply(const Message& request, bool is_understood) : is_framed_(request.is_framed) {
  I32(0)
      .I32(static_cast<int32_t>(is_understood ? kAnswer : kException))
      .Bytes(request.name)
      .I32(request.sequence);
}

Reply& Reply::Field(int16_t number, Type type) {
  (bytes_ += static_cast<char>(type)) += ToBytes(number);
  return *this;
}

Reply& Reply::Bool(bool value) {
  bytes_ += static_cast<char>(value);
  return *this;
}

Reply& Reply::I32(int32_t value) {
  bytes_ += ToBytes(value);
  return *this;
}

Reply& Reply::I64(int64_t value) {
  bytes_ += ToBytes(value);
  return *this;
}

Reply& Reply::Bytes(Text bytes, Text more, Text rest) {
  const size_t size = bytes.size() + more.size() + rest.size();
  if (bytes_.size() + size > kLargestReply)
    throw Error(ErrorCode::kLimit, Concat("an answer may have at most ", FormatBytes(kLargestReply),
                                          "; ask for fewer rows at once"));
  I32(static_cast<int32_t>(size)).bytes_.append(bytes).append(more).append(rest);
  return *this;
}

Reply& Reply::List(Type type, size_t count) {
  bytes_ += static_cast<char>(type);
  return I32(static_cast<int32_t>(count));
}

Reply& Reply::Map(Type key, Type value, size_t count) {
  bytes_ += static_cast<char>(key);
  return List(value, count);
}

Reply& Reply::EndStruct() { return Bool(false); }

void Reply::SetCountBefore(size_t position, size_t count) {
  bytes_.replace(position - sizeof(int32_t), sizeof(int32_t), ToBytes(static_cast<int32_t>(count)));
}

Text Reply::Finish() {
  EndStruct();
  SetCountBefore(sizeof(int32_t), bytes_.size() - sizeof(int32_t));
  return Text(bytes_).substr(is_framed_ ? 0 : sizeof(int32_t));
}

}  // namespace tusk::serve::thrift
