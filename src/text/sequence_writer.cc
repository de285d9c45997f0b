#define XXH_INLINE_ALL
#include <xxhash.h>

#include <array>

#include "base/strings.h"
#include "text/sequence_file.h"
#include "text/writable.h"

namespace tusk {
namespace {

// What comes before a record's key and value, on its way to the writer.
struct Sizes {
  uint32_t key;
  uint32_t value;
};

// Collects records into sections, each of which follows a marker.
class SequenceWriter final : public OutputStream {
 public:
  SequenceWriter(std::unique_ptr<OutputStream> file, const SequenceLayout& layout)
      : file_(std::move(file)), layout_(layout) {}

  void Write(Text bytes) override {
    constexpr size_t kBlockSize = 1'000'000;
    while (!bytes.empty()) {
      const auto sizes = detail::Load<Sizes>(TakeBytes(bytes, sizeof(Sizes)).data());
      Serialise(TakeBytes(bytes, sizes.key), layout_.has_keys, key_);
      Serialise(TakeBytes(bytes, sizes.value), layout_.has_values, value_);
      layout_.compresses_blocks ? AddToBlock() : AddRecord();
      ++count_;
      size_t size = section_.size();
      for (const std::string& column : columns_) size += column.size();
      if (size >= (layout_.compresses_blocks ? kBlockSize : kSyncInterval)) EndSection();
    }
  }

  void Close() override {
    EndSection();
    file_->Close();
  }

 private:
  static void Serialise(Text text, bool is_text, std::string& out) {
    out.clear();
    if (is_text) AppendWritableText(out, text);
  }

  void AddRecord() {
    if (layout_.compression != nullptr) value_ = layout_.compression->compress(value_);
    AppendInt32(section_, key_.size() + value_.size());
    AppendInt32(section_, key_.size());
    section_.append(key_).append(value_);
  }

  void AddToBlock() {
    AppendVarInt(columns_[0], static_cast<int64_t>(key_.size()));
    columns_[1] += key_;
    AppendVarInt(columns_[2], static_cast<int64_t>(value_.size()));
    columns_[3] += value_;
  }

  void EndSection() {
    if (layout_.compresses_blocks && count_ > 0) {
      AppendVarInt(section_, count_);
      for (std::string& column : columns_) {
        AppendWritableText(section_, layout_.compression->compress(column));
        column.clear();
      }
    }
    const bool is_first = marker_.empty();
    if (is_first) WriteHeader();
    if (count_ > 0 && (layout_.compresses_blocks || !is_first)) file_->Write(marker_);
    file_->Write(section_);
    section_.clear();
    count_ = 0;
  }

  void WriteHeader() {
    std::string header(kSequenceMagic);
    for (const bool is_text : {layout_.has_keys, layout_.has_values}) {
      AppendWritableText(header, Concat(kWritablePackage, is_text ? "Text" : "NullWritable"));
    }
    header += static_cast<char>(layout_.compression != nullptr);
    header += static_cast<char>(layout_.compresses_blocks);
    if (layout_.compression != nullptr) {
      AppendWritableText(header, Concat(kCodecPackage, layout_.compression->hadoop_class));
    }
    AppendInt32(header, 0);  // No metadata.
    // Hadoop's marker is random. A hash is as unlikely to turn up in a record, and is repeatable.
    const XXH128_hash_t hash = XXH3_128bits(section_.data(), section_.size());
    const Text sync(reinterpret_cast<const char*>(&hash), kSyncSize);
    file_->Write(header.append(sync));
    AppendInt32(marker_, kSyncFollows);
    marker_ += sync;
  }

  std::unique_ptr<OutputStream> file_;
  SequenceLayout layout_;
  std::string marker_;
  std::string key_;
  std::string value_;
  std::string section_;
  std::array<std::string, 4> columns_;
  int64_t count_ = 0;
};

}  // namespace

size_t BeginSequenceRecord(detail::ByteBuilder& out) {
  out.Reserve(sizeof(Sizes));
  out.Advance(sizeof(Sizes));
  return out.size();
}

void EndSequenceRecord(size_t begin, size_t key_end, detail::ByteBuilder& out) {
  detail::Store(
      out.data() + begin - sizeof(Sizes),
      Sizes{static_cast<uint32_t>(key_end - begin), static_cast<uint32_t>(out.size() - key_end)});
}

std::unique_ptr<OutputStream> WriteSequenceFile(std::unique_ptr<OutputStream> file,
                                                const SequenceLayout& layout) {
  return std::make_unique<SequenceWriter>(std::move(file), layout);
}

}  // namespace tusk
