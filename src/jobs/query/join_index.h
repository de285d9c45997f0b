#pragma once

#include <vector>

#include "jobs/query/packed_fields.h"
#include "jobs/query/plan.h"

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

  // Calls `visit` with what each row of that key carries, in order, and returns whether there was
  // one.
  bool ForEachMatch(Text key, uint64_t hash, const auto& visit) const {
    const Text file = files_[PartitionOf(hash, partitions_)];
    for (size_t slot = hash >> shift_; slots_[slot] != 0; slot = (slot + 1) & (slots_.size() - 1)) {
      if (slots_[slot] >> kOffsetBits != TagOf(hash)) continue;
      const size_t offset = (slots_[slot] & kOffsetMask) - 1;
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
    return line.size() > key.size() && line[key.size()] == kDivider && line.starts_with(key);
  }

  void Build(const Config& config, const std::function<Text(Text name)>& side_file);

  uint64_t resident_ = 0;
  uint32_t partitions_ = 1;
  std::vector<Text> files_;
  std::vector<uint64_t> slots_;  // A tag, and the offset of the key's first line plus one.
  int shift_ = 0;
};

// Looks up rows of the streamed side.
class Prober {
 public:
  Prober(const Plan& plan, auto& context)
      : keys_(plan.query.join_keys[plan.streamed_side]),
        index_(context.config().GetInt(kResidentProperty, 0) == 0
                   ? nullptr
                   : &context.template Shared<JoinIndex>()) {}

  // Returns false if the row's partition is not resident.
  bool Aim(const Text* cells) {
    if (index_ == nullptr) return false;
    key_.Clear();
    Pack(cells, keys_, key_);
    hash_ = HashKey(key_.view());
    return index_->IsResident(hash_);
  }

  bool ForEachMatch(const auto& visit) const {
    return index_->ForEachMatch(key_.view(), hash_, visit);
  }

 private:
  const Columns& keys_;
  const JoinIndex* index_;
  mr::TextBuilder key_;
  uint64_t hash_ = 0;
};

}  // namespace tusk::jobs::query
