#include "base/streams.h"
#include "fs/local/pipes.h"
#include "mr/formats/part_encoding.h"
#include "tusk/file_system.h"

namespace tusk::mr {
namespace {

class OneFileOutput final : public EncodedOutput {
 public:
  OneFileOutput(const Config& config, std::string output)
      : EncodedOutput(WithCodecOf(output, config)), config_(config), output_(std::move(output)) {}

  void Check(const std::vector<std::string>& /*inputs*/) const override {
    if (output_ == kStandardStream) return;
    const Location file = Resolve(output_);
    const std::optional<FileStatus> old = file.file_system->Stat(file.path);
    if (!old || old->type == FileType::kStream) return;
    if (old->type == FileType::kFile && config_.GetBool(property::kOverwrite, false)) return;
    throw Error(ErrorCode::kExists, "write", output_,
                old->type == FileType::kFile
                    ? "it already exists; choose another output, or replace it with --overwrite"
                    : "it is not a plain file; choose another output");
  }

  std::unique_ptr<PendingOutput> Begin() const override {
    auto pending =
        std::make_unique<Pending>(encoding().Wrap(OpenFile(), {}, Settings(config_).threads));
    stream_ = pending->stream.get();
    if (config_.Has(property::kFirstLine)) stream_->Write(config_.Get(property::kFirstLine) + "\n");
    return pending;
  }

  std::unique_ptr<OutputStream> OpenPart(const std::string& /*workspace*/, Part /*part*/,
                                         size_t /*threads*/) const override {
    if (stream_ == nullptr)
      throw Error(ErrorCode::kUnsupported, "one file can be written only with --on local");
    return std::make_unique<ForwardingStream>([this](Text bytes) { stream_->Write(bytes); });
  }

  bool sequential() const override { return true; }

 private:
  struct Pending final : PendingOutput {
    explicit Pending(std::unique_ptr<OutputStream> stream) : stream(std::move(stream)) {}

    std::string workspace() const override { return {}; }
    void Commit() override { stream->Close(); }

    std::unique_ptr<OutputStream> stream;
  };

  static Config WithCodecOf(Text path, Config config) {
    if (const Compression* const compression = CompressionOfFile(path)) {
      config.Set(property::kCompress, "true").Set(property::kCodec, compression->name);
    }
    return config;
  }

  std::unique_ptr<OutputStream> OpenFile() const {
    if (output_ == kStandardStream) return WriteStandardOutput();
    const Location file = Resolve(output_);
    const std::optional<FileStatus> old = file.file_system->Stat(file.path);
    const bool is_pipe = old && old->type == FileType::kStream;
    return file.file_system->Create(
        file.path, {.overwrite = is_pipe || config_.GetBool(property::kOverwrite, false)});
  }

  Config config_;
  std::string output_;
  mutable OutputStream* stream_ = nullptr;
};

}  // namespace

std::unique_ptr<OutputFormat> NewOneFileOutput(const Config& config, const std::string& output) {
  return std::make_unique<OneFileOutput>(config, output);
}

}  // namespace tusk::mr
