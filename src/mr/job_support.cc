// What the inline code of the public headers calls.

#include <algorithm>
#include <deque>
#include <functional>
#include <mutex>

#include "base/strings.h"
#include "mr/job_plan.h"
#include "tusk/codec.h"
#include "tusk/error.h"

namespace tusk {
namespace {

struct Registry {
  std::mutex mutex;
  std::deque<detail::JobKernels> jobs;
};

Registry& TheRegistry() {
  static Registry registry;
  return registry;
}

// Text before another field ends in 00 00, and each 00 within it becomes 00 ff.
constexpr Text kTerminator("\0\0", 2);
constexpr Text kEscapedZero("\0\xff", 2);

}  // namespace

const detail::JobKernels& detail::Register(JobKernels kernels) {
  Registry& registry = TheRegistry();
  const std::scoped_lock lock(registry.mutex);
  return registry.jobs.emplace_back(std::move(kernels));
}

const detail::JobKernels& mr::FindKernels(Text name) {
  Registry& registry = TheRegistry();
  const std::scoped_lock lock(registry.mutex);
  if (std::ranges::count(registry.jobs, name, &detail::JobKernels::name) != 1) {
    throw Error(ErrorCode::kNotFound, Concat("no single job is named ", Quote(name)));
  }
  return *std::ranges::find(registry.jobs, name, &detail::JobKernels::name);
}

void detail::Task::AllowMore() {
  output.ReserveRecords(kDrainRecords);
  record_limit = output.count + kDrainRecords;
  byte_limit = kDrainBytes;
  for (ColumnBuilder* column : {&output.keys, &output.values}) {
    if (column->view().width == kVariable) byte_limit += column->bytes().size();
  }
}

void detail::AppendTerminated(Text text, ByteBuilder& out) {
  for (size_t zero = 0; (zero = text.find('\0')) != Text::npos; text.remove_prefix(zero + 1)) {
    out.Append(text.substr(0, zero));
    out.Append(kEscapedZero);
  }
  out.Append(text);
  Store(out.Reserve(kTerminator.size()), uint16_t{0});
  out.Advance(kTerminator.size());
}

Text mr::Decoder::TakeTerminated() {
  std::string* joined = nullptr;
  while (true) {
    const Text part = rest.substr(0, rest.find('\0'));
    const bool ends = rest[part.size() + 1] == '\0';
    rest.remove_prefix(part.size() + kTerminator.size());
    if (ends && joined == nullptr) return part;
    if (joined == nullptr) joined = &unescaped->emplace_front();
    *joined += part;
    if (ends) return *joined;
    *joined += '\0';
  }
}

void detail::AppendInverted(Text text, ByteBuilder& out) {
  const size_t begin = out.size();
  AppendTerminated(text, out);
  std::transform(out.data() + begin, out.end(), out.data() + begin, std::bit_not<>());
}

Text mr::Decoder::TakeInverted() {
  const size_t size = rest.find("\xff\xff") + kTerminator.size();
  std::string& upright = unescaped->emplace_front(Take(size), size);
  std::ranges::transform(upright, upright.begin(), std::bit_not<>());
  return Decoder{.rest = upright, .unescaped = unescaped}.TakeTerminated();
}

uint32_t detail::HadoopTextHash(Text text) {
  uint32_t hash = 1;
  for (const char byte : text)
    hash = 31 * hash + static_cast<uint32_t>(int32_t{static_cast<int8_t>(byte)});
  return hash;
}

void mr::Counter::ThrowOverflow() { throw Error(ErrorCode::kLimit, "a counter has overflowed"); }

mr::Counter mr::Counters::Find(Text group, Text name) {
  return Counter(&entries_[{std::string(group), std::string(name)}]);
}

int64_t mr::Counters::Get(Text group, Text name) const {
  const auto found = entries_.find({std::string(group), std::string(name)});
  return found == entries_.end() ? 0 : found->second;
}

void mr::Counters::Add(const Counters& other) {
  for (const auto& [name, value] : other.entries_) Counter{&entries_[name]} += value;
}

}  // namespace tusk
