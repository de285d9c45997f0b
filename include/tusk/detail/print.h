#pragma once

// Records as lines of text, laid out as Hadoop's TextOutputFormat lays them out.

#include "tusk/context.h"
#include "tusk/numbers.h"

namespace tusk::detail {

inline void PrintSeparator(Text separator, ByteBuilder& out) {
  separator.size() == 1 ? out.Append(separator.front()) : out.Append(separator);
}

template <class T>
[[gnu::always_inline]] inline void Print(const T& item, Text separator, ByteBuilder& out) {
  if constexpr (std::is_same_v<T, bool>) {
    out.Append(item ? "true" : "false");
  } else if constexpr (std::is_same_v<T, char> || std::is_convertible_v<T, Text>) {
    out.Append(item);
  } else if constexpr (std::is_arithmetic_v<T>) {
    char* const begin = out.Reserve(kMaxNumberSize);
    char* end = nullptr;
    if constexpr (std::is_floating_point_v<T>) {
      end = WriteFloat(begin, item);
    } else if constexpr (std::is_signed_v<T>) {
      end = WriteSigned(begin, item);
    } else {
      end = WriteUnsigned(begin, item);
    }
    out.Advance(static_cast<size_t>(end - begin));
  } else if constexpr (requires { sizeof(std::tuple_size<T>); }) {
    std::apply(
        [&](const auto& first, const auto&... rest) {
          Print(first, separator, out);
          ((PrintSeparator(separator, out), Print(rest, separator, out)), ...);
        },
        item);
  } else if constexpr (!std::is_same_v<T, mr::Null>) {
    Print(item.value, separator, out);
  }
}

template <class Key, class Value>
void PrintRecords(const Records& batch, Text separator, ByteBuilder& out) {
  constexpr bool kHasKey = !std::is_same_v<Key, mr::Null>;
  constexpr bool kHasValue = !std::is_same_v<Value, mr::Null>;
  if constexpr (!kHasKey && !kHasValue) return;
  const Records records = batch;  // A local copy cannot alias the output.
  std::forward_list<std::string> unescaped;
  for (size_t i = 0; i < records.count; ++i) {
    Print(DecodeAt<Argument<Key>>(records.keys, i, unescaped), separator, out);
    if constexpr (kHasKey && kHasValue) PrintSeparator(separator, out);
    Print(DecodeAt<Argument<Value>>(records.values, i, unescaped), separator, out);
    out.Append('\n');
  }
}

template <class T>
void PrintItem(Text item, Text separator, ByteBuilder& out) {
  std::forward_list<std::string> unescaped;
  Print(DecodeItem<Argument<T>>(item, unescaped), separator, out);
}

}  // namespace tusk::detail
