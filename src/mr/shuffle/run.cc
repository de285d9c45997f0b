#include "mr/shuffle/run.h"

#include <algorithm>

namespace tusk::mr {
namespace {

using detail::Column;
using detail::kVariable;
using detail::Records;

size_t OffsetsSize(uint32_t width, size_t count) {
  return width == kVariable ? (count + 1) * sizeof(uint32_t) : 0;
}

}  // namespace

Records ViewBlock(const char* block, detail::Layout layout, size_t count) {
  Records records = {
      .keys = {.width = layout.key_width}, .values = {.width = layout.value_width}, .count = count};
  for (Column* column : {&records.keys, &records.values}) {
    if (column->width == kVariable) column->offsets = reinterpret_cast<const uint32_t*>(block);
    block += OffsetsSize(column->width, count);
  }
  records.keys.data = block;
  records.values.data = block + records.keys.Bytes(count).size();
  return records;
}

std::span<const Extent> Run::Partition(uint32_t partition) const {
  return std::ranges::equal_range(extents, partition, {}, &Extent::partition);
}

size_t BlockSize(const Records& records) {
  size_t size = 0;
  for (const Column& column : {records.keys, records.values}) {
    size += OffsetsSize(column.width, records.count) + column.Bytes(records.count).size();
  }
  return size;
}

Records WriteBlock(const Records& records, char* to) {
  const char* const block = to;
  const size_t count = records.count;
  for (const Column column : {records.keys, records.values}) {
    if (column.width != kVariable) continue;
    auto* const offsets = reinterpret_cast<uint32_t*>(to);
    const uint32_t first = column.offsets[0];
    for (size_t i = 0; i <= count; ++i) offsets[i] = column.offsets[i] - first;
    to += OffsetsSize(kVariable, count);
  }
  for (const Column& column : {records.keys, records.values}) {
    to += column.Bytes(count).copy(to, Text::npos);
  }
  return ViewBlock(block, {records.keys.width, records.values.width}, count);
}

Block LoadBlock(const Extent& extent, detail::Layout layout, BufferPool& pool) {
  if (extent.file == nullptr) return extent.block;
  const std::shared_ptr<detail::Buffer> buffer = pool.Take(extent.size);
  extent.file->Read(extent.offset, buffer->data(), extent.size);
  return {.owner = buffer,
          .records = ViewBlock(buffer->data(), layout, extent.block.records.count)};
}

}  // namespace tusk::mr
