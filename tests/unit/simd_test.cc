#include "base/simd.h"

#include <bit>

#include "support/helpers.h"
#include "tusk/detail/bits.h"

namespace tusk::test {
namespace {

TEST(Simd, EveryTargetFindsLineEnds) {
  for (const SimdKernels& simd : SupportedSimd()) {
    Random random(1);
    for (int i = 0; i < 300; ++i) {
      std::string text = random.String(random.Below(30'000) + detail::kPadding,
                                       std::string(random.Pick({0, 3, 12, 40, 400}), 'x') + '\n');
      for (size_t crs = random.Pick({0, 1, 500}); crs > 0; --crs)
        text[random.Below(text.size())] = '\r';
      const auto end = static_cast<uint32_t>(text.size() - detail::kPadding);
      const auto begin = static_cast<uint32_t>(random.Below(end / 8 + 1));
      std::vector<uint32_t> expected;
      for (uint32_t at = begin; at < end; ++at) {
        if (text[at] == '\n' || text[at] == '\r') expected.push_back(at);
      }
      std::vector<uint32_t> offsets(end - begin + detail::kPadding / sizeof(uint32_t));
      const LineEnds found = simd.find_line_ends(text.data(), begin, end, offsets.data());
      offsets.resize(found.count);
      ASSERT_EQ(offsets, expected) << simd.name;
      ASSERT_TRUE(found.may_have_cr || text.find('\r', begin) >= end) << simd.name;
    }
  }
}

TEST(Simd, EveryTargetSorts) {
  for (const SimdKernels& simd : SupportedSimd()) {
    Random random(2);
    for (int i = 0; i < 600; ++i) {
      std::vector<uint64_t> keys(1 + random.Below(random.Pick({10, 300, 5000})));
      const auto base = random.Pick<uint64_t>({0, random.Bits(), UINT64_MAX - 1, INT64_MAX});
      const size_t shift = random.Pick({0, 31, 32, 33, 56, 63});
      std::string encoded;
      for (uint64_t& key : keys) {
        key = base + (random.Bits() >> shift);
        encoded.resize(encoded.size() + 8);
        detail::Store(encoded.data() + encoded.size() - 8, std::byteswap(key));
      }
      std::vector<uint64_t> expected = keys;
      std::ranges::sort(expected);
      simd.sort(keys.data(), keys.size());
      ASSERT_EQ(keys, expected) << simd.name;

      const size_t cut = 8 * random.Below(keys.size());
      const std::vector<Text> slices = {Text(encoded).substr(cut), Text(encoded).substr(0, cut)};
      std::vector<uint64_t> scratch(keys.size());
      keys.resize(simd.sort_encoded64(slices, /*drop_repeats=*/true, scratch.data(),
                                      reinterpret_cast<char*>(keys.data())));
      for (uint64_t& key : keys) key = std::byteswap(key);
      expected.erase(std::ranges::unique(expected).begin(), expected.end());
      ASSERT_EQ(keys, expected) << simd.name;
    }
  }
}

}  // namespace
}  // namespace tusk::test
