#pragma once

#include <array>
#include <functional>
#include <vector>

#include "tusk/detail/task.h"

namespace tusk::mr {

// Folds the values of equal keys together as a mapper writes them. It is an open-addressing table,
// with short keys and narrow values inside their entries. One thread uses it.
class FoldTable {
 public:
  static constexpr size_t kMostRecords = detail::Task::kDrainRecords;

  explicit FoldTable(const detail::JobKernels& kernels);

  // Whether Add would grow the table, and how much memory it holds at the worst moment.
  bool WouldGrow(size_t records) const { return size_ + records > slots_ / 2; }
  size_t MemoryToAdd(const detail::Records& records) const;

  // The most slots that fit in `memory` once they are full of keys like those here.
  size_t SlotsWithin(size_t memory) const;
  void Grow(size_t slots);

  // Takes at most kMostRecords.
  void Add(const detail::Records& records);

  // Moves every entry to `out`, calling `on_full` to empty that each time it reaches `batch_size`.
  void Drain(detail::RecordBuilder& out, size_t batch_size, const std::function<void()>& on_full);

  size_t size() const { return size_; }

 private:
  // A short key is its bytes, zeros, and its size plus one. A long key is the address of its size
  // and bytes, then seven bytes of its hash and kLongTag. An empty slot is all zeros.
  struct Key {
    uint64_t low;
    uint64_t high;
  };

  // Memory that does not move.
  class Arena {
   public:
    char* Allocate(size_t size);
    size_t memory() const { return memory_; }

   private:
    std::vector<detail::Buffer> buffers_;
    size_t used_ = 0;  // Of the last buffer.
    size_t memory_ = 0;
  };

  static uint64_t Hash(Key key);
  size_t SlotsFor(size_t records) const;
  template <bool kFixedWidth>
  void HashKeys(const detail::Records& records);
  size_t FindStrays(size_t count);
  void FollowToWideValues(size_t count);
  char* FindOrInsert(const detail::Records& records, size_t index);
  char* Insert(char* entry, Key key, const detail::Records& records, size_t index);
  const char* Keep(Text key);

  const detail::JobKernels& kernels_;
  const size_t value_size_;
  const bool is_wide_;  // If so, an entry has its value's address, and empty slots cost little.
  const size_t entry_size_;
  detail::Buffer entries_;
  size_t slots_ = 0;
  int shift_ = 64;  // A hash's top bits choose its slot, so growing moves entries in order.
  size_t size_ = 0;

  Arena long_keys_;
  Arena wide_values_;

  // For the batch in hand.
  std::array<Key, kMostRecords> keys_{};
  std::array<char*, kMostRecords> totals_{};
  std::array<uint16_t, kMostRecords> strays_{};  // Records whose key is not in its home slot.
};

}  // namespace tusk::mr
