#include "tusk/held_values.h"

#include <utility>
#include <vector>

#include "base/interrupt.h"
#include "fs/local/scratch_file.h"
#include "mr/settings.h"

namespace tusk::mr {
namespace {

size_t BlockSize(const Settings& settings) {
  return std::min<uint64_t>(settings.memory / 64 / settings.threads, uint64_t{256} << 20);
}

}  // namespace

struct HeldValues::Spilled {
  ScratchFile file;
  std::vector<uint64_t> bounds = {0};
  detail::Buffer loaded{};
};

HeldValues::HeldValues(const Config& config)
    : config_(config), block_size_(BlockSize(Settings(config))) {}

HeldValues::~HeldValues() { delete spilled_; }

void HeldValues::Spill() {
  if (spilled_ == nullptr) spilled_ = new Spilled{ScratchFile(Settings(config_).scratch)};
  spilled_->bounds.push_back(spilled_->file.Append(held_.view()) + held_.size());
  ++spilled_blocks_;
  held_.Clear();
}

Text HeldValues::Load(size_t block) {
  CheckInterrupt();
  const uint64_t begin = spilled_->bounds[block];
  const size_t size = spilled_->bounds[block + 1] - begin;
  spilled_->file.Read(begin, spilled_->loaded.Reserve<char>(size), size);
  return {spilled_->loaded.data(), size};
}

void HeldValues::ClearSpilled() {
  delete std::exchange(spilled_, nullptr);
  spilled_blocks_ = 0;
}

}  // namespace tusk::mr
