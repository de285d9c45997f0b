// The inputs of the terasort programs.

#include <algorithm>
#include <numeric>

#include "base/interrupt.h"
#include "base/strings.h"
#include "mr/formats/file_input.h"
#include "tusk/numbers.h"

namespace tusk::mr {
namespace {

constexpr uint32_t kRecordSize = 100;

uint64_t RoundUp(uint64_t offset) { return (offset + kRecordSize - 1) / kRecordSize * kRecordSize; }

// Owns the records that start within its split.
class TeraReader final : public RecordReader {
 public:
  explicit TeraReader(const Split& split)
      : offset_(RoundUp(split.begin)),
        end_(RoundUp(split.end)),
        stream_(OpenBytes(split, offset_)) {}

  bool Read(size_t size, InputBlock& block) override {
    CheckInterrupt();
    size = std::min(RoundUp(size), end_ - offset_);
    size = stream_->Fill(block.bytes.Reserve<char>(size), size);
    const size_t count = size / kRecordSize;
    auto* const bounds = block.begins.Reserve<uint32_t>(count + 1);
    for (uint32_t i = 0; i <= count; ++i) bounds[i] = i * kRecordSize;
    block.records = {.data = {block.bytes.data(), size},
                     .begins = bounds,
                     .ends = bounds + 1,
                     .count = count,
                     .offset = std::exchange(offset_, offset_ + size)};
    return count > 0;
  }

 private:
  uint64_t offset_;
  uint64_t end_;
  std::unique_ptr<InputStream> stream_;
};

class TeraInput final : public FileInput {
 public:
  explicit TeraInput(const Config& config) : FileInput(config) {}

  std::unique_ptr<RecordReader> Open(const Split& split) const override {
    if (split.read_once) throw Error(ErrorCode::kUnsupported, "read", split.source, "it is a pipe");
    return std::make_unique<TeraReader>(split);
  }

 private:
  void CutFile(Split whole, uint64_t size, std::vector<Split>& splits) const override {
    if (whole.task_length % kRecordSize != 0) {
      throw Error(
          ErrorCode::kCorrupt, "read", whole.source,
          Concat("it is not made of ", kRecordSize, "-byte records, as teragen's files are"));
    }
    whole.divisible = true;
    CutEvenly(whole, size, splits);
  }
};

class RowReader final : public RecordReader {
 public:
  explicit RowReader(const Split& split) : next_(split.begin), end_(split.end) {}

  bool Read(size_t size, InputBlock& block) override {
    CheckInterrupt();
    const size_t count = std::min<uint64_t>(size / kRecordSize + 1, end_ - next_);
    auto* const bounds = block.begins.Reserve<uint32_t>(count);
    std::iota(bounds, bounds + count, 0);
    block.records = {.data = {block.bytes.Reserve<char>(count), count},
                     .begins = bounds,
                     .ends = bounds,
                     .count = count,
                     .offset = std::exchange(next_, next_ + count)};
    return count > 0;
  }

 private:
  uint64_t next_;
  uint64_t end_;
};

class RowInput final : public InputFormat {
 public:
  explicit RowInput(const Config& config) : maps_(config.GetInt(property::kMaps, 1)) {
    if (maps_ < 1 || maps_ > 99'999) {
      throw Error(ErrorCode::kUsage, Concat(property::kMaps, " must be from 1 to 99999"));
    }
  }

  std::vector<Split> Splits(const std::vector<detail::JobInput>& inputs) const override {
    const __uint128_t rows = ParseInt(inputs.front().path).value();
    const auto first_row = [&](uint64_t task) {
      return static_cast<uint64_t>((rows * task + maps_ - 1) / maps_);
    };
    std::vector<Split> splits;
    for (uint64_t task = 0; task < maps_; ++task) {
      splits.push_back(
          SplitOfRange({.source = "rows", .version = {}, .divisible = true, .task = task},
                       first_row(task), first_row(task + 1)));
    }
    return splits;
  }

  std::unique_ptr<RecordReader> Open(const Split& split) const override {
    return std::make_unique<RowReader>(split);
  }
  std::string Locate(const Split& split, uint64_t record) const override {
    return Concat("row ", split.begin + record);
  }
  std::vector<Split> Spool(const Split& split, const std::string& /*path*/) const override {
    return {split};
  }

 private:
  uint64_t maps_;
};

}  // namespace

std::unique_ptr<InputFormat> NewRowInput(const Config& config) {
  return std::make_unique<RowInput>(config);
}

std::unique_ptr<InputFormat> NewTeraInput(const Config& config) {
  return std::make_unique<TeraInput>(config);
}

}  // namespace tusk::mr
