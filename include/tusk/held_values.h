#pragma once

#include <cstdint>

#include "tusk/config.h"
#include "tusk/detail/records.h"

namespace tusk::mr {

// Texts that a task can read again and again, in order, as one side of a join needs. Past a share
// of --memory they go to --scratch. One thread uses it.
class HeldValues {
 public:
  explicit HeldValues(const Config& config);
  HeldValues(const HeldValues&) = delete;
  HeldValues& operator=(const HeldValues&) = delete;
  ~HeldValues();

  bool empty() const { return held_.size() == 0 && spilled_blocks_ == 0; }

  void Clear() {
    held_.Clear();
    if (spilled_blocks_ > 0) ClearSpilled();
  }

  void Add(Text value) {
    if (held_.size() >= block_size_) Spill();
    char* const to = held_.Reserve(sizeof(uint32_t) + value.size());
    detail::Store(to, static_cast<uint32_t>(value.size()));
    held_.set_end(detail::CopyShort(to + sizeof(uint32_t), value));
  }

  // Each text is padded as a Line is, and lasts for its call.
  void ForEach(const auto& visit) {
    for (size_t block = 0; block <= spilled_blocks_; ++block) {
      const Text bytes = block < spilled_blocks_ ? Load(block) : held_.view();
      for (const char* at = bytes.data(); at < bytes.data() + bytes.size();) {
        const Text value(at + sizeof(uint32_t), detail::Load<uint32_t>(at));
        at = value.data() + value.size();
        visit(value);
      }
    }
  }

 private:
  struct Spilled;

  void Spill();
  Text Load(size_t block);
  void ClearSpilled();

  const Config& config_;
  size_t block_size_;
  detail::ByteBuilder held_;  // Each text follows its size.
  size_t spilled_blocks_ = 0;
  Spilled* spilled_ = nullptr;  // Owned. <memory> would slow a job's compilation.
};

}  // namespace tusk::mr
