#include "mr/shuffle/shuffle.h"

#include <gtest/gtest.h>

#include <array>
#include <set>

namespace tusk::mr {
namespace {

class ShuffleBudget : public testing::Test {
 protected:
  void Add(Shuffle::Lane lane, uint32_t count) {
    const Records records = {.keys = {.data = zeros_.data(), .width = 8},
                             .values = {.data = zeros_.data(), .width = 0},
                             .count = count};
    shuffle_.Add(lane, records, std::array{count});
  }

  size_t SizeOfHeldSlabs() const {
    std::set<const void*> slabs;
    size_t size = 0;
    for (const mr::Run& run : shuffle_.runs()) {
      const void* const slab = run.extents.front().block.owner.get();
      if (run.resident() && slabs.insert(slab).second)
        size += static_cast<const detail::Buffer*>(slab)->capacity();
    }
    return size;
  }

  std::string zeros_ = std::string(size_t{1} << 16, '\0');
  JobKernels kernels_;
  Settings settings_{
      Config().Set(property::kMemory, "1M").Set(property::kScratch, testing::TempDir())};
  Shuffle shuffle_{kernels_, settings_, /*input_size=*/0};
};

TEST_F(ShuffleBudget, CountsSlabsThatOnlyASmallRunStillUses) {
  constexpr uint32_t kRounds = 200;
  constexpr uint32_t kLargeRun = 3000;
  kernels_.map_output = {.key_width = 8, .value_width = 0};
  const auto busy = shuffle_.OpenLane();
  for (uint32_t round = 0; round < kRounds; ++round) {
    Add(busy, kLargeRun);
    Add(shuffle_.OpenLane(), 1);
  }
  shuffle_.Finish();
  EXPECT_EQ(shuffle_.CountByPartition(),
            std::vector<uint64_t>{uint64_t{kRounds} * (kLargeRun + 1)});
  EXPECT_LE(SizeOfHeldSlabs(), shuffle_.budget().resident_runs);
}

}  // namespace
}  // namespace tusk::mr
