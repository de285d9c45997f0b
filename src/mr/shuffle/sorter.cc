#include "mr/shuffle/sorter.h"

#include <algorithm>
#include <bit>
#include <numeric>

#include "base/simd.h"

namespace tusk::mr {
namespace {

using detail::kVariable;
using detail::Load;

// In the order, marks a record whose key equals the one before it.
constexpr uint32_t kRepeat = uint32_t{1} << 31;

void SortEntries(uint64_t* entries, size_t count) {
  constexpr size_t kFew = 8;  // Fewer than a vector sort is worth starting for.
  if (count > kFew) return Simd().sort(entries, count);
  for (size_t i = 1; i < count; ++i) {
    // An insertion with no branch on the data.
    uint64_t entry = entries[i];
    for (size_t j = 0; j < i; ++j) {
      const uint64_t other = entries[j];
      entries[j] = std::min(entry, other);
      entry = std::max(entry, other);
    }
    entries[i] = entry;
  }
}

// How far two padded texts agree, if they do up to `from`, looking no further than `limit`.
size_t Agreement(const char* a, const char* b, size_t from, size_t limit) {
  for (; from < limit; from += 8) {
    const uint64_t difference = Load<uint64_t>(a + from) ^ Load<uint64_t>(b + from);
    if (difference != 0) return std::min(limit, from + std::countr_zero(difference) / size_t{8});
  }
  return limit;
}

// Most ties are of two keys, which agree up to `depth`. Returns 1 if they are equal.
size_t OrderPair(Text a, Text b, size_t depth, uint32_t* order) {
  const size_t common = std::min(a.size(), b.size());
  const size_t at = Agreement(a.data(), b.data(), depth, common);
  const size_t left = at < common ? static_cast<unsigned char>(a.data()[at]) : a.size();
  const size_t right = at < common ? static_cast<unsigned char>(b.data()[at]) : b.size();
  const uint32_t first = order[0];
  const uint32_t second = order[1];
  order[0] = left > right ? second : first;
  order[1] = (left > right ? first : second) | (left == right ? kRepeat : 0);
  return left == right ? 1 : 0;
}

}  // namespace

Records Sorter::Sort(std::span<const Records> slices) {
  size_t count = 0;
  for (const Records& slice : slices) count += slice.count;
  sorted_.Clear();
  if (count == 0) return sorted_.view();

  const detail::Layout layout = kernels_.map_output;
  if (layout.value_width == 0 && (layout.key_width == 8 || layout.key_width == 4)) {
    SortIntegers(slices, count);
    return sorted_.view();
  }

  Records records = slices.front();
  if (slices.size() > 1) {
    joined_.Clear();
    for (const Records& slice : slices) joined_.Append(slice);
    records = joined_.view();
  }
  if (IsSorted(records)) return records;
  layout.key_width == kVariable ? FindOrder<false>(records) : FindOrder<true>(records);
  GatherAndFold(records);
  return sorted_.view();
}

void Sorter::SortIntegers(std::span<const Records> slices, size_t count) {
  key_bytes_.clear();
  for (const Records& slice : slices) key_bytes_.push_back(slice.keys.Bytes(slice.count));
  sorted_.ReserveRecords(count);
  const auto sort =
      kernels_.map_output.key_width == 8 ? Simd().sort_encoded64 : Simd().sort_encoded32;
  sorted_.count = sort(key_bytes_, /*drop_repeats=*/kernels_.fold != nullptr,
                       entries_.Reserve<uint64_t>(count), sorted_.keys.bytes().data());
}

bool Sorter::IsSorted(const Records& records) const {
  const int most_allowed = kernels_.fold == nullptr ? 0 : -1;  // Equal keys must be folded.
  for (size_t i = 1; i < records.count; ++i) {
    if (records.keys[i - 1].compare(records.keys[i]) > most_allowed) return false;
  }
  return true;
}

// Each round packs a few bytes of every key, how many it had left, and its record's index into one
// integer, and sorts those. Keys that tie go round again, past whatever else they have in common.
template <bool kFixedWidth>
void Sorter::FindOrder(const Records& records) {
  const detail::Column keys = records.keys;
  const auto key_at = [keys](uint32_t index) {
    return kFixedWidth ? Text(keys.data + size_t{index} * keys.width, keys.width)
                       : keys.At<kVariable>(index);
  };
  const auto count = static_cast<uint32_t>(records.count);
  constexpr int kLeftBits = 3;
  const size_t step = std::min<size_t>(6, (64 - kLeftBits - std::bit_width(count)) / 8);
  const size_t index_bits = 64 - kLeftBits - 8 * step;
  const uint64_t index_mask = (uint64_t{1} << index_bits) - 1;

  auto* const entries = entries_.Reserve<uint64_t>(count);
  auto* const order = order_.Reserve<uint32_t>(count);
  std::iota(order, order + count, 0);
  repeats_ = 0;
  ties_.assign(1, {0, count, 0});
  while (!ties_.empty()) {
    const Tie tie = ties_.back();
    ties_.pop_back();

    const Text first = key_at(order[tie.begin]);
    size_t depth = first.size();
    for (uint32_t i = tie.end - 1; i > tie.begin && depth > tie.depth; --i) {
      const Text key = key_at(order[i]);
      depth = Agreement(first.data(), key.data(), tie.depth, std::min(depth, key.size()));
    }

    for (uint32_t i = tie.begin; i < tie.end; ++i) {
      const Text key = key_at(order[i]);
      const size_t left = std::min(key.size() - depth, step + 1);
      const uint64_t wanted = ~(~uint64_t{0} >> 8 * std::min(left, step));
      entries[i] = (std::byteswap(Load<uint64_t>(key.data() + depth)) & wanted) |
                   left << index_bits | order[i];
    }
    SortEntries(entries + tie.begin, tie.end - tie.begin);

    for (uint32_t begin = tie.begin, end = 0; begin < tie.end; begin = end) {
      const uint64_t digits = entries[begin] >> index_bits;
      const bool goes_on = (digits & ((1 << kLeftBits) - 1)) > step;
      order[begin] = static_cast<uint32_t>(entries[begin] & index_mask);
      for (end = begin + 1; end < tie.end && entries[end] >> index_bits == digits; ++end) {
        order[end] = static_cast<uint32_t>(entries[end] & index_mask) | (goes_on ? 0 : kRepeat);
      }
      if (end - begin == 1) continue;
      if (goes_on && end - begin == 2) {
        repeats_ +=
            OrderPair(key_at(order[begin]), key_at(order[begin + 1]), depth + step, order + begin);
      } else if (goes_on) {
        ties_.push_back({begin, end, static_cast<uint32_t>(depth + step)});
      } else {
        repeats_ += end - begin - 1;
      }
    }
  }
}

void Sorter::GatherAndFold(const Records& records) {
  auto* const order = order_.as<uint32_t>();
  if (kernels_.fold == nullptr || repeats_ == 0) {
    for (size_t i = 0; i < records.count; ++i) order[i] &= ~kRepeat;
    return sorted_.Gather(records, order, records.count);
  }
  // The fold reads the values where they are, so say where each one's total will be.
  const size_t width = kernels_.map_output.value_width;
  sorted_.ReserveRecords(records.count - repeats_);
  char* const sorted_values = sorted_.values.bytes().data();
  char** const totals = entries_.as<char*>();
  size_t kept = 0;
  for (size_t i = 0; i < records.count; ++i) {
    const bool repeat = (order[i] & kRepeat) != 0;
    const uint32_t index = order[i] & ~kRepeat;
    if (width > 0) totals[index] = repeat ? sorted_values + (kept - 1) * width : nullptr;
    order[kept] = index;
    kept += repeat ? 0 : 1;
  }
  sorted_.Gather(records, order, kept);
  if (width > 0) kernels_.fold(kernels_, totals, records.values.data, records.count);
}

}  // namespace tusk::mr
