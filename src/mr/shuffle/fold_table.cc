#include "mr/shuffle/fold_table.h"

#include <algorithm>
#include <bit>

#define XXH_INLINE_ALL
#include <xxhash.h>

namespace tusk::mr {
namespace {

using detail::kVariable;
using detail::Load;
using detail::Records;
using detail::Store;

constexpr size_t kPrefetchDistance = 64;
constexpr size_t kLongestShortKey = 15;
constexpr uint64_t kLongTag = uint64_t{0xff} << 56;

struct alignas(32) KeyShape {
  uint64_t low_mask;
  uint64_t high_mask;
  uint64_t tag;
};

// By the size of a short key.
constexpr auto kKeyShapes = [] {
  std::array<KeyShape, kLongestShortKey + 1> shapes{};
  for (size_t size = 0; size < shapes.size(); ++size) {
    const __uint128_t mask = (__uint128_t{1} << 8 * size) - 1;
    shapes[size] = {static_cast<uint64_t>(mask), static_cast<uint64_t>(mask >> 64),
                    (size + 1) << 56};
  }
  return shapes;
}();

uint64_t HashShort(uint64_t low, uint64_t high) {
  const __uint128_t product =
      static_cast<__uint128_t>(low ^ 0x9e3779b97f4a7c15) * (high ^ 0xd6e8feb86659fd93);
  return static_cast<uint64_t>(product) ^ static_cast<uint64_t>(product >> 64);
}

[[gnu::noinline]] uint64_t HashLong(Text key) { return XXH3_64bits(key.data(), key.size()); }

Text LongKeyAt(uint64_t address) {
  const auto* const stored = std::bit_cast<const char*>(address);
  return {stored + sizeof(uint32_t), Load<uint32_t>(stored)};
}

}  // namespace

FoldTable::FoldTable(const detail::JobKernels& kernels)
    : kernels_(kernels),
      value_size_((size_t{kernels.map_output.value_width} + 7) / 8 * 8),
      is_wide_(value_size_ > detail::kWidestInEntry),
      entry_size_(sizeof(Key) + (is_wide_ ? sizeof(char*) : value_size_)) {}

uint64_t FoldTable::Hash(Key key) {
  return key.high >= kLongTag ? key.high << 8 : HashShort(key.low, key.high);
}

size_t FoldTable::SlotsFor(size_t records) const {
  return WouldGrow(records) ? std::bit_ceil(2 * (size_ + records)) : slots_;
}

size_t FoldTable::MemoryToAdd(const Records& records) const {
  const size_t slots = slots_ + (WouldGrow(records.count) ? SlotsFor(records.count) : 0);
  return slots * entry_size_ + long_keys_.memory() + wide_values_.memory() + records.Footprint();
}

size_t FoldTable::SlotsWithin(size_t memory) const {
  const size_t outside = (long_keys_.memory() + wide_values_.memory()) / (2 * size_ + 1);
  return std::bit_floor(std::max<size_t>(memory / (entry_size_ + outside + 1), 2));
}

void FoldTable::Grow(size_t slots) {
  const detail::Buffer old = std::exchange(entries_, detail::Buffer::Zeroed(slots * entry_size_));
  const size_t old_slots = std::exchange(slots_, slots);
  shift_ = std::countl_zero(slots - 1);
  for (size_t i = 0; i < old_slots; ++i) {
    const char* const entry = old.data() + i * entry_size_;
    const auto key = Load<Key>(entry);
    if (key.high == 0) continue;
    size_t slot = Hash(key) >> shift_;
    while (Load<Key>(entries_.data() + slot * entry_size_).high != 0)
      slot = (slot + 1) & (slots - 1);
    char* const to = entries_.data() + slot * entry_size_;
    for (size_t at = 0; at < entry_size_; at += 8) Store(to + at, Load<uint64_t>(entry + at));
  }
}

void FoldTable::Add(const Records& records) {
  if (records.count == 0) return;
  if (WouldGrow(records.count)) Grow(SlotsFor(records.count));
  records.keys.width == kVariable ? HashKeys<false>(records) : HashKeys<true>(records);
  const size_t strays = FindStrays(records.count);
  for (size_t i = 0; i < strays; ++i) totals_[strays_[i]] = FindOrInsert(records, strays_[i]);
  if (is_wide_) FollowToWideValues(records.count);
  if (records.values.width > 0)
    kernels_.fold(kernels_, totals_.data(), records.values.data, records.count);
}

template <bool kFixedWidth>
void FoldTable::HashKeys(const Records& records) {
  const detail::Column keys = records.keys;
  const size_t count = records.count;
  char* const first_total = entries_.data() + sizeof(Key);
  const size_t entry_size = entry_size_;
  const int shift = shift_;
  for (size_t i = 0; i < count; ++i) {
    const Text text =
        kFixedWidth ? Text(keys.data + i * keys.width, keys.width) : keys.At<kVariable>(i);
    Key key{};
    uint64_t hash = 0;
    if (text.size() <= kLongestShortKey) [[likely]] {
      const KeyShape& shape = kKeyShapes[text.size()];
      key.low = Load<uint64_t>(text.data()) & shape.low_mask;
      key.high = (Load<uint64_t>(text.data() + 8) & shape.high_mask) | shape.tag;
      hash = HashShort(key.low, key.high);
    } else {
      key.high = HashLong(text) | kLongTag;
      hash = Hash(key);
    }
    keys_[i] = key;
    totals_[i] = first_total + (hash >> shift) * entry_size;
  }
}

// A large table waits on memory, so entries are fetched well ahead. Nothing here branches on what
// it finds, since a wrong guess would throw away the fetches under way.
size_t FoldTable::FindStrays(size_t count) {
  const size_t entry_size = entry_size_;
  const auto prefetch = [&](size_t i) {
    __builtin_prefetch(totals_[i] - sizeof(Key));
    __builtin_prefetch(totals_[i] + entry_size - 1);  // A stray is usually in the next entry.
  };
  size_t strays = 0;
  const auto check = [&](size_t i) {
    const auto held = Load<Key>(totals_[i] - sizeof(Key));
    strays_[strays] = static_cast<uint16_t>(i);
    strays += ((held.low ^ keys_[i].low) | (held.high ^ keys_[i].high)) != 0 ? 1 : 0;
  };
  const size_t lead = std::min(count, kPrefetchDistance);
  for (size_t i = 0; i < lead; ++i) prefetch(i);
  for (size_t i = lead; i < count; ++i) {
    prefetch(i);
    check(i - lead);
  }
  for (size_t i = count - lead; i < count; ++i) check(i);
  return strays;
}

void FoldTable::FollowToWideValues(size_t count) {
  for (size_t i = 0; i < count; ++i) {
    if (totals_[i] != nullptr) totals_[i] = Load<char*>(totals_[i]);
  }
}

inline char* FoldTable::FindOrInsert(const Records& records, size_t index) {
  const Key key = keys_[index];
  for (char* entry = totals_[index] - sizeof(Key);;) {
    const auto held = Load<Key>(entry);
    // The low half of a long key is an address when held, and zero here.
    if (held.high == key.high &&
        (held.low == key.low ||
         (key.high >= kLongTag && LongKeyAt(held.low) == records.keys[index]))) {
      return entry + sizeof(Key);
    }
    if (held.high == 0) return Insert(entry, key, records, index);
    entry += entry_size_;
    if (entry == entries_.data() + slots_ * entry_size_) entry = entries_.data();
  }
}

// Returns null, since a first value is already its own total.
[[gnu::noinline]] char* FoldTable::Insert(char* entry, Key key, const Records& records,
                                          size_t index) {
  if (key.high >= kLongTag) key.low = std::bit_cast<uint64_t>(Keep(records.keys[index]));
  const Text value = records.values[index];
  Store(entry, key);
  char* const total = is_wide_ ? wide_values_.Allocate(value_size_) : entry + sizeof(Key);
  if (is_wide_) Store(entry + sizeof(Key), total);
  for (size_t at = 0; at < value.size(); at += 8)
    Store(total + at, Load<uint64_t>(value.data() + at));
  ++size_;
  return nullptr;
}

char* FoldTable::Arena::Allocate(size_t size) {
  if (buffers_.empty() || used_ + size > buffers_.back().capacity()) {
    constexpr size_t kSmallest = 4096;
    constexpr size_t kHugePage = size_t{2} << 20;
    const size_t capacity = std::max({size, kSmallest, memory_ / 4});
    const size_t huge_pages = (capacity + detail::kPadding + kHugePage - 1) / kHugePage;
    buffers_.emplace_back(memory_ < kHugePage / 2 ? capacity
                                                  : huge_pages * kHugePage - detail::kPadding);
    memory_ += buffers_.back().capacity();
    used_ = 0;
  }
  return buffers_.back().data() + std::exchange(used_, used_ + size);
}

const char* FoldTable::Keep(Text key) {
  char* const stored = long_keys_.Allocate(sizeof(uint32_t) + key.size());
  Store(stored, static_cast<uint32_t>(key.size()));
  key.copy(stored + sizeof(uint32_t), key.size());
  return stored;
}

void FoldTable::Drain(detail::RecordBuilder& out, size_t batch_size,
                      const std::function<void()>& on_full) {
  const size_t value_width = kernels_.map_output.value_width;
  const Text entries(entries_.data(), slots_ * entry_size_);
  out.keys.bytes().set_padded_source(entries);
  out.values.bytes().set_padded_source(entries);
  for (size_t slot = 0; slot < slots_; ++slot) {
    const char* const entry = entries.data() + slot * entry_size_;
    const auto key = Load<Key>(entry);
    if (is_wide_ && slot + kPrefetchDistance < slots_)
      __builtin_prefetch(Load<char*>(entry + kPrefetchDistance * entry_size_ + sizeof(Key)));
    if (key.high == 0) continue;
    out.Append(key.high >= kLongTag ? LongKeyAt(key.low) : Text(entry, (key.high >> 56) - 1),
               {is_wide_ ? Load<char*>(entry + sizeof(Key)) : entry + sizeof(Key), value_width});
    if (out.view().Footprint() + out.count >= batch_size) on_full();
  }
  out.keys.bytes().set_padded_source({});
  out.values.bytes().set_padded_source({});
  entries_ = {};
  long_keys_ = {};
  wide_values_ = {};
  slots_ = size_ = 0;
}

}  // namespace tusk::mr
