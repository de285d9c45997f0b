#pragma once

// Encoded records, stored as a column of keys and a column of values.

#include <cstddef>
#include <cstdint>
#include <cstring>

#include "tusk/detail/bits.h"
#include "tusk/detail/buffer.h"
#include "tusk/text.h"

namespace tusk::detail {

// The width of a column whose items differ in size.
inline constexpr uint32_t kVariable = UINT32_MAX;
// In place of a width that is fixed, but not until the job runs.
inline constexpr uint32_t kConfigured = kVariable - 1;

struct Layout {
  uint32_t key_width = kVariable;
  uint32_t value_width = kVariable;
};

// A view of byte strings that lie end to end in a padded buffer.
struct Column {
  const char* data = nullptr;
  const uint32_t* offsets = nullptr;  // One more than there are items. Unused at a fixed width.
  uint32_t width = 0;

  // For callers that know the width when they are compiled.
  template <uint32_t kWidth>
  Text At(size_t index) const {
    if constexpr (kWidth == kVariable) {
      return {data + offsets[index], offsets[index + 1] - offsets[index]};
    } else if constexpr (kWidth == kConfigured) {
      return {data + index * width, width};
    } else {
      return {data + index * kWidth, data + (index + 1) * kWidth};
    }
  }

  Text operator[](size_t index) const {
    return width == kVariable ? At<kVariable>(index) : Text(data + index * width, width);
  }

  Column From(size_t index) const {
    if (width == kVariable) return {data, offsets + index, width};
    return {data + index * width, nullptr, width};
  }

  // The bytes of the first `count` items.
  Text Bytes(size_t count) const {
    if (width == kVariable) return {data + offsets[0], offsets[count] - offsets[0]};
    return {data, count * width};
  }

  size_t Footprint(size_t count) const {
    return Bytes(count).size() + (width == kVariable ? count * sizeof(uint32_t) : 0);
  }
};

struct Records {
  Column keys;
  Column values;
  size_t count = 0;

  Records Slice(size_t begin, size_t end) const {
    return {keys.From(begin), values.From(begin), end - begin};
  }
  size_t Footprint() const { return keys.Footprint(count) + values.Footprint(count); }
};

// Bytes that grow at the end.
class ByteBuilder {
 public:
  ByteBuilder() { Grow(0); }

  // Returns room for `size` bytes and the padding; Advance then keeps some of them.
  char* Reserve(size_t size) {
    if (size > static_cast<size_t>(limit_ - end_)) [[unlikely]] {
      Grow(size);
    }
    return end_;
  }
  void Advance(size_t size) { end_ += size; }

  [[gnu::always_inline]] void Append(Text text) {
    char* const to = Reserve(text.size());
    const char* source = text.data();
    // Hides where the text came from, or GCC warns of a branch that a literal can never take.
    asm("" : "+r"(source));
    if (reinterpret_cast<uintptr_t>(source) - reinterpret_cast<uintptr_t>(padded_.data()) <
        padded_.size()) [[likely]] {
      CopyPadded(to, source, text.size());
    } else if (!text.empty()) {
      std::memcpy(to, text.data(), text.size());
    }
    end_ = to + text.size();
  }

  void Append(char byte) {
    char* const to = Reserve(1);
    *to = byte;
    end_ = to + 1;
  }

  // Names a padded buffer, so that appending from it is quicker. Reset it before that buffer goes.
  void set_padded_source(Text source) { padded_ = source; }
  // Within the room that has been reserved.
  void set_end(char* end) { end_ = end; }
  void Clear() { end_ = data(); }

  char* data() const { return buffer_.data(); }
  char* end() const { return end_; }
  size_t size() const { return static_cast<size_t>(end_ - data()); }
  Text view() const { return {data(), size()}; }

 private:
  void Grow(size_t extra);

  Buffer buffer_;
  char* end_ = nullptr;
  char* limit_ = nullptr;
  Text padded_;
};

// Stands in for a ByteBuilder where the room is known to be there.
struct InPlace {
  char* at;

  char* Reserve(size_t /*size*/) const { return at; }
  void Advance(size_t size) { at += size; }
  void Append(char byte) { *at++ = byte; }
};

// At a fixed width, item i is written in place, and the size of bytes() means nothing.
class ColumnBuilder {
 public:
  explicit ColumnBuilder(uint32_t width);

  ByteBuilder& bytes() { return bytes_; }
  // Ends item `index` of a variable-width column.
  void EndItem(size_t index) {
    offsets_.as<uint32_t>()[index + 1] = static_cast<uint32_t>(bytes_.size());
  }
  Column view() const { return {bytes_.data(), offsets_.as<uint32_t>(), width_}; }

 private:
  friend class RecordBuilder;

  void ReserveItems(size_t count, size_t extra);
  void Append(size_t count, const Column& from, size_t extra);
  void Gather(size_t count, const Column& from, const uint32_t* order, size_t extra);

  ByteBuilder bytes_;
  Buffer offsets_;
  uint32_t width_;
};

// Records that grow at the end. A view is valid until the next change.
class RecordBuilder {
 public:
  explicit RecordBuilder(Layout layout) : keys(layout.key_width), values(layout.value_width) {}

  // Makes room for the offsets, or the fixed-width bytes, of `extra` more records.
  void ReserveRecords(size_t extra);
  void Append(Text key, Text value);
  void Append(const Records& records);
  // Appends records[order[0]], records[order[1]] and so on.
  void Gather(const Records& records, const uint32_t* order, size_t extra);
  void Clear();

  Records view() const { return {keys.view(), values.view(), count}; }

  ColumnBuilder keys;
  ColumnBuilder values;
  size_t count = 0;
};

}  // namespace tusk::detail
