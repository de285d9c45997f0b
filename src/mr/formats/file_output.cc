#include <algorithm>

#include "base/strings.h"
#include "fs/find_files.h"
#include "fs/local/pipes.h"
#include "mr/formats.h"
#include "text/compression.h"
#include "tusk/error.h"

namespace tusk::mr {
namespace {

bool IsJobOutput(const FileStatus& file) {
  Text name = BaseName(file.path);
  if (name.starts_with('.') && name.ends_with(".crc")) name = name.substr(1, name.size() - 5);
  return file.type == FileType::kFile && (name == "_SUCCESS" || name.starts_with("part-"));
}

// Returns whether there is an old output to replace, and throws if there is one that must stay.
bool CheckReplaceable(const Location& output, bool overwrite) {
  const std::optional<FileStatus> old = output.file_system->Stat(output.path);
  if (!old) return false;
  if (old->type != FileType::kFolder) {
    throw Error(ErrorCode::kExists, "write", output.file_system->Name(output.path),
                "it exists and is not a folder; the last argument is the output, or - to print");
  }
  if (!overwrite) {
    throw Error(ErrorCode::kExists, "write", output.file_system->Name(output.path),
                "it already exists; choose another output, or replace it with --overwrite");
  }
  for (const FileStatus& file : output.file_system->List(output.path)) {
    if (IsJobOutput(file)) continue;
    throw Error(ErrorCode::kExists, "overwrite", output.file_system->Name(output.path),
                Concat("it holds ", Quote(BaseName(file.path)),
                       ", which no job wrote; choose another output"));
  }
  return true;
}

std::unique_ptr<OutputStream> CreateInWorkspace(const std::string& workspace, Text name) {
  const Location file = Resolve(JoinPath(workspace, name));
  return file.file_system->Create(file.path, {.in_place = true});
}

class PendingFolder final : public PendingOutput {
 public:
  PendingFolder(Location output, bool overwrite)
      : output_(std::move(output)),
        overwrite_(overwrite),
        staged_(output_.file_system->Stage(output_.path)) {}

  std::string workspace() const override { return staged_->path(); }

  void Commit() override {
    // It has no bytes to sync, and its name is synced with the folder.
    CreateInWorkspace(staged_->path(), "_SUCCESS");
    // Checked again, since someone may have put a file there while the job ran.
    if (overwrite_ && CheckReplaceable(output_, overwrite_)) return staged_->Replace();
    staged_->Publish();
  }

 private:
  Location output_;
  bool overwrite_;
  std::unique_ptr<StagedFolder> staged_;
};

class TextOutput : public OutputFormat {
 protected:
  explicit TextOutput(const Config& config) {
    if (config.GetBool(property::kCompress, false)) {
      compression_ = &CompressionNamed(config.Get(property::kCodec, "gzip"));
    }
  }

  Text suffix() const { return compression_ == nullptr ? "" : compression_->suffix; }

  std::unique_ptr<OutputStream> Encode(std::unique_ptr<OutputStream> stream, size_t threads) const {
    if (compression_ == nullptr) return stream;
    return Compress(std::move(stream), *compression_, threads);
  }

 private:
  const Compression* compression_ = nullptr;
};

class FolderOutput final : public TextOutput {
 public:
  FolderOutput(const Config& config, const std::string& output)
      : TextOutput(config),
        output_(Resolve(output)),
        overwrite_(config.GetBool(property::kOverwrite, false)) {}

  void Check(const std::vector<std::string>& inputs) const override {
    output_.file_system->Recover(output_.path);
    if (!CheckReplaceable(output_, overwrite_)) return;
    std::vector<uint64_t> doomed;
    for (const FileStatus& file : output_.file_system->List(output_.path))
      doomed.push_back(file.id);
    std::ranges::sort(doomed);
    for (const std::string& input : inputs) {
      const bool is_standard = input == kStandardStream;
      const Location location = Resolve(is_standard ? "/dev/stdin" : input);
      if (is_standard && !location.file_system->Stat(location.path)) continue;
      for (const FileStatus& file : FindInputFiles(location)) {
        if (!std::ranges::binary_search(doomed, file.id)) continue;
        throw Error(ErrorCode::kExists, "overwrite", output_.file_system->Name(output_.path),
                    Concat("it holds the input ", Escape(file.path), "; choose another output"));
      }
    }
  }

  std::unique_ptr<PendingOutput> Begin() const override {
    return std::make_unique<PendingFolder>(output_, overwrite_);
  }

  std::unique_ptr<OutputStream> OpenPart(const std::string& workspace, PartName part,
                                         size_t threads) const override {
    std::string number = std::to_string(part.index);
    number.insert(0, 5 - std::min<size_t>(number.size(), 5), '0');
    const std::string name = Concat("part-", part.from_reducer ? "r-" : "m-", number, suffix());
    return Encode(CreateInWorkspace(workspace, name), threads);
  }

  bool sequential() const override { return false; }

 private:
  Location output_;
  bool overwrite_;
};

class PrintedOutput final : public TextOutput {
 public:
  explicit PrintedOutput(const Config& config) : TextOutput(config) {}

  void Check(const std::vector<std::string>& /*inputs*/) const override {}

  std::unique_ptr<PendingOutput> Begin() const override {
    struct NothingToCommit final : PendingOutput {
      std::string workspace() const override { return {}; }
      void Commit() override {}
    };
    return std::make_unique<NothingToCommit>();
  }

  std::unique_ptr<OutputStream> OpenPart(const std::string& /*workspace*/, PartName /*part*/,
                                         size_t threads) const override {
    return Encode(WriteStandardOutput(), threads);
  }

  bool sequential() const override { return true; }
};

}  // namespace

std::unique_ptr<OutputFormat> NewTextOutput(const Config& config, const std::string& output) {
  if (output == kStandardStream) return std::make_unique<PrintedOutput>(config);
  return std::make_unique<FolderOutput>(config, output);
}

}  // namespace tusk::mr
