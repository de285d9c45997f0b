#include "fs/embedded/store.h"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>

#include "base/strings.h"
#include "fs/local/status.h"
#include "fs/paths.h"
#include "tusk/detail/buffer.h"
#include "tusk/numbers.h"

namespace tusk::embedded {
namespace {

constexpr Text kFormat = "tusk file store 1";
constexpr const char* kVersionRecord = "VERSION";
constexpr const char* kAppendRecord = "appending";
constexpr const char* kTree = "files";
constexpr const char* kWorkspacePrefix = "work-";

std::vector<std::string> Components(const std::string& path) {
  const std::string normal = NormalPath(path);
  if (!normal.starts_with('/') || normal.find_first_of(Text(":\0", 2)) != Text::npos) {
    throw Error(ErrorCode::kUnsupported, "use", Shown(path),
                "a path in HDFS must be absolute, and have no colon in it");
  }
  std::vector<std::string> names;
  for (Text rest = Text(normal).substr(1); !rest.empty(); rest = Cut(rest, '/').tail) {
    names.emplace_back(Cut(rest, '/').head);
  }
  return names;
}

}  // namespace

std::string StoreFolder(const std::string& home) { return JoinPath(home, "hdfs"); }

Store::Store(const std::string& home) : folder_(StoreFolder(home)) {
  MakeLocalFolders(folder_, 0700);
  const Descriptor lock = Lock(LOCK_SH);
  std::optional<std::string> version = ReadRecord(lock, kVersionRecord);
  if (!version) {
    TEMP_FAILURE_RETRY(flock(lock.number(), LOCK_EX));
    MakeLocalFolders(JoinPath(folder_, kTree), 0700);
    if (!ReadRecord(lock, kVersionRecord)) {
      WriteRecord(lock, kVersionRecord, Concat(kFormat, "\n", HadoopUser(), "\n"));
    }
    version = ReadRecord(lock, kVersionRecord);
  }
  const Halves lines = Cut(version.value(), '\n');
  if (lines.head != kFormat) {
    throw Error(ErrorCode::kUnsupported, "open the store", folder_,
                Concat("its format is ", Quote(lines.head), ", which needs a later tusk"));
  }
  default_owner_ = Cut(lines.tail, '\n').head;
}

// Opened afresh each time, since threads that shared a descriptor would share its lock.
Descriptor Store::Lock(int kind) const {
  Descriptor lock = Descriptor::Open(folder_, O_RDONLY | O_DIRECTORY, "open the store");
  if (TEMP_FAILURE_RETRY(flock(lock.number(), kind)) != 0) {
    throw Error::FromErrno(errno, "lock the store", folder_);
  }
  return lock;
}

Descriptor Store::LockToRead() const {
  if (Descriptor lock = Lock(LOCK_SH); !ReadRecord(lock, kAppendRecord)) return lock;
  return LockToChange();
}

Descriptor Store::LockToChange() const {
  Descriptor lock = Lock(LOCK_EX);
  UndoAppend(lock);
  return lock;
}

void Store::UndoAppend(const Descriptor& folder) const {
  const std::optional<std::string> record = ReadRecord(folder, kAppendRecord);
  if (!record) return;
  const Halves lines = Cut(*record, '\n');
  const int64_t size = ParseInt(lines.head).value_or(-1);
  if (size < 0) {
    throw Error(ErrorCode::kCorrupt, "read", JoinPath(folder_, kAppendRecord), "it is damaged");
  }
  const std::optional<Entry> entry = Find(std::string(lines.tail));
  if (entry && entry->Stat().value_or(FileStatus()).size > static_cast<uint64_t>(size)) {
    entry->Open(O_WRONLY, "repair").Truncate(static_cast<uint64_t>(size));
  }
  RemoveRecord(folder, kAppendRecord);
}

void Store::Append(const Entry& entry, const ScratchFile& bytes, uint64_t size) const {
  const uint64_t old_size = entry.Require("append to").size;
  const Descriptor file = entry.Open(O_WRONLY, "append to");
  const Descriptor folder = Descriptor::Open(folder_, O_RDONLY | O_DIRECTORY, "open the store");
  WriteRecord(folder, kAppendRecord, Concat(old_size, "\n", entry.path()));
  constexpr uint64_t kStep = uint64_t{128} << 10;
  const detail::Buffer buffer(kStep);
  for (uint64_t done = 0; done < size; done += kStep) {
    const size_t step = std::min(kStep, size - done);
    bytes.Read(done, buffer.data(), step);
    file.WriteAt(old_size + done, {buffer.data(), step});
  }
  file.Sync();
  RemoveRecord(folder, kAppendRecord);
}

Entry Store::Root() const {
  return {Descriptor::Open(folder_, O_RDONLY | O_DIRECTORY, "open the store"), kTree, "/",
          default_owner_};
}

std::optional<Entry> Store::Find(const std::string& path) const {
  std::optional<Entry> entry = Root();
  for (const std::string& name : Components(path)) {
    if (entry) entry = entry->Child(name);
  }
  return entry;
}

Entry Store::FindToUse(const std::string& path, Text operation) const {
  std::optional<Entry> entry = Find(path);
  if (!entry) throw Error::FromErrno(ENOENT, operation, Shown(path));
  return *std::move(entry);
}

Entry Store::Reach(const std::string& path) const {
  Entry entry = Root();
  for (const std::string& name : Components(path)) {
    std::optional<Entry> child = entry.Child(name);
    if (!child) MakeFolder(entry);
    entry = child ? *std::move(child) : entry.Child(name).value();
  }
  return entry;
}

void Store::MakeFolder(const Entry& entry) const {
  if (const std::optional<FileStatus> file = entry.Stat()) {
    if (file->type == FileType::kFolder) return;
    throw Error::FromErrno(ENOTDIR, "write in", Shown(entry.path()));
  }
  entry.SetAttributes(FileType::kFolder, NewAttributes(entry, FileType::kFolder));
  if (mkdirat(entry.folder().number(), entry.name().c_str(), 0777) != 0) {
    throw Error::FromErrno(errno, "make the folder", Shown(entry.path()));
  }
  entry.folder().Sync();
}

Attributes Store::NewAttributes(const Entry& entry, FileType type) const {
  Attributes attributes = DefaultAttributes(type, HadoopUser());
  attributes.group =
      FindToUse(ParentPath(entry.path()), "write in").Require("write in").attributes.group;
  return attributes;
}

std::string Store::TemporaryPath() {
  const std::scoped_lock lock(mutex_);
  if (!workspace_) {
    OwnedFolder::RemoveAbandoned(folder_, kWorkspacePrefix);
    workspace_.emplace(folder_, kWorkspacePrefix, 0700);
  }
  return JoinPath(workspace_->path(), std::to_string(temporaries_++));
}

}  // namespace tusk::embedded
