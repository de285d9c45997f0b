#pragma once

#include "mr/formats.h"
#include "text/compression.h"

namespace tusk::mr {

// What is inside a part: text, a SequenceFile or bare bytes, compressed or not. Thread-safe.
class PartEncoding {
 public:
  explicit PartEncoding(const Config& config);

  // As for NullOutputFormat.
  bool discards() const { return kind_ == Kind::kNothing; }
  // Of a part's name.
  Text suffix() const;

  void Encode(const detail::JobKernels& kernels, const detail::Records& records,
              detail::ByteBuilder& out) const;
  // Returns the stream that takes what Encode makes.
  std::unique_ptr<OutputStream> Wrap(std::unique_ptr<OutputStream> file, const Part& part,
                                     size_t threads) const;

 private:
  enum class Kind : uint8_t { kText, kSequenceFile, kBare, kNothing };

  static Kind KindNamed(Text name);

  Kind kind_;
  std::string separator_;
  const Compression* compression_ = nullptr;
  bool compresses_blocks_ = false;
};

// An output whose parts are files, or are printed.
class EncodedOutput : public OutputFormat {
 public:
  void Encode(const detail::JobKernels& kernels, const detail::Records& records,
              detail::ByteBuilder& out) const final {
    encoding_.Encode(kernels, records, out);
  }

 protected:
  explicit EncodedOutput(const Config& config) : encoding_(config) {}

  const PartEncoding& encoding() const { return encoding_; }

 private:
  PartEncoding encoding_;
};

// All parts go in one file, which appears whole, or to standard output.
std::unique_ptr<OutputFormat> NewOneFileOutput(const Config& config, const std::string& output);

}  // namespace tusk::mr
