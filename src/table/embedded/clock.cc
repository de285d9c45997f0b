#include "table/embedded/clock.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

#include <algorithm>

#include "base/machine.h"

namespace tusk::table {
namespace {

constexpr size_t kMostStored = 32;

uint64_t Hash(Text text, uint64_t seed) {
  return XXH3_64bits_withSeed(text.data(), text.size(), seed);
}

}  // namespace

Clock Clock::Take(Unpacker& in) {
  Clock clock;
  clock.time_ = static_cast<int64_t>(in.TakeVarint());
  const uint64_t count = in.TakeVarint();
  clock.all_used_ = count > kMostStored;
  while (!clock.all_used_ && clock.used_.size() < count) clock.used_.insert(in.TakeVarint());
  return clock;
}

void Clock::AppendTo(std::string& out) const {
  AppendVarint(out, time_);
  const size_t count = all_used_ ? kMostStored + 1 : used_.size();
  AppendVarint(out, count);
  if (count > kMostStored) return;
  for (const uint64_t hash : used_) AppendVarint(out, hash);
}

void Clock::Stamp(Text row, std::span<Cell> cells) {
  MoveTo(NowNs() / 1'000'000);
  const uint64_t row_hash = Hash(row, 0);
  const auto hash_of = [row_hash](const Cell& cell) {
    return Hash(cell.qualifier, Hash(cell.family, row_hash));
  };
  const auto is_new_put = [](const Cell& cell) {
    return cell.kind == CellKind::kPut && cell.timestamp == kNow;
  };
  if (std::ranges::any_of(cells, [&](const Cell& cell) {
        return is_new_put(cell) && (all_used_ || used_.contains(hash_of(cell)));
      })) {
    MoveTo(time_ + 1);
  }
  for (Cell& cell : cells) {
    if (is_new_put(cell) && used_.contains(row_hash)) MoveTo(time_ + 1);
    // A delete of one version has the time of that version, which may be this one.
    if (cell.timestamp == kNow || cell.timestamp == time_)
      used_.insert(cell.kind == CellKind::kPut ? hash_of(cell) : row_hash);
    if (cell.timestamp == kNow) cell.timestamp = time_;
  }
}

int64_t Clock::StampLoad() {
  MoveTo(std::max(time_ + 1, NowNs() / 1'000'000));
  all_used_ = true;
  return time_;
}

void Clock::MoveTo(int64_t time) {
  if (time <= time_) return;
  time_ = time;
  used_ = {};
  all_used_ = false;
}

}  // namespace tusk::table
