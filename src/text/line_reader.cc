#include "text/line_reader.h"

#include <algorithm>
#include <cstring>

#include "base/interrupt.h"
#include "base/simd.h"

namespace tusk {
namespace {

constexpr Text kUtf8Mark = "\xef\xbb\xbf";
// Read past the end of a range in steps of this size, since its last line is usually short.
constexpr size_t kOverhang = 4096;
constexpr size_t kCacheLine = 64;

}  // namespace

size_t IndexLines(size_t from, bool at_end, InputBlock& block) {
  const char* const data = block.records.data.data();
  size_t size = block.records.data.size();
  if (!at_end && data[size - 1] == '\r') --size;
  auto* const ends = block.ends.Reserve<uint32_t>(size - from + 2);
  const LineEnds found =
      Simd().find_line_ends(data, static_cast<uint32_t>(from), static_cast<uint32_t>(size), ends);
  auto* const begins = block.begins.Reserve<uint32_t>(found.count + 1);
  begins[0] = 0;
  size_t count = 0;
  if (!found.may_have_cr) {
    for (; count < found.count; ++count) begins[count + 1] = ends[count] + 1;
  } else {
    for (size_t i = 0; i < found.count; ++i) {
      const uint32_t end = ends[i];
      const bool is_crlf = data[end] == '\r' && end + 1 < size && data[end + 1] == '\n';
      i += is_crlf ? 1 : 0;
      ends[count++] = end;
      begins[count] = end + (is_crlf ? 2 : 1);
    }
  }
  block.records.begins = begins;
  block.records.ends = ends;
  block.records.count = count;
  return begins[count];
}

bool LineReader::CanSplit(Text delimiter) {
  for (size_t size = 1; size < delimiter.size(); ++size) {
    if (delimiter.ends_with(delimiter.substr(0, size))) return false;
  }
  return true;
}

uint64_t LineReader::FirstOffset(const Options& options) {
  const size_t straddle = std::max<size_t>(options.delimiter.size(), 1) - 1;
  return options.begin - std::min<uint64_t>(options.begin, straddle);
}

LineReader::LineReader(std::unique_ptr<InputStream> stream, Options options)
    : stream_(std::move(stream)),
      options_(std::move(options)),
      offset_(FirstOffset(options_)),
      skip_first_(options_.begin > 0) {}

bool LineReader::Read(size_t size, InputBlock& block) {
  detail::InputRecords& records = block.records;
  size = std::min(size, options_.longest_line);
  if (block.bytes.capacity() > 8 * size + (size_t{1} << 20)) block = {};  // After a long line.
  while (!done_) {
    const size_t used = FillAndIndex(size, block);
    if (records.count == 0) break;
    records.offset = offset_;
    auto* const begins = block.begins.as<uint32_t>();
    records.begins = begins;
    records.ends = block.ends.as<uint32_t>();
    if (skip_first_) {
      skip_first_ = false;
      ++records.begins;
      ++records.ends;
      --records.count;
    } else if (offset_ == 0 && !options_.keeps_mark &&
               records.data.substr(0, records.ends[0]).starts_with(kUtf8Mark)) {
      begins[0] = kUtf8Mark.size();
      if (used == kUtf8Mark.size()) break;  // The mark is all that the file holds.
    }
    carry_ = records.data.substr(used);
    offset_ += used;
    done_ = exhausted_ || offset_ > options_.end;
    while (records.count > 0 && records.offset + records.begins[records.count - 1] > options_.end &&
           records.begins + records.count - 1 != begins) {
      --records.count;
    }
    if (records.count == 0) continue;
    if (records.ends[0] - records.begins[0] > options_.longest_line) throw LineTooLong();
    return true;
  }
  done_ = true;
  return false;
}

size_t LineReader::FillAndIndex(size_t size, InputBlock& block) {
  const size_t terminator_size = std::max<size_t>(options_.delimiter.size(), 2);
  size_t filled = carry_.size();
  // The kernel copies up to three times faster when both sides are aligned alike.
  const size_t lead = offset_ % kCacheLine;
  block.bytes.Reserve(kCacheLine + filled + size);
  std::memcpy(block.bytes.data() + lead, carry_.data(), filled);
  for (size_t scanned = 0;;) {
    CheckInterrupt();
    const uint64_t left = options_.end - std::min(options_.end, offset_ + filled);
    const size_t wanted = left >= size ? size : std::min(size, left + std::max(kOverhang, filled));
    block.bytes.Reserve(lead + filled + wanted, lead + filled);
    char* const data = block.bytes.data() + lead;
    const size_t got = stream_->Fill(data + filled, wanted);
    filled += got;
    exhausted_ = got < wanted;

    detail::InputRecords& records = block.records;
    records = {.data = {data, filled}};
    const size_t used = options_.delimiter.empty() ? IndexLines(scanned, exhausted_, block)
                                                   : IndexDelimited(scanned, block);
    if (exhausted_ && used < filled) {
      block.ends.as<uint32_t>()[records.count++] = static_cast<uint32_t>(filled);
      return filled;
    }
    if (records.count > 0 || exhausted_) return used;

    scanned = filled - std::min(filled, terminator_size);
    if (skip_first_) {
      // The line belongs to an earlier range, so it need not be kept, nor followed past this one.
      if (offset_ + scanned > options_.end) return 0;
      std::memmove(data, data + scanned, filled - scanned);
      offset_ += scanned;
      filled -= scanned;
      scanned = 0;
    } else if (scanned > options_.longest_line + kUtf8Mark.size()) {
      throw LineTooLong();
    }
  }
}

size_t LineReader::IndexDelimited(size_t from, InputBlock& block) const {
  const Text data = block.records.data;
  auto* const ends = block.ends.Reserve<uint32_t>(data.size() - from + 1);
  auto* const begins = block.begins.Reserve<uint32_t>(data.size() - from + 1);
  begins[0] = 0;
  size_t count = 0;
  for (size_t end = 0; (end = data.find(options_.delimiter, from)) != Text::npos;) {
    from = end + options_.delimiter.size();
    ends[count++] = static_cast<uint32_t>(end);
    begins[count] = static_cast<uint32_t>(from);
  }
  block.records.count = count;
  return begins[count];
}

}  // namespace tusk
