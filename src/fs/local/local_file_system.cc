#include "fs/local/local_file_system.h"

#include <fcntl.h>
#include <grp.h>
#include <pwd.h>
#include <unistd.h>

#include <cerrno>
#include <filesystem>

#include "base/strings.h"
#include "fs/local/file_writer.h"
#include "fs/local/owned_folder.h"
#include "fs/local/pipes.h"
#include "fs/local/staging.h"
#include "fs/local/status.h"
#include "fs/paths.h"

namespace tusk {
namespace {

std::optional<FileStatus> StatAt(int folder, const std::string& name, const std::string& path) {
  struct stat status{};
  if (fstatat(folder, name.c_str(), &status, 0) != 0) {
    if (errno != ENOENT && errno != ENOTDIR && errno != ELOOP && errno != ENAMETOOLONG) {
      throw Error::FromErrno(errno, "look at", path);
    }
    if (fstatat(folder, name.c_str(), &status, AT_SYMLINK_NOFOLLOW) != 0) return std::nullopt;
  }
  FileStatus file = ToStatus(path, status);
  file.attributes = {.owner = UserName(status.st_uid),
                     .group = GroupName(status.st_gid),
                     .mode = static_cast<uint16_t>(status.st_mode & 01777),
                     .replication = 1,
                     .block_size = uint64_t{32} << 20};
  return file;
}

void SyncParent(Text path) {
  while (path.size() > 1 && path.ends_with('/')) path.remove_suffix(1);
  SyncFolder(ParentPath(path));
}

// Writes under another name, which inputs skip, and renames the file once it is whole.
class CopyingFile final : public OutputStream {
 public:
  CopyingFile(std::string path, bool overwrite)
      : path_(std::move(path)),
        partial_(JoinPath(ParentPath(path_), RandomSuffix() + "._COPYING_")),
        overwrite_(overwrite),
        file_(WriteFile(Descriptor::Open(partial_, O_WRONLY | O_CREAT | O_EXCL, "create"))) {
    // A replacement is as private as what it replaces.
    struct stat old{};
    if (stat(path_.c_str(), &old) == 0) chmod(partial_.c_str(), old.st_mode & 0777);
  }
  ~CopyingFile() override { unlink(partial_.c_str()); }

  void Write(Text bytes) override { file_->Write(bytes); }

  void Close() override {
    file_->Close();
    const int failure =
        RenameAt(AT_FDCWD, partial_, AT_FDCWD, path_, overwrite_ ? 0 : RENAME_NOREPLACE);
    if (failure != 0) throw Error::FromErrno(failure, "create", path_);
    SyncParent(path_);
  }

 private:
  std::string path_;
  std::string partial_;
  bool overwrite_;
  std::unique_ptr<OutputStream> file_;
};

class AppendedFile final : public OutputStream {
 public:
  explicit AppendedFile(const std::string& path)
      : file_(Descriptor::Open(path, O_WRONLY | O_APPEND, "append to")) {}

  void Write(Text bytes) override { file_.WriteAt(0, bytes); }  // O_APPEND overrules the offset.
  void Close() override { file_.Sync(); }

 private:
  Descriptor file_;
};

template <class Entry, class Id>
Id IdOf(const std::optional<std::string>& name, Entry* (*look_up)(const char*), Id Entry::* field) {
  if (!name) return static_cast<Id>(-1);
  const Entry* const entry = look_up(name->c_str());
  if (entry == nullptr) {
    throw Error(ErrorCode::kNotFound, Concat("this machine has no user or group ", Quote(*name)));
  }
  return entry->*field;
}

class Local final : public FileSystem {
 public:
  std::string Name(Text path) const override { return Concat(ParseUri(path) ? "./" : "", path); }

  std::optional<FileStatus> Stat(const std::string& path) override {
    return StatAt(AT_FDCWD, path, path);
  }

  std::vector<FileStatus> List(const std::string& folder) override {
    const Descriptor opened = Descriptor::Open(folder, O_RDONLY | O_DIRECTORY, "list");
    std::vector<FileStatus> files;
    for (const std::string& name : NamesIn(opened)) {
      if (auto file = StatAt(opened.number(), name, JoinPath(folder, name))) {
        files.push_back(*std::move(file));
      }
    }
    return files;
  }

  Capacity Space(const std::string& path) override { return CapacityOf(path); }

  std::unique_ptr<InputStream> Open(const FileStatus& file, uint64_t offset) override {
    // Without O_NONBLOCK, opening a named pipe would wait for its writer and ignore Ctrl-C.
    Descriptor opened = Descriptor::Open(file.path, O_RDONLY | O_NONBLOCK, "read");
    // The files of /proc claim to be empty.
    if (file.type == FileType::kStream || file.size == 0) return ReadPipe(std::move(opened));
    return ReadFile(std::move(opened), file, offset);
  }

  std::unique_ptr<OutputStream> Create(const std::string& path,
                                       const CreateOptions& options) override {
    if (options.in_place) {
      const int if_exists = options.overwrite ? O_TRUNC : O_EXCL;
      return WriteFile(Descriptor::Open(path, O_WRONLY | O_CREAT | if_exists, "create"));
    }
    const std::optional<FileStatus> old = Stat(path);
    if (old && !options.overwrite) throw Error::FromErrno(EEXIST, "create", path);
    if (old && old->type == FileType::kFolder) throw Error::FromErrno(EISDIR, "create", path);
    // A device or a pipe is written to, never replaced.
    if (old && old->type == FileType::kStream) {
      return WritePipe(Descriptor::Open(path, O_WRONLY, "write"));
    }
    MakeFolders(ParentPath(path));
    const bool follows_links = old && old->type == FileType::kFile;
    return std::make_unique<CopyingFile>(
        follows_links ? std::filesystem::canonical(path).native() : path, options.overwrite);
  }

  std::unique_ptr<OutputStream> Append(const std::string& path) override {
    return std::make_unique<AppendedFile>(path);
  }

  void Truncate(const std::string& path, uint64_t size) override {
    Descriptor::Open(path, O_WRONLY, "truncate").Truncate(size);
  }

  void Change(const std::string& path, const StatusChange& change) override {
    const uid_t owner = IdOf(change.owner, getpwnam, &passwd::pw_uid);
    const gid_t group = IdOf(change.group, getgrnam, &group::gr_gid);
    if (((change.owner || change.group) && chown(path.c_str(), owner, group) != 0) ||
        (change.mode && chmod(path.c_str(), *change.mode) != 0)) {
      throw Error::FromErrno(errno, "change", path);
    }
    if (change.modified_ns || change.accessed_ns) {
      ChangeTimes(Descriptor::Open(path, O_RDONLY | O_NONBLOCK, "change"), change);
    }
  }

  void MakeFolders(const std::string& path) override {
    MakeLocalFolders(path, 0777);
    Descriptor::Open(path, O_PATH | O_DIRECTORY, "make the folder");
  }

  void Rename(const std::string& from, const std::string& to, bool replaces) override {
    const int failure = RenameAt(AT_FDCWD, from, AT_FDCWD, to, replaces ? 0 : RENAME_NOREPLACE);
    if (failure != 0) throw Error::FromErrno(failure, "rename", from);
    SyncParent(to);
    SyncParent(from);
  }

  void Remove(const std::string& path, bool recursive) override {
    std::error_code error;
    const bool removed = recursive ? std::filesystem::remove_all(path, error) > 0
                                   : std::filesystem::remove(path, error);
    if (error || !removed) throw Error::FromErrno(error ? error.value() : ENOENT, "remove", path);
    SyncParent(path);
  }

  std::unique_ptr<StagedFolder> Stage(const std::string& target) override {
    return StageLocalFolder(target);
  }

  void Recover(const std::string& target) override { RecoverLocalFolder(target); }
};

}  // namespace

FileSystem& LocalFileSystem() {
  static Local file_system;
  return file_system;
}

}  // namespace tusk
