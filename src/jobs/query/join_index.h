#pragma once

#include <vector>

#include "jobs/query/tuple.h"
#include "tusk/detail/loops.h"

namespace tusk::jobs::query {

uint64_t HashKey(Text key);

inline uint32_t PartitionOf(uint64_t hash, uint32_t partitions) {
  return static_cast<uint32_t>((hash & UINT16_MAX) * partitions >> 16);
}

// The hash table of a hash join. It indexes side files, one for each partition that is resident.
// Their lines are a key, kDivider, and what the row carries, and those of one key are together.
class JoinIndex {
 public:
  static constexpr uint64_t kBytesPerKey = 32;  // At the most.

  static std::string SideFileName(uint32_t partition);

  // For TaskContext::Shared.
  template <class Context>
  explicit JoinIndex(Context& context) {
    Build(context.config(), [&context](Text name) { return context.SideFile(name); });
  }

  bool IsResident(uint64_t hash) const {
    return (resident_ >> PartitionOf(hash, partitions_) & 1) != 0;
  }

  // Each starts to fetch what ForEachMatch will read. The second needs what the first fetches.
  // GCC would drop a call that does nothing else.
  [[gnu::always_inline]] void FetchSlot(uint64_t hash) const {
    __builtin_prefetch(slots_ + (hash >> shift_));
  }
  [[gnu::always_inline]] void FetchLine(uint64_t hash) const {
    const size_t slot = FindSlot(hash >> shift_, hash);
    if (slots_[slot] == 0) return;
    const char* const line = files_[PartitionOf(hash, partitions_)].data() + OffsetAt(slot);
    __builtin_prefetch(line);
    __builtin_prefetch(line + 64);
  }

  // Calls `visit` with what each row of that key carries, in order, and returns whether there was
  // one.
  bool ForEachMatch(Text key, uint64_t hash, const auto& visit) const {
    const Text file = files_[PartitionOf(hash, partitions_)];
    for (size_t slot = FindSlot(hash >> shift_, hash); slots_[slot] != 0;
         slot = FindSlot(After(slot), hash)) {
      const size_t offset = OffsetAt(slot);
      if (!HasKey(file.substr(offset), key)) continue;
      for (Text rest = file.substr(offset); HasKey(rest, key);) {
        const Halves line = Cut(rest.substr(key.size() + 1), '\n');
        visit(line.head);
        rest = line.tail;
      }
      return true;
    }
    return false;
  }

 private:
  static constexpr int kOffsetBits = 40;
  static constexpr uint64_t kOffsetMask = (uint64_t{1} << kOffsetBits) - 1;

  // It has the bits that choose the partition, so a slot with an equal tag is of the same file.
  static uint64_t TagOf(uint64_t hash) { return hash << kOffsetBits >> kOffsetBits; }
  static bool HasKey(Text line, Text key) {
    return line.size() > key.size() && line[key.size()] == kDivider &&
           detail::EqualPadded(line.substr(0, key.size()), key);
  }

  size_t After(size_t slot) const { return (slot + 1) & UINT64_MAX >> shift_; }
  size_t OffsetAt(size_t slot) const { return (slots_[slot] & kOffsetMask) - 1; }
  // The first from `slot` on that is empty, or has the hash's tag.
  size_t FindSlot(size_t slot, uint64_t hash) const {
    while (slots_[slot] != 0 && slots_[slot] >> kOffsetBits != TagOf(hash)) slot = After(slot);
    return slot;
  }

  void Build(const Config& config, const std::function<Text(Text name)>& side_file);

  uint64_t resident_ = 0;
  uint32_t partitions_ = 1;
  std::vector<Text> files_;
  detail::Buffer memory_;
  uint64_t* slots_ = nullptr;  // A tag, and the offset of the key's first line plus one.
  int shift_ = 0;
};

// Looks up rows of the streamed side, some at a time, so that their waits for memory overlap.
class Prober {
 public:
  Prober(const Plan& plan, auto& context)
      : keys_(plan.query.join_keys[plan.streamed_side]),
        index_(context.config().GetInt(kResidentProperty, 0) == 0
                   ? nullptr
                   : &context.template Shared<JoinIndex>()) {}

  // Null unless this is a hash join.
  const JoinIndex* index() const { return index_; }

  // Returns whether it is time to flush.
  bool Add(const Tuple& tuple) {
    Waiting& row = waiting_[count_++];
    const size_t begin = bytes_.size();
    Pack(tuple.cells.data(), keys_, bytes_);
    row.key_end = bytes_.size();
    tuple.PackCarried(bytes_);
    row.end = bytes_.size();
    row.hash = HashKey(bytes_.view().substr(begin, row.key_end - begin));
    index_->FetchSlot(row.hash);
    constexpr size_t kMostBytes = 64 << 10;
    return count_ == waiting_.size() || row.end > kMostBytes;
  }

  // Calls `visit` with each row's key, its hash, and what it carries, in order.
  void Flush(const auto& visit) {
    const std::span rows(waiting_.data(), std::exchange(count_, 0));
    for (const Waiting& row : rows) index_->FetchLine(row.hash);
    for (const char* at = bytes_.data(); const Waiting& row : rows) {
      const Text key(at, bytes_.data() + row.key_end);
      at = bytes_.data() + row.end;
      visit(key, row.hash, Text(key.end(), at));
    }
    bytes_.Clear();
  }

 private:
  struct Waiting {
    size_t key_end;
    size_t end;
    uint64_t hash;
  };

  const Columns& keys_;
  const JoinIndex* index_;
  mr::TextBuilder bytes_;
  std::array<Waiting, 32> waiting_{};
  size_t count_ = 0;
};

}  // namespace tusk::jobs::query
