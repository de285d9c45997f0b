#include "fs/cluster/cluster_file_system.h"

#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <filesystem>
#include <fstream>

#include "base/strings.h"
#include "fs/local/owned_folder.h"
#include "fs/paths.h"
#include "tusk/numbers.h"

namespace tusk {
namespace {

constexpr Text kOldSuffix = ".old";

uint16_t ParseUmask(const Config& site) {
  constexpr Text kName = "fs.permissions.umask-mode";
  const std::string text(Trim(site.Get(kName, "022")));
  if (text.size() - 1 < 4 && text.find_first_not_of("01234567") == Text::npos)
    return static_cast<uint16_t>(std::stoul(text, nullptr, 8));
  throw Error(ErrorCode::kUsage, Concat("tusk reads ", kName, " only in octal, such as 022"));
}

// The same for processes that can see one another.
const std::string& MachineTag() {
  static const std::string tag = [] {
    std::string boot;
    std::ifstream("/proc/sys/kernel/random/boot_id") >> boot;
    std::error_code unreadable;
    boot += std::filesystem::read_symlink("/proc/self/ns/pid", unreadable).native();
    return unreadable ? RandomSuffix() : std::to_string(std::hash<std::string>()(boot));
  }();
  return tag;
}

// Of the hidden siblings that become `path`. It leaves room for what is added, within 255 bytes.
std::string HiddenPrefix(Text path) {
  constexpr size_t kLongest = 150;
  const Text name = BaseName(path);
  return Concat(".", name.size() > kLongest ? std::to_string(std::hash<Text>()(name)) : name,
                ".tusk-");
}

std::string NewHiddenSibling(Text path) {
  return JoinPath(ParentPath(path),
                  Concat(HiddenPrefix(path), MachineTag(), "-", getpid(), "-", RandomSuffix()));
}

class HiddenUntilClosed final : public OutputStream {
 public:
  HiddenUntilClosed(ClusterFileSystem& files, std::string hidden, std::string path, bool replaces)
      : files_(files), hidden_(std::move(hidden)), path_(std::move(path)), replaces_(replaces) {}

  ~HiddenUntilClosed() override {
    stream.reset();
    if (!hidden_.empty()) files_.Discard(hidden_);
  }

  void Write(Text bytes) override { stream->Write(bytes); }

  void Close() override {
    stream->Close();
    try {
      files_.Rename(hidden_, path_, replaces_);
    } catch (const Error& error) {
      throw Error(error.code(), "create", files_.Name(path_), error.cause());
    }
    hidden_.clear();
  }

  std::unique_ptr<OutputStream> stream;

 private:
  ClusterFileSystem& files_;
  std::string hidden_;
  std::string path_;
  bool replaces_;
};

class StagedOnCluster final : public StagedFolder {
 public:
  StagedOnCluster(ClusterFileSystem& files, std::string target)
      : files_(files),
        target_(std::move(target)),
        hidden_(NewHiddenSibling(target_)),
        name_(files.Name(hidden_)) {
    files.MakeFolders(hidden_);
    // A replacement is as private as what it replaces.
    if (const std::optional<FileStatus> old = files.Stat(target_))
      files.Change(hidden_, {.mode = old->attributes.mode | 0700});
  }

  ~StagedOnCluster() override {
    if (!is_published_) files_.Discard(hidden_);
  }

  const std::string& path() const override { return name_; }

  void Publish() override {
    try {
      files_.Rename(hidden_, target_);
    } catch (const Error& error) {
      if (error.code() != ErrorCode::kExists) throw;
      throw Error(ErrorCode::kExists, "write", files_.Name(target_),
                  "something else made it while this job ran; choose another output");
    }
    is_published_ = true;
  }

  // HDFS cannot swap two folders.
  void Replace() override {
    const std::string old = Concat(hidden_, kOldSuffix);
    files_.Rename(target_, old);
    try {
      Publish();
    } catch (const Error&) {
      if (!files_.Stat(target_)) files_.Rename(old, target_);
      throw;
    }
    files_.Discard(old);
  }

 private:
  ClusterFileSystem& files_;
  std::string target_;
  std::string hidden_;
  std::string name_;
  bool is_published_ = false;
};

}  // namespace

Summary Summarize(FileSystem& files, const FileStatus& top) {
  if (ClusterFileSystem* const cluster = AsCluster(&files)) return cluster->Summarize(top.path);
  Summary summary;
  for (std::vector<FileStatus> left = {top}; !left.empty();) {
    const FileStatus file = std::move(left.back());
    left.pop_back();
    summary.Add(file);
    if (file.type == FileType::kFolder)
      std::ranges::move(files.List(file.path), std::back_inserter(left));
  }
  return summary;
}

ClusterFileSystem::ClusterFileSystem(std::string root, Config site)
    : site(std::move(site)), umask(ParseUmask(this->site)), root_(std::move(root)) {
  if (AsciiLowercase(Trim(this->site.Get("hadoop.security.authentication", "simple"))) != "simple")
    throw Error(ErrorCode::kUnsupported, "use", root_,
                "it needs Kerberos, which tusk does not have");
}

std::string ClusterFileSystem::Name(Text path) const { return Concat(root_, path); }

std::optional<FileStatus> ClusterFileSystem::Stat(const std::string& path) {
  try {
    return Require(path);
  } catch (const Error& error) {
    if (error.code() != ErrorCode::kNotFound) throw;
    return std::nullopt;
  }
}

std::unique_ptr<OutputStream> ClusterFileSystem::Create(const std::string& path,
                                                        const CreateOptions& options) {
  CreateOptions whole = options;
  if (whole.replication == 0)
    whole.replication = static_cast<uint16_t>(site.GetInt("dfs.replication", 3));
  if (whole.block_size == 0) whole.block_size = site.GetSize("dfs.blocksize", kUsualBlockSize);
  if (options.in_place) return On("create", path, [&] { return CreateInPlace(path, whole); });

  const std::optional<FileStatus> old = Stat(path);
  if (old && (!options.overwrite || old->type == FileType::kFolder))
    throw Error::FromErrno(options.overwrite ? EISDIR : EEXIST, "create", Name(path));
  const std::string hidden = NewHiddenSibling(path);
  auto file = std::make_unique<HiddenUntilClosed>(*this, hidden, path, options.overwrite);
  file->stream = On("create", path, [&] { return CreateInPlace(hidden, whole); });
  return file;
}

std::unique_ptr<StagedFolder> ClusterFileSystem::Stage(const std::string& target) {
  return std::make_unique<StagedOnCluster>(*this, NormalPath(target));
}

void ClusterFileSystem::Recover(const std::string& target) {
  const std::optional<FileStatus> parent = Stat(ParentPath(target));
  if (!parent || parent->type != FileType::kFolder) return;
  const std::string prefix = HiddenPrefix(target);
  for (const FileStatus& file : List(parent->path)) {
    if (!BaseName(file.path).starts_with(prefix) || file.attributes.owner != HadoopUser()) continue;
    const Halves machine = Cut(BaseName(file.path).substr(prefix.size()), '-');
    const int64_t process = ParseInt(Cut(machine.tail, '-').head).value_or(0);
    const bool is_here = machine.head == MachineTag() && process > 0;
    const bool has_died = is_here && kill(static_cast<pid_t>(process), 0) != 0 && errno == ESRCH;
    if (file.path.ends_with(kOldSuffix)) {
      // A live replacement takes an instant. Were it slower, putting this back would only fail it.
      if (!has_died) SleepFor(std::chrono::seconds(2));
      if (Stat(file.path) && !Stat(target)) Rename(file.path, target);
    }
    if (has_died || file.path.ends_with(kOldSuffix)) Discard(file.path);
  }
}

void ClusterFileSystem::Discard(const std::string& path) noexcept {
  try {
    Remove(path, /*recursive=*/true);
  } catch (...) {  // NOLINT(bugprone-empty-catch): as the header says.
  }
}

bool ClusterFileSystem::Permits(const std::string& path, bool to_write) {
  try {
    CheckAccess(path, to_write);
    return true;
  } catch (const ServerError& error) {
    if (!error.Is("AccessControlException")) throw error.About("test", Name(path));
    return false;
  }
}

bool ClusterFileSystem::KeepsTrash() {
  return site.GetDouble("fs.trash.interval", 0) > 0 ||
         On("ask", "/", [this] { return ServerTrashMinutes(); }) > 0;
}

void ClusterFileSystem::CheckUnchanged(const FileStatus& listed,
                                       const std::optional<FileStatus>& now) const {
  if (now && now->id == listed.id &&
      (now->size > listed.size ||
       (now->size == listed.size && now->modified_ns == listed.modified_ns))) {
    return;
  }
  throw Error(ErrorCode::kIo, "read", Name(listed.path), "it changed while it was being read");
}

}  // namespace tusk
