#pragma once

// Files, wherever they are. docs/hdfs.md is the guide.
//
//   const auto [file_system, path] = tusk::Resolve("hdfs:///user/me/a.txt");
//   const std::unique_ptr<tusk::OutputStream> file = file_system->Create(path);
//   file->Write("text\n");
//   file->Close();

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "tusk/error.h"
#include "tusk/stream.h"

namespace tusk {

enum class FileType : uint8_t {
  kFile,
  kFolder,
  kStream,      // A pipe or a device: it has no size, and can be read only once.
  kBrokenLink,  // It leads nowhere, or somewhere that the file system does not allow.
};

struct Attributes {
  std::string owner{};
  std::string group{};
  uint16_t mode = 0;  // Permissions and the sticky bit.
  uint16_t replication = 0;
  uint64_t block_size = 0;

  bool operator==(const Attributes&) const = default;
};

struct FileStatus {
  std::string path;
  FileType type = FileType::kFile;
  uint64_t size = 0;
  int64_t modified_ns = 0;
  int64_t accessed_ns = 0;
  uint64_t id = 0;  // The same for every name of one file.
  Attributes attributes{};
};

struct FolderPage {
  std::vector<FileStatus> files;
  uint64_t earlier = 0;  // How many the folder has before those, and after them.
  uint64_t later = 0;
};

// Whatever is not given stays as it is.
struct StatusChange {
  std::optional<std::string> owner{};
  std::optional<std::string> group{};
  std::optional<uint16_t> mode{};
  std::optional<uint16_t> replication{};
  std::optional<int64_t> modified_ns{};
  std::optional<int64_t> accessed_ns{};
};

struct CreateOptions {
  bool overwrite = false;
  // Lets the file be seen while it is written, where that is quicker.
  bool in_place = false;
  uint16_t replication = 0;  // Each is zero for the file system's own choice.
  uint64_t block_size = 0;
};

struct Capacity {
  uint64_t total = 0;
  uint64_t available = 0;
  std::optional<uint64_t> used{};  // By a cluster's blocks.
};

// A hidden folder that becomes its target in one step, or is removed with this object.
class StagedFolder {
 public:
  StagedFolder() = default;
  StagedFolder(const StagedFolder&) = delete;
  StagedFolder& operator=(const StagedFolder&) = delete;
  virtual ~StagedFolder() = default;

  // For Resolve, in any process. It need not be on the target's file system.
  virtual const std::string& path() const = 0;
  // Each is durable once it returns. Publish throws kExists if the target has appeared, and
  // Replace needs it to exist.
  virtual void Publish() = 0;
  virtual void Replace() = 0;
};

// Thread-safe. Failures throw Error. A change is durable once its call, or its Close, has returned.
class FileSystem {
 public:
  FileSystem() = default;
  FileSystem(const FileSystem&) = delete;
  FileSystem& operator=(const FileSystem&) = delete;
  virtual ~FileSystem() = default;

  // The name that Resolve turns back into this file system and `path`.
  virtual std::string Name(Text path) const = 0;

  virtual std::optional<FileStatus> Stat(const std::string& path) = 0;
  // In byte order of their names.
  virtual std::vector<FileStatus> List(const std::string& folder) = 0;
  // The first `most` of those whose names come after `after`.
  virtual FolderPage ListPage(const std::string& folder, Text after, size_t most);
  virtual Capacity Space(const std::string& path) = 0;

  // Reads the bytes that `file` describes. Bytes appended since are left out, and any other change
  // that can be seen is an error.
  virtual std::unique_ptr<InputStream> Open(const FileStatus& file, uint64_t offset = 0) = 0;
  // The file appears, whole, when the stream is closed. Missing parents are made.
  virtual std::unique_ptr<OutputStream> Create(const std::string& path,
                                               const CreateOptions& options = {}) = 0;
  // The file must exist.
  virtual std::unique_ptr<OutputStream> Append(const std::string& path) = 0;
  // `size` is at most the file's.
  virtual void Truncate(const std::string& path, uint64_t size) = 0;
  virtual void Change(const std::string& path, const StatusChange& change) = 0;

  // As `mkdir -p`.
  virtual void MakeFolders(const std::string& path) = 0;
  // Throws kExists rather than replace anything. If it `replaces`, a file may take the place of a
  // file, and a folder that of an empty one.
  virtual void Rename(const std::string& from, const std::string& to, bool replaces = false) = 0;
  // Unless `recursive`, a folder must be empty.
  virtual void Remove(const std::string& path, bool recursive) = 0;

  // Missing parents of `target` are made.
  virtual std::unique_ptr<StagedFolder> Stage(const std::string& target) = 0;
  // Clears up after processes that died while staging `target`.
  virtual void Recover(const std::string& target) = 0;
};

struct Location {
  FileSystem* file_system = nullptr;  // Lives as long as the process.
  std::string path;
};

// Finds the file system of a URI. A plain path is local.
Location Resolve(Text name);

// The bytes of a plain file, named as for Resolve. Throws kLimit if there are more than `most`.
std::string ReadWholeFile(Text name, uint64_t most = UINT64_MAX);
// The file appears whole, and replaces none.
void WriteWholeFile(Text name, Text bytes);

Text BaseName(Text path);
std::string JoinPath(Text folder, Text name);

}  // namespace tusk
