#include "base/simd.h"

#include <algorithm>
#include <bit>
#include <limits>
#include <utility>
#include <vector>

#include "tusk/detail/bits.h"

// Highway compiles this file once for each instruction set.
#if defined(__x86_64__)
#define HWY_DISABLED_TARGETS (HWY_SSSE3 | HWY_AVX3_DL)
#else
#define HWY_COMPILE_ONLY_STATIC
#endif
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "base/simd.cc"
#include <hwy/foreach_target.h>
// These must follow foreach_target.h.
#include <hwy/contrib/sort/traits-inl.h>
#include <hwy/contrib/sort/vqsort-inl.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace tusk::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

constexpr uint32_t kStripSize = 8192;

// Scans [begin, end), and returns where the next offset goes. Each step stores kExpected offsets
// whether it found them or not, which is quicker than a branch that would often be mispredicted.
template <int kExpected, bool kFindsCr>
uint32_t* ScanStrip(const uint8_t* data, uint32_t begin, uint32_t end, uint32_t* out,
                    bool& saw_cr) {
  const hn::CappedTag<uint8_t, 64> tag;
  auto any_cr = hn::FirstN(tag, 0);
  const auto step = [&](uint32_t at, uint64_t wanted) HWY_ATTR {
    uint64_t bits = 0;
    for (size_t lane = 0; lane < 64; lane += hn::Lanes(tag)) {
      const auto bytes = hn::LoadU(tag, data + at + lane);
      const auto lfs = hn::Eq(bytes, hn::Set(tag, '\n'));
      const auto crs = hn::Eq(bytes, hn::Set(tag, '\r'));
      any_cr = hn::Or(any_cr, crs);
      uint64_t found = 0;
      hn::StoreMaskBits(tag, kFindsCr ? hn::Or(lfs, crs) : lfs, reinterpret_cast<uint8_t*>(&found));
      bits |= found << lane;
    }
    bits &= wanted;
    const int count = std::popcount(bits);
    const auto store = [&](int index) HWY_ATTR {
      out[index] = at + static_cast<uint32_t>(std::countr_zero(bits));
      bits &= bits - 1;
    };
    for (int i = 0; i < kExpected; ++i) store(i);
    for (int i = kExpected; i < count; ++i) store(i);
    out += count;
  };
  for (; begin + 64 <= end; begin += 64) step(begin, ~uint64_t{0});
  if (begin < end) step(begin, ~(~uint64_t{0} << (end - begin)));
  saw_cr = !hn::AllFalse(tag, any_cr);
  return out;
}

template <bool kFindsCr>
auto ChooseScan(size_t lines_in_last_strip) {
  if (lines_in_last_strip <= kStripSize / 100) return ScanStrip<1, kFindsCr>;
  if (lines_in_last_strip <= kStripSize / 24) return ScanStrip<3, kFindsCr>;
  if (lines_in_last_strip <= kStripSize / 10) return ScanStrip<7, kFindsCr>;
  return ScanStrip<16, kFindsCr>;
}

LineEnds FindLineEnds(const char* data, uint32_t begin, uint32_t end, uint32_t* offsets) {
  const auto* const bytes = reinterpret_cast<const uint8_t*>(data);
  LineEnds found;
  for (size_t lines = 0; begin < end;) {
    const uint32_t strip_end = std::min(end, begin + kStripSize);
    uint32_t* const out = offsets + found.count;
    bool saw_cr = false;
    const auto scan = found.may_have_cr ? ChooseScan<true>(lines) : ChooseScan<false>(lines);
    lines = static_cast<size_t>(scan(bytes, begin, strip_end, out, saw_cr) - out);
    if (saw_cr && !std::exchange(found.may_have_cr, true)) continue;  // Scan the strip again.
    found.count += lines;
    begin = strip_end;
  }
  return found;
}

// A bit for each of 64 bytes.
HWY_INLINE uint64_t Matches(const char* data, char byte) {
  const hn::CappedTag<uint8_t, 64> tag;
  uint64_t bits = 0;
  for (size_t lane = 0; lane < 64; lane += hn::Lanes(tag)) {
    const auto bytes = hn::LoadU(tag, reinterpret_cast<const uint8_t*>(data) + lane);
    uint64_t found = 0;
    hn::StoreMaskBits(tag, hn::Eq(bytes, hn::Set(tag, static_cast<uint8_t>(byte))),
                      reinterpret_cast<uint8_t*>(&found));
    bits |= found << lane;
  }
  return bits;
}

HWY_INLINE uint64_t FirstBits(size_t count) {
  return ~(uint64_t{count < 64} * ~uint64_t{0} << count % 64);
}

// Follows the quotes through a text, 64 bytes at a time.
struct QuoteTracker {
  // `boundaries` are the bytes that end a field, unless they are within quotes.
  HWY_INLINE void Step(uint64_t quotes, uint64_t boundaries) {
    uint64_t parity = quotes;
    for (int shift = 1; shift < 64; shift *= 2) parity ^= parity << shift;
    inside = parity ^ -(inside >> 63);
    const uint64_t last_closing = std::exchange(closing, quotes & ~inside);
    const uint64_t last_ends = std::exchange(ends, boundaries & ~inside);
    after_closing = closing << 1 | last_closing >> 63;
    misplaced = quotes & inside & ~(after_closing | ends << 1 | last_ends >> 63);
  }

  uint64_t inside = 0;  // From an opening quote to just before its closing one.
  uint64_t closing = 0;
  uint64_t ends = uint64_t{1} << 63;
  uint64_t after_closing = 0;
  uint64_t misplaced = 0;  // Quotes that would open in the middle of a field.
};

template <bool kHasQuotes>
FieldEnds FindFieldEnds(Text row, char separator, uint32_t needed, uint32_t* ends) {
  const auto size = static_cast<uint32_t>(row.size());
  QuoteTracker tracker;
  uint64_t any_quote = 0;
  uint64_t doubled = 0;
  uint64_t odd = 0;
  uint32_t count = 0;
  for (uint32_t at = 0; at < size; at += 64) {
    const uint64_t within = FirstBits(size - at);
    uint64_t found = Matches(row.data() + at, separator) & within;
    if constexpr (kHasQuotes) {
      const uint64_t quotes = Matches(row.data() + at, '"') & within;
      any_quote |= quotes;
      tracker.Step(quotes, found);
      found = tracker.ends;
      doubled |= tracker.after_closing & quotes;
      odd |= tracker.misplaced | (tracker.after_closing & within & ~(found | quotes));
    }
    const uint32_t total = count + static_cast<uint32_t>(std::popcount(found));
    for (; count < std::min(total, needed); count += 8) {
      for (uint32_t i = 0; i < 8; ++i, found &= found - 1)
        ends[count + i] = at + static_cast<uint32_t>(std::countr_zero(found));
    }
    count = total;
  }
  ends[std::min(count, needed)] = size;
  if (any_quote == 0) return {count + 1, Quoting::kNone};
  if ((odd | tracker.inside >> 63) != 0) return {0, Quoting::kOdd};
  return {count + 1, doubled == 0 ? Quoting::kPlain : Quoting::kDoubled};
}

size_t FindOddQuoting(Text rows, char separator) {
  const size_t first = rows.find('"');
  if (first == Text::npos) return rows.size();
  QuoteTracker tracker;
  for (size_t at = first - std::min<size_t>(first, 1); at < rows.size(); at += 64) {
    const char* const data = rows.data() + at;
    const uint64_t line_ends = Matches(data, '\n') | Matches(data, '\r');
    tracker.Step(Matches(data, '"'), line_ends | Matches(data, separator));
    const uint64_t odd = tracker.misplaced | (line_ends & tracker.inside);
    if (odd != 0) return std::min(rows.size(), at + std::countr_zero(odd));
  }
  return rows.size();
}

template <class Key>
void Sort(Key* keys, size_t count) {
#if VQSORT_ENABLED && !HWY_HAVE_SCALABLE
  // hn::Sort would seed its pivots through Highway's shared library, which takes 3 ms to load.
  namespace vq = hn::detail;
  HWY_ALIGN Key scratch[hwy::SortConstants::BufNum<Key>(HWY_LANES(Key))] = {};
  vq::Generator random(reinterpret_cast<uintptr_t>(keys) * 0x9e3779b97f4a7c15 + count);
  vq::Recurse(hn::SortTag<Key>(), vq::SharedTraits<vq::TraitsLane<vq::OrderAscending<Key>>>(), keys,
              keys + count, count, scratch, random, 2 * std::bit_width(count) + 4);
#else
  std::sort(keys, keys + count);
#endif
}

// The loops here are plain enough for the compiler to vectorise.
template <class Key>
Key KeyAt(Text slice, size_t index) {
  return std::byteswap(detail::Load<Key>(slice.data() + index * sizeof(Key)));
}

template <class Key, class Distance>
size_t SortByDistance(std::span<const Text> slices, Key least, bool drop_repeats, void* scratch,
                      char* out) {
  auto* const distances = static_cast<Distance*>(scratch);
  size_t count = 0;
  for (const Text slice : slices) {
    const size_t size = slice.size() / sizeof(Key);
    for (size_t i = 0; i < size; ++i)
      distances[count + i] = static_cast<Distance>(KeyAt<Key>(slice, i) - least);
    count += size;
  }
  if (!std::is_sorted(distances, distances + count)) Sort(distances, count);
  if (drop_repeats)
    count = static_cast<size_t>(std::unique(distances, distances + count) - distances);
  for (size_t i = 0; i < count; ++i) {
    detail::Store(out + i * sizeof(Key), std::byteswap(static_cast<Key>(least + distances[i])));
  }
  return count;
}

template <class Key>
size_t SortEncoded(std::span<const Text> slices, bool drop_repeats, void* scratch, char* out) {
  // A vector holds twice as many keys if their distances from the least fit in 32 bits. Signed
  // 32-bit numbers do, and so do most ranges of a large input.
  using Signed = std::make_signed_t<Key>;
  constexpr Key kTopBit = Key{1} << (8 * sizeof(Key) - 1);
  Signed low = std::numeric_limits<Signed>::max();
  Signed high = std::numeric_limits<Signed>::min();
  for (const Text slice : slices) {
    for (size_t i = 0; i < slice.size() / sizeof(Key); ++i) {
      const auto key =
          static_cast<Signed>(KeyAt<Key>(slice, i) ^ kTopBit);  // AVX2 compares only signed.
      low = std::min(low, key);
      high = std::max(high, key);
    }
  }
  const Key least = static_cast<Key>(low) ^ kTopBit;
  return static_cast<Key>(high) - static_cast<Key>(low) <= UINT32_MAX
             ? SortByDistance<Key, uint32_t>(slices, least, drop_repeats, scratch, out)
             : SortByDistance<Key, Key>(slices, least, drop_repeats, scratch, out);
}

[[maybe_unused]] constexpr SimdKernels Kernels(Text name) {
  return {name,           FindLineEnds,   FindFieldEnds<false>,  FindFieldEnds<true>,
          FindOddQuoting, Sort<uint64_t>, SortEncoded<uint32_t>, SortEncoded<uint64_t>};
}

}  // namespace
}  // namespace tusk::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tusk {
namespace {

// Highway's own dispatch lives in its shared library too.
std::vector<SimdKernels> FindSupported() {
  std::vector<SimdKernels> supported;
#if defined(__x86_64__)
  const bool sse4 = __builtin_cpu_supports("sse4.2") && __builtin_cpu_supports("pclmul") &&
                    __builtin_cpu_supports("aes");
  const bool avx2 = sse4 && __builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi2") &&
                    __builtin_cpu_supports("fma");
  const bool avx512 = avx2 && __builtin_cpu_supports("avx512bw") &&
                      __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512vl");
#if HWY_TARGETS & HWY_AVX3
  if (avx512) supported.push_back(N_AVX3::Kernels("avx512"));
#endif
#if HWY_TARGETS & HWY_AVX2
  if (avx2) supported.push_back(N_AVX2::Kernels("avx2"));
#endif
#if HWY_TARGETS & HWY_SSE4
  if (sse4) supported.push_back(N_SSE4::Kernels("sse4"));
#endif
#endif
  supported.push_back(HWY_STATIC_DISPATCH(Kernels)("baseline"));
  return supported;
}

}  // namespace

std::span<const SimdKernels> SupportedSimd() {
  static const std::vector<SimdKernels> supported = FindSupported();
  return supported;
}

}  // namespace tusk
#endif
