#include <algorithm>
#include <functional>

#include "base/strings.h"
#include "fs/cluster/cluster_file_system.h"
#include "fs/find_files.h"
#include "fs/local/pipes.h"
#include "fs/paths.h"
#include "mr/formats/part_encoding.h"
#include "mr/formats/table_formats.h"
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
  PendingFolder(Location output, bool overwrite, bool marks_success)
      : output_(std::move(output)),
        overwrite_(overwrite),
        marks_success_(marks_success),
        staged_(output_.file_system->Stage(output_.path)) {}

  std::string workspace() const override { return staged_->path(); }

  void Commit() override {
    const Location marker = Resolve(JoinPath(staged_->path(), "_SUCCESS"));
    // On YARN, Hadoop has made it.
    if (marks_success_ && !marker.file_system->Stat(marker.path)) {
      const std::unique_ptr<OutputStream> file = CreateInWorkspace(staged_->path(), "_SUCCESS");
      // Here it has no bytes to sync, and its name is synced with the folder.
      if (AsCluster(marker.file_system) != nullptr) file->Close();
    }
    // Checked again, since someone may have put a file there while the job ran.
    if (overwrite_ && CheckReplaceable(output_, overwrite_)) return staged_->Replace();
    staged_->Publish();
  }

 private:
  Location output_;
  bool overwrite_;
  bool marks_success_;
  std::unique_ptr<StagedFolder> staged_;
};

// Makes its file only once there is something to put in it.
class LazyStream final : public OutputStream {
 public:
  explicit LazyStream(std::function<std::unique_ptr<OutputStream>()> open)
      : open_(std::move(open)) {}

  void Write(Text bytes) override {
    if (bytes.empty()) return;
    if (!stream_) stream_ = open_();
    stream_->Write(bytes);
  }

  void Close() override {
    if (stream_) stream_->Close();
  }

 private:
  std::function<std::unique_ptr<OutputStream>()> open_;
  std::unique_ptr<OutputStream> stream_;
};

class FolderOutput final : public EncodedOutput {
 public:
  FolderOutput(const Config& config, const std::string& output)
      : EncodedOutput(config),
        output_(Resolve(output)),
        rules_(Settings(config).rules),
        prefix_(rules_ == Rules::kMapred ? "part" : config.Get(property::kPartPrefix, "part")),
        overwrite_(config.GetBool(property::kOverwrite, false)),
        marks_success_(config.GetBool(property::kMarksSuccess, true)),
        is_lazy_(encoding().discards() || config.GetBool(property::kLazyOutput, false)) {
    if (prefix_.contains('/')) {
      throw Error(ErrorCode::kUsage, Concat(property::kPartPrefix, " cannot hold a slash"));
    }
  }

  void Check(const std::vector<std::string>& inputs) const override {
    output_.file_system->Recover(output_.path);
    if (rules_ != Rules::kTusk && !overwrite_ && output_.file_system->Stat(output_.path)) {
      throw Error(ErrorCode::kExists,
                  Concat("Output directory ", Escape(QualifiedName(output_)), " already exists"));
    }
    if (!CheckReplaceable(output_, overwrite_)) return;
    std::vector<uint64_t> doomed;
    for (const FileStatus& file : output_.file_system->List(output_.path))
      doomed.push_back(file.id);
    std::ranges::sort(doomed);
    for (const std::string& input : inputs) {
      if (IsTable(input)) continue;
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
    return std::make_unique<PendingFolder>(output_, overwrite_, marks_success_);
  }

  std::unique_ptr<OutputStream> OpenPart(const std::string& workspace, Part part,
                                         size_t threads) const override {
    const Text stage = part.from_reducer ? "r-" : "m-";
    const std::string name = Concat(prefix_, "-", rules_ == Rules::kMapred ? "" : stage,
                                    PadLeft(Concat(part.index), 5, '0'), encoding().suffix());
    const auto open = [=, this] {
      return encoding().Wrap(CreateInWorkspace(workspace, name), part, threads);
    };
    return is_lazy_ ? std::make_unique<LazyStream>(open) : open();
  }

  bool sequential() const override { return false; }

 private:
  Location output_;
  Rules rules_;
  std::string prefix_;
  bool overwrite_;
  bool marks_success_;
  bool is_lazy_;
};

class PrintedOutput final : public EncodedOutput {
 public:
  explicit PrintedOutput(const Config& config) : EncodedOutput(config) {}

  void Check(const std::vector<std::string>& /*inputs*/) const override {}

  std::unique_ptr<PendingOutput> Begin() const override {
    struct NothingToCommit final : PendingOutput {
      std::string workspace() const override { return {}; }
      void Commit() override {}
    };
    return std::make_unique<NothingToCommit>();
  }

  std::unique_ptr<OutputStream> OpenPart(const std::string& /*workspace*/, Part part,
                                         size_t threads) const override {
    return encoding().Wrap(WriteStandardOutput(), part, threads);
  }

  bool sequential() const override { return true; }
};

}  // namespace

std::unique_ptr<OutputFormat> NewOutputFormat(const Config& config, const std::string& output) {
  if (IsTable(output)) return NewTableOutput(config, Text(output).substr(kTablePrefix.size()));
  if (config.GetBool(property::kOneFile, false)) return NewOneFileOutput(config, output);
  if (output != kStandardStream) return std::make_unique<FolderOutput>(config, output);
  if (StockClass(config.Get(property::kOutputFormat)) == "SequenceFileOutputFormat") {
    throw Error(ErrorCode::kUsage, "SequenceFiles cannot be printed; give a folder as the output");
  }
  return std::make_unique<PrintedOutput>(config);
}

}  // namespace tusk::mr
