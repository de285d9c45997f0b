#pragma once

#include <memory>
#include <span>
#include <vector>

#include "fs/local/scratch_file.h"
#include "mr/shuffle/buffer_pool.h"
#include "tusk/detail/records.h"

namespace tusk::mr {

// Records, and whatever keeps their memory alive.
struct Block {
  std::shared_ptr<const void> owner;
  detail::Records records;
};

// Sorted records of one partition, in memory or in a scratch file.
struct Extent {
  uint32_t partition = 0;
  Block block;  // Only the count is set if `file` is.
  ScratchFile* file = nullptr;
  uint64_t offset = 0;
  size_t size = 0;
};

// Sorted by partition and then by key, and never empty.
struct Run {
  std::vector<Extent> extents;

  bool resident() const { return extents.front().file == nullptr; }
  std::span<const Extent> Partition(uint32_t partition) const;
};

// A block is the offsets of its variable-width columns, then its keys, then its values.
size_t BlockSize(const detail::Records& records);
// Copies the records to `to`, which is aligned for offsets and padded, and returns the copy.
detail::Records WriteBlock(const detail::Records& records, char* to);
// The offsets must be in place; the bytes need not be.
detail::Records ViewBlock(const char* block, detail::Layout layout, size_t count);

Block LoadBlock(const Extent& extent, detail::Layout layout, BufferPool& pool);

}  // namespace tusk::mr
