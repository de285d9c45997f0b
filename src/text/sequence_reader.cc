#include <algorithm>
#include <array>
#include <cstring>

#include "base/interrupt.h"
#include "base/strings.h"
#include "text/sequence_file.h"
#include "text/writable.h"
#include "tusk/error.h"

namespace tusk {
namespace {

// Hands out a stream's bytes in pieces, each of which lasts until the next call.
class ByteSource {
 public:
  ByteSource(std::unique_ptr<InputStream> stream, uint64_t offset, size_t largest)
      : stream_(std::move(stream)), offset_(offset), largest_(largest) {}

  uint64_t offset() const { return offset_; }

  // All that is at hand, which is at least `size` bytes unless the stream ends first.
  Text Peek(size_t size) {
    if (size <= unread_.size()) return unread_;
    CheckInterrupt();
    constexpr size_t kReadSize = size_t{64} << 10;
    if (!unread_.empty()) std::memmove(buffer_.data(), unread_.data(), unread_.size());
    buffer_.Reserve(size + kReadSize, unread_.size());
    const size_t got =
        stream_->Fill(buffer_.data() + unread_.size(), size + kReadSize - unread_.size());
    return unread_ = {buffer_.data(), unread_.size() + got};
  }

  Text Take(uint64_t size) {
    if (size > largest_) {
      throw Error(ErrorCode::kLimit, Concat("it is damaged, or has a record or block of more than ",
                                            FormatBytes(largest_), ", the most that is allowed"));
    }
    if (Peek(size).size() < size) {
      throw Error(ErrorCode::kCorrupt, "the SequenceFile is truncated; fetch or make it again");
    }
    offset_ += size;
    return TakeBytes(unread_, size);
  }

  uint32_t TakeInt32() { return detail::LoadBigEndian<uint32_t>(Take(sizeof(uint32_t)).data()); }

  uint64_t TakeSize() {
    Text bytes = Take(Peek(1).empty() ? 1 : VarIntSize(unread_.front()));
    return TakeVarInt(bytes);
  }

  Text TakeSized() { return Take(TakeSize()); }

 private:
  std::unique_ptr<InputStream> stream_;
  uint64_t offset_;
  size_t largest_;
  detail::Buffer buffer_;
  Text unread_;
};

[[noreturn]] void ThrowDamaged() {
  throw Error(ErrorCode::kCorrupt, "the SequenceFile is damaged; fetch or make it again");
}

// Adds the path to a failure that has none.
template <class Action>
auto Reading(Text path, const Action& action) {
  try {
    return action();
  } catch (const Error& error) {
    if (!error.path().empty() || error.code() == ErrorCode::kInterrupted) throw;
    throw Error(error.code(), "read", path, error.cause());
  }
}

}  // namespace

class SequenceReader::State {
 public:
  State(const OpenAt& open, Options options)
      : options_(std::move(options)), source_(open(0), 0, options_.largest_block) {
    ReadHeader();
    if (options_.begin == 0) return;
    const uint64_t offset = std::max(options_.begin, source_.offset());
    source_ = ByteSource(open(offset), offset, options_.largest_block);
    SkipToMarker();
  }

  const std::string& path() const { return options_.path; }

  bool Read(size_t size, InputBlock& block) {
    lines_.Clear();
    size_t count = 0;
    for (Text key, value; lines_.size() < size && Next(key, value); ++count) {
      const size_t begin = lines_.size();
      if (print_key_ != nullptr) print_key_(key, lines_);
      const auto keep = [count](detail::Buffer& column, size_t number) {
        column.Reserve<uint32_t>(count + 1, count)[count] = static_cast<uint32_t>(number);
      };
      keep(block.begins, begin);
      keep(block.key_sizes, lines_.size() - begin);
      if (print_key_ != nullptr && print_value_ != nullptr) lines_.Append('\t');
      if (print_value_ != nullptr) print_value_(value, lines_);
      keep(block.ends, lines_.size());
      lines_.Append('\n');
    }
    // Another thread may read the next block while this one is in use.
    lines_.view().copy(block.bytes.Reserve<char>(lines_.size()), lines_.size());
    block.records = {.data = {block.bytes.data(), lines_.size()},
                     .begins = block.begins.as<uint32_t>(),
                     .ends = block.ends.as<uint32_t>(),
                     .key_sizes = block.key_sizes.as<uint32_t>(),
                     .count = count,
                     .offset = std::exchange(printed_, printed_ + lines_.size())};
    return count > 0;
  }

 private:
  void ReadHeader() {
    if (!source_.Peek(kSequenceMagic.size()).starts_with(kSequenceMagic)) {
      throw Error(ErrorCode::kUnsupported, "it is not a SequenceFile of version 6");
    }
    source_.Take(kSequenceMagic.size());
    const std::string key_class(source_.TakeSized());
    if (options_.needs_text_keys && key_class != Concat(kWritablePackage, "Text")) {
      throw Error(ErrorCode::kUnsupported,
                  Concat("tusk cannot sort by ", Quote(key_class),
                         "; read it with SequenceFileAsTextInputFormat, or give a -mapper"));
    }
    print_key_ = ChoosePrinter(key_class);
    print_value_ = ChoosePrinter(source_.TakeSized());
    const bool is_compressed = source_.Take(1).front() != 0;
    has_blocks_ = source_.Take(1).front() != 0;
    if (has_blocks_ && !is_compressed) ThrowDamaged();
    if (is_compressed) {
      try {
        decompressor_ =
            CompressionNamed(source_.TakeSized()).new_decompressor(options_.largest_block);
      } catch (const Error& error) {
        throw Error(ErrorCode::kUnsupported, Cut(error.cause(), ';').head);
      }
    }
    for (uint64_t texts = uint64_t{2} * source_.TakeInt32(); texts > 0; --texts)
      source_.TakeSized();
    AppendInt32(marker_, kSyncFollows);
    marker_ += source_.Take(kSyncSize);
  }

  WritablePrinter ChoosePrinter(Text name) const {
    if (options_.style == Style::kTextOutput && name == Concat(kWritablePackage, "NullWritable")) {
      return nullptr;
    }
    const WritablePrinter printer = PrinterOfWritable(name, options_.style == Style::kRawBytes);
    if (printer != nullptr) return printer;
    throw Error(ErrorCode::kUnsupported,
                Concat("it holds the Java class ", Quote(name, 200), ", which tusk cannot read"));
  }

  void SkipToMarker() {
    while (source_.offset() < options_.end) {
      const Text bytes = source_.Peek(marker_.size());
      if (bytes.starts_with(marker_)) return;
      if (bytes.size() < marker_.size()) break;
      source_.Take(std::min(bytes.find(marker_), bytes.size() - marker_.size() + 1));
    }
    ended_ = true;
  }

  bool Next(Text& key, Text& value) {
    while (left_in_block_ == 0) {
      const Text ahead = source_.Peek(marker_.size());
      const bool at_marker = ahead.starts_with(marker_);
      ended_ = ended_ || ahead.empty() || (at_marker && source_.offset() >= options_.end);
      if (ended_) return false;
      if (!at_marker) return ReadRecord(key, value);
      source_.Take(marker_.size());
      const Text next = source_.Peek(marker_.size());
      if (has_blocks_ && !next.empty() && !next.starts_with(marker_)) ReadBlock();
    }
    --left_in_block_;
    key = TakeBytes(columns_[1], TakeVarInt(columns_[0]));
    value = TakeBytes(columns_[3], TakeVarInt(columns_[2]));
    if (left_in_block_ == 0 && !std::ranges::all_of(columns_, &Text::empty)) ThrowDamaged();
    return true;
  }

  bool ReadRecord(Text& key, Text& value) {
    const uint32_t size = source_.TakeInt32();
    const uint32_t key_size = source_.TakeInt32();
    if (has_blocks_ || size == kSyncFollows) ThrowDamaged();
    value = source_.Take(size);
    key = TakeBytes(value, key_size);
    if (decompressor_) value = Expand(value, expanded_[0]);
    return true;
  }

  void ReadBlock() {
    left_in_block_ = source_.TakeSize();
    for (size_t i = 0; i < columns_.size(); ++i)
      columns_[i] = Expand(source_.TakeSized(), expanded_[i]);
  }

  Text Expand(Text compressed, detail::ByteBuilder& out) {
    out.Clear();
    if (!compressed.empty())
      DecompressWhole(*decompressor_, compressed, options_.largest_block, out);
    return out.view();
  }

  Options options_;
  ByteSource source_;
  WritablePrinter print_key_ = nullptr;
  WritablePrinter print_value_ = nullptr;
  std::unique_ptr<Decompressor> decompressor_;
  bool has_blocks_ = false;
  std::string marker_;
  bool ended_ = false;

  // What is unread of a block: the sizes of keys, the keys, the sizes of values, and the values.
  std::array<Text, 4> columns_;
  std::array<detail::ByteBuilder, 4> expanded_;
  uint64_t left_in_block_ = 0;
  detail::ByteBuilder lines_;
  uint64_t printed_ = 0;
};

SequenceReader::SequenceReader(const OpenAt& open, Options options)
    : state_(Reading(options.path, [&] { return std::make_unique<State>(open, options); })) {}

SequenceReader::~SequenceReader() = default;

bool SequenceReader::Read(size_t size, InputBlock& block) {
  return Reading(state_->path(), [&] { return state_->Read(size, block); });
}

}  // namespace tusk
