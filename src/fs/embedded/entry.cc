#include "fs/embedded/entry.h"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>

#include "base/strings.h"
#include "fs/local/status.h"
#include "tusk/numbers.h"

namespace tusk::embedded {
namespace {

// HDFS allows no colon in a name, so these clash with nothing.
constexpr const char* kAttributesFolder = ":attributes";
constexpr const char* kUnfinishedRecord = ":new";

// Not open if no name in the folder has attributes of its own.
Descriptor OpenAttributes(const Descriptor& folder) {
  const int number =
      openat(folder.number(), kAttributesFolder, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
  if (number < 0 && errno != ENOENT) throw Error::FromErrno(errno, "look at", folder.path());
  return {number, folder.path()};
}

std::string Serialise(const Attributes& attributes) {
  return Concat(attributes.mode, "\n", attributes.replication, "\n", attributes.block_size, "\n",
                attributes.owner, "\n", attributes.group, "\n");
}

Attributes Parse(const Text text, const std::string& path) {
  Text rest = text;
  const auto take = [&rest] { return Cut(std::exchange(rest, Cut(rest, '\n').tail), '\n').head; };
  Attributes attributes;
  attributes.mode = static_cast<uint16_t>(ParseInt(take()).value_or(0));
  attributes.replication = static_cast<uint16_t>(ParseInt(take()).value_or(0));
  attributes.block_size = static_cast<uint64_t>(ParseInt(take()).value_or(0));
  attributes.owner = take();
  attributes.group = take();
  if (Serialise(attributes) != text) {
    throw Error(ErrorCode::kCorrupt, "look at", Shown(path),
                Concat("its record in the store's ", kAttributesFolder,
                       " folder is damaged; delete that record"));
  }
  return attributes;
}

}  // namespace

Attributes DefaultAttributes(FileType type, const std::string& owner) {
  if (type == FileType::kFolder) return {.owner = owner, .group = "supergroup", .mode = 0755};
  // These are part of the store's format, whatever CreateOptions may come to say.
  return {.owner = owner,
          .group = "supergroup",
          .mode = 0644,
          .replication = 1,
          .block_size = 128 << 20};
}

std::string Shown(Text path) { return Concat("hdfs://", path); }

std::optional<std::string> ReadRecord(const Descriptor& folder, const std::string& name) {
  const Descriptor file(
      openat(folder.number(), name.c_str(), O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC),
      folder.path());
  if (file.number() < 0 && errno == ENOENT) return std::nullopt;
  if (file.number() < 0) throw Error::FromErrno(errno, "read", folder.path());
  std::string text;
  std::array<char, 512> buffer{};
  for (size_t size = buffer.size(); size == buffer.size(); text.append(buffer.data(), size)) {
    size = file.ReadAt(text.size(), buffer.data(), buffer.size());
  }
  return text;
}

void WriteRecord(const Descriptor& folder, const std::string& name, Text text) {
  const Descriptor file(openat(folder.number(), kUnfinishedRecord,
                               O_WRONLY | O_CREAT | O_TRUNC | O_NOFOLLOW | O_CLOEXEC, 0666),
                        folder.path());
  if (file.number() < 0) throw Error::FromErrno(errno, "write in", folder.path());
  file.WriteAt(0, text);
  file.Sync();
  const int failure = RenameAt(folder.number(), kUnfinishedRecord, folder.number(), name, 0);
  if (failure != 0) throw Error::FromErrno(failure, "write in", folder.path());
  folder.Sync();
}

void RemoveRecord(const Descriptor& folder, const std::string& name) {
  if (unlinkat(folder.number(), name.c_str(), 0) == 0) return folder.Sync();
  if (errno != ENOENT) throw Error::FromErrno(errno, "write in", folder.path());
}

std::optional<FileStatus> Entry::StatIn(const Descriptor& folder, const Descriptor& attributes,
                                        const std::string& name, std::string path) const {
  struct stat status{};
  if (fstatat(folder.number(), name.c_str(), &status, AT_SYMLINK_NOFOLLOW) != 0) {
    if (errno == ENOENT || errno == ENAMETOOLONG) return std::nullopt;
    throw Error::FromErrno(errno, "look at", Shown(path));
  }
  FileStatus file = ToStatus(std::move(path), status);
  if (file.type == FileType::kStream) file.type = FileType::kBrokenLink;
  if (file.type != FileType::kFile) {
    file.size = 0;
    file.accessed_ns = 0;
  }
  const auto record = attributes.number() < 0 ? std::nullopt : ReadRecord(attributes, name);
  file.attributes =
      record ? Parse(*record, file.path) : DefaultAttributes(file.type, *default_owner_);
  return file;
}

std::optional<FileStatus> Entry::Stat() const {
  return StatIn(folder_, OpenAttributes(folder_), name_, path_);
}

FileStatus Entry::Require(Text operation) const {
  std::optional<FileStatus> file = Stat();
  if (!file) throw Error::FromErrno(ENOENT, operation, Shown(path_));
  return *std::move(file);
}

Descriptor Entry::Open(int flags, Text operation) const {
  const int number =
      openat(folder_.number(), name_.c_str(), flags | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
  if (number >= 0) return {number, Shown(path_)};
  if (errno != ELOOP) throw Error::FromErrno(errno, operation, Shown(path_));
  throw Error(ErrorCode::kUnsupported, operation, Shown(path_), "the store follows no links");
}

std::optional<Entry> Entry::Child(const std::string& name) const {
  const int number =
      openat(folder_.number(), name_.c_str(), O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
  if (number >= 0) return FutureChild({number, Shown(path_)}, name);
  if (errno == ENOENT || errno == ENOTDIR || errno == ELOOP || errno == ENAMETOOLONG)
    return std::nullopt;
  throw Error::FromErrno(errno, "look in", Shown(path_));
}

FolderPage Entry::List(Text after, size_t most) const {
  const Descriptor folder = Open(O_RDONLY | O_DIRECTORY, "list");
  const Descriptor attributes = OpenAttributes(folder);
  std::vector<std::string> names = UnsortedNamesIn(folder);
  std::erase(names, kAttributesFolder);
  FolderPage page;
  page.earlier = std::erase_if(names, [after](Text name) { return name <= after; });
  page.later = names.size() - std::min(most, names.size());
  std::ranges::nth_element(names, names.end() - static_cast<ptrdiff_t>(page.later));
  names.resize(names.size() - page.later);
  std::ranges::sort(names);
  page.files.reserve(names.size());
  for (const std::string& name : names) {
    if (auto file = StatIn(folder, attributes, name, JoinPath(path_, name)))
      page.files.push_back(*std::move(file));
  }
  return page;
}

void Entry::SetAttributes(FileType type, const Attributes& attributes) const {
  if (attributes == DefaultAttributes(type, *default_owner_)) return ForgetAttributes();
  if (Concat(attributes.owner, attributes.group).contains('\n')) {
    throw Error(ErrorCode::kUsage, "an owner or a group cannot have a line break in its name");
  }
  if (mkdirat(folder_.number(), kAttributesFolder, 0777) == 0) {
    folder_.Sync();
  } else if (errno != EEXIST) {
    throw Error::FromErrno(errno, "change", Shown(path_));
  }
  WriteRecord(OpenAttributes(folder_), name_, Serialise(attributes));
}

void Entry::ForgetAttributes() const {
  const Descriptor attributes = OpenAttributes(folder_);
  if (attributes.number() >= 0) RemoveRecord(attributes, name_);
}

}  // namespace tusk::embedded
