#include "jobs/query/join_index.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

#include "base/strings.h"

namespace tusk::jobs::query {

uint64_t HashKey(Text key) { return XXH3_64bits(key.data(), key.size()); }

std::string JoinIndex::SideFileName(uint32_t partition) { return Concat("held-", partition); }

void JoinIndex::Build(const Config& config, const std::function<Text(Text name)>& side_file) {
  resident_ = config.GetInt(kResidentProperty, 0);
  partitions_ = static_cast<uint32_t>(config.GetInt(kPartitionsProperty, 1));
  for (uint32_t i = 0; i < partitions_; ++i)
    files_.push_back((resident_ >> i & 1) != 0 ? side_file(SideFileName(i)) : "");

  const auto for_each_key = [this](const auto& visit) {
    for (const Text file : files_) {
      Text last;  // No key is empty.
      for (Text rest = file; !rest.empty(); rest = Cut(rest, '\n').tail) {
        const Text key = Cut(rest, kDivider).head;
        if (key != std::exchange(last, key)) visit(key, file.size() - rest.size());
      }
    }
  };
  size_t keys = 1;
  for_each_key([&keys](Text /*key*/, size_t /*offset*/) { ++keys; });
  const size_t slots = std::bit_ceil(2 * keys);
  memory_ = detail::Buffer::Zeroed(slots * sizeof(uint64_t));
  slots_ = memory_.as<uint64_t>();
  shift_ = std::countl_zero(slots - 1);
  for_each_key([this](Text key, size_t offset) {
    const uint64_t hash = HashKey(key);
    size_t slot = hash >> shift_;
    while (slots_[slot] != 0) slot = After(slot);
    slots_[slot] = TagOf(hash) << kOffsetBits | (offset + 1);
  });
}

}  // namespace tusk::jobs::query
