#include "fs/embedded/embedded_file_system.h"

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <filesystem>

#include "base/machine.h"
#include "fs/embedded/store.h"
#include "fs/local/file_writer.h"
#include "fs/local/status.h"
#include "fs/paths.h"

namespace tusk {
namespace embedded {
namespace {

// A local path outside the store's tree. Whatever is there is removed with this object.
struct Temporary {
  explicit Temporary(Store& store) : path(store.TemporaryPath()) {}
  Temporary(const Temporary&) = delete;
  Temporary& operator=(const Temporary&) = delete;
  ~Temporary() { RemoveTree(path); }

  void MoveTo(const Entry& entry, unsigned flags) const {
    const int failure = RenameAt(AT_FDCWD, path, entry.folder().number(), entry.name(), flags);
    if (failure != 0) throw Error::FromErrno(failure, "write", Shown(entry.path()));
    entry.folder().Sync();
  }

  void Take(const Entry& entry, Text operation) const {
    const int failure = RenameAt(entry.folder().number(), entry.name(), AT_FDCWD, path, 0);
    if (failure != 0) throw Error::FromErrno(failure, operation, Shown(entry.path()));
  }

  const std::string path;
};

void CheckFree(const std::optional<Entry>& entry, bool overwrite) {
  const std::optional<FileStatus> old = entry ? entry->Stat() : std::nullopt;
  if (old && (!overwrite || old->type == FileType::kFolder)) {
    throw Error::FromErrno(overwrite ? EISDIR : EEXIST, "create", Shown(entry->path()));
  }
}

class NewFile final : public OutputStream {
 public:
  NewFile(Store& store, std::string path, const CreateOptions& options)
      : store_(store),
        path_(std::move(path)),
        options_(options),
        temporary_(store),
        file_(WriteFile(Descriptor::Open(temporary_.path, O_WRONLY | O_CREAT | O_EXCL, "create"))) {
  }

  void Write(Text bytes) override { file_->Write(bytes); }

  void Close() override {
    file_->Close();
    const Descriptor lock = store_.LockToChange();
    const std::optional<Entry> entry = store_.Reach(path_);
    CheckFree(entry, options_.overwrite);
    Attributes attributes = store_.NewAttributes(*entry, FileType::kFile);
    if (options_.replication != 0) attributes.replication = options_.replication;
    if (options_.block_size != 0) attributes.block_size = options_.block_size;
    entry->SetAttributes(FileType::kFile, attributes);
    temporary_.MoveTo(*entry, 0);
  }

 private:
  Store& store_;
  std::string path_;
  CreateOptions options_;
  Temporary temporary_;
  std::unique_ptr<OutputStream> file_;
};

// Gathers the bytes first, so that a slow writer keeps nobody waiting.
class Appendix final : public OutputStream {
 public:
  Appendix(Store& store, std::string path)
      : store_(store), path_(std::move(path)), bytes_(store.folder()) {}

  void Write(Text bytes) override { size_ = bytes_.Append(bytes) + bytes.size(); }

  void Close() override {
    const Descriptor lock = store_.LockToChange();
    store_.Append(store_.FindToUse(path_, "append to"), bytes_, size_);
  }

 private:
  Store& store_;
  std::string path_;
  ScratchFile bytes_;
  uint64_t size_ = 0;
};

class StagedInStore final : public StagedFolder {
 public:
  StagedInStore(Store& store, std::string target)
      : store_(store), target_(std::move(target)), temporary_(store) {
    MakeLocalFolders(temporary_.path, 0777);
  }

  const std::string& path() const override { return temporary_.path; }
  void Publish() override { MoveIn(RENAME_NOREPLACE); }
  void Replace() override { MoveIn(RENAME_EXCHANGE); }

 private:
  void MoveIn(unsigned flags) {
    const Descriptor lock = store_.LockToChange();
    const std::optional<Entry> entry = store_.Reach(target_);
    if (flags == RENAME_NOREPLACE) {
      CheckFree(entry, /*overwrite=*/false);
      entry->SetAttributes(FileType::kFolder, store_.NewAttributes(*entry, FileType::kFolder));
    }
    const Attributes attributes = store_.NewAttributes(*entry, FileType::kFile);
    const auto open = [this] {
      return Descriptor::Open(path(), O_RDONLY | O_DIRECTORY, "write in");
    };
    for (const std::string& name : NamesIn(open())) {
      entry->FutureChild(open(), name).SetAttributes(FileType::kFile, attributes);
    }
    open().Sync();
    temporary_.MoveTo(*entry, flags);
  }

  Store& store_;
  std::string target_;
  Temporary temporary_;
};

class Embedded final : public FileSystem {
 public:
  explicit Embedded(const std::string& home) : store_(std::filesystem::absolute(home)) {}

  std::string Name(Text path) const override { return Shown(path); }

  std::optional<FileStatus> Stat(const std::string& path) override {
    const Descriptor lock = store_.LockToRead();
    const std::optional<Entry> entry = store_.Find(path);
    return entry ? entry->Stat() : std::nullopt;
  }

  std::vector<FileStatus> List(const std::string& folder) override {
    return ListPage(folder, {}, SIZE_MAX).files;
  }

  FolderPage ListPage(const std::string& folder, Text after, size_t most) override {
    const Descriptor lock = store_.LockToRead();
    return store_.FindToUse(folder, "list").List(after, most);
  }

  Capacity Space(const std::string& /*path*/) override { return CapacityOf(store_.folder()); }

  std::unique_ptr<InputStream> Open(const FileStatus& file, uint64_t offset) override {
    const Descriptor lock = store_.LockToRead();
    return ReadFile(OpenFile(file.path, O_RDONLY, "read"), file, offset);
  }

  std::unique_ptr<OutputStream> Create(const std::string& path,
                                       const CreateOptions& options) override {
    const Descriptor lock = store_.LockToRead();
    CheckFree(store_.Find(path), options.overwrite);
    return std::make_unique<NewFile>(store_, path, options);
  }

  std::unique_ptr<OutputStream> Append(const std::string& path) override {
    const Descriptor lock = store_.LockToRead();
    OpenFile(path, O_WRONLY, "append to");
    return std::make_unique<Appendix>(store_, path);
  }

  void Truncate(const std::string& path, uint64_t size) override {
    const Descriptor lock = store_.LockToChange();
    OpenFile(path, O_WRONLY, "truncate").Truncate(size);
  }

  void Change(const std::string& path, const StatusChange& change) override {
    const Descriptor lock = store_.LockToChange();
    const Entry entry = store_.FindToUse(path, "change");
    const FileStatus file = entry.Require("change");
    Attributes attributes = file.attributes;
    attributes.owner = change.owner.value_or(attributes.owner);
    attributes.group = change.group.value_or(attributes.group);
    attributes.mode = change.mode.value_or(attributes.mode);
    if (file.type == FileType::kFile)
      attributes.replication = change.replication.value_or(attributes.replication);
    if (attributes != file.attributes) entry.SetAttributes(file.type, attributes);
    if (!change.modified_ns && !change.accessed_ns) return;
    const Descriptor opened = entry.Open(O_RDONLY, "change");
    ChangeTimes(opened, change);
    opened.Sync();
  }

  void MakeFolders(const std::string& path) override {
    const Descriptor lock = store_.LockToChange();
    store_.MakeFolder(store_.Reach(path));
  }

  void Rename(const std::string& from, const std::string& to, bool replaces) override {
    const Descriptor lock = store_.LockToChange();
    const Entry source = FindBelowRoot(from, "rename");
    const FileStatus file = source.Require("rename");
    const std::optional<Entry> target = store_.FindToUse(to, "rename to");
    if (target->path().starts_with(JoinPath(file.path, "")))
      throw Error(ErrorCode::kIo, "rename", Shown(from), "a folder cannot go inside itself");
    const std::optional<FileStatus> old = target->Stat();
    const bool may_go = replaces && old && old->type == file.type && old->path != file.path;
    if (!may_go) CheckFree(target, /*overwrite=*/false);
    if (may_go && old->type == FileType::kFolder && !target->IsEmpty())
      throw Error::FromErrno(ENOTEMPTY, "rename to", Shown(to));
    // An empty one may still have its folder of attributes.
    if (may_go && old->type == FileType::kFolder) Temporary(store_).Take(*target, "replace");
    target->SetAttributes(file.type, file.attributes);
    const int failure = RenameAt(source.folder().number(), source.name(), target->folder().number(),
                                 target->name(), 0);
    if (failure != 0) throw Error::FromErrno(failure, "rename", Shown(from));
    target->folder().Sync();
    source.folder().Sync();
    source.ForgetAttributes();
  }

  void Remove(const std::string& path, bool recursive) override {
    const Temporary bin(store_);  // Emptied once the lock has gone.
    const Descriptor lock = store_.LockToChange();
    const Entry entry = FindBelowRoot(path, "remove");
    if (entry.Require("remove").type == FileType::kFolder && !recursive && !entry.IsEmpty()) {
      throw Error::FromErrno(ENOTEMPTY, "remove", Shown(path));
    }
    bin.Take(entry, "remove");
    entry.folder().Sync();
    entry.ForgetAttributes();
  }

  std::unique_ptr<StagedFolder> Stage(const std::string& target) override {
    const Descriptor lock = store_.LockToChange();
    store_.Reach(target);
    return std::make_unique<StagedInStore>(store_, target);
  }

  // Staging is outside the tree, and the next writer clears it up.
  void Recover(const std::string& /*target*/) override {}

 private:
  Descriptor OpenFile(const std::string& path, int flags, Text operation) const {
    const Entry entry = store_.FindToUse(path, operation);
    const FileType type = entry.Require(operation).type;
    if (type == FileType::kFolder) throw Error::FromErrno(EISDIR, operation, Shown(path));
    if (type != FileType::kFile) {
      throw Error(ErrorCode::kUnsupported, operation, Shown(path),
                  "the store holds only plain files, and follows no links");
    }
    return entry.Open(flags, operation);
  }

  Entry FindBelowRoot(const std::string& path, Text operation) const {
    Entry entry = store_.FindToUse(path, operation);
    if (entry.path() == "/")
      throw Error(ErrorCode::kUnsupported, operation, Shown("/"), "it is the root");
    return entry;
  }

  Store store_;
};

}  // namespace
}  // namespace embedded

std::string TuskHome() {
  if (std::string home = Environment("TUSK_HOME"); !home.empty()) return home;
  if (const std::string data = Environment("XDG_DATA_HOME"); !data.empty())
    return JoinPath(data, "tusk");
  const std::string home = Environment("HOME");
  return home.empty() ? "" : JoinPath(home, ".local/share/tusk");
}

std::unique_ptr<FileSystem> OpenEmbeddedFileSystem(const std::string& home) {
  if (home.empty())
    throw Error(ErrorCode::kUsage, "there is nowhere to keep the store; set TUSK_HOME");
  return std::make_unique<embedded::Embedded>(home);
}

FileSystem& EmbeddedFileSystem() {
  static const std::unique_ptr<FileSystem> file_system = OpenEmbeddedFileSystem(TuskHome());
  return *file_system;
}

bool EmbeddedStoreExists() {
  return !TuskHome().empty() && access(embedded::StoreFolder(TuskHome()).c_str(), F_OK) == 0;
}

}  // namespace tusk
