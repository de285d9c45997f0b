#pragma once

#include <optional>
#include <string>
#include <vector>

#include "fs/local/descriptor.h"
#include "tusk/file_system.h"

namespace tusk::embedded {

// A name in an open folder of the store, whether or not anything has that name. Nothing here
// follows a link. The store must be locked while one is used.
class Entry {
 public:
  // `path` is the entry's within the store. `default_owner` outlives this.
  Entry(Descriptor folder, std::string name, std::string path, const std::string& default_owner)
      : folder_(std::move(folder)),
        name_(std::move(name)),
        path_(std::move(path)),
        default_owner_(&default_owner) {}

  std::optional<FileStatus> Stat() const;
  // Throws if nothing has the name.
  FileStatus Require(Text operation) const;
  Descriptor Open(int flags, Text operation) const;

  // For a folder.
  std::optional<Entry> Child(const std::string& name) const;  // Nothing if this is no folder.
  FolderPage List(Text after = {}, size_t most = SIZE_MAX) const;
  bool IsEmpty() const { return List({}, 0).later == 0; }

  // A name in a folder that is about to take this entry's place.
  Entry FutureChild(Descriptor folder, const std::string& name) const {
    return {std::move(folder), name, JoinPath(path_, name), *default_owner_};
  }

  // Attributes belong to the name, so set them before anything takes it. They then appear with it,
  // and those that a crash leaves on a free name do no harm.
  void SetAttributes(FileType type, const Attributes& attributes) const;
  void ForgetAttributes() const;

  const Descriptor& folder() const { return folder_; }
  const std::string& name() const { return name_; }
  const std::string& path() const { return path_; }

 private:
  std::optional<FileStatus> StatIn(const Descriptor& folder, const Descriptor& attributes,
                                   const std::string& name, std::string path) const;

  Descriptor folder_;
  std::string name_;
  std::string path_;
  const std::string* default_owner_;
};

// What a file or folder has unless something else is recorded.
Attributes DefaultAttributes(FileType type, const std::string& owner);

// How messages name a path of the store.
std::string Shown(Text path);

// The contents of one of the store's own files, or nothing if there is no such file.
std::optional<std::string> ReadRecord(const Descriptor& folder, const std::string& name);
// Durable, and whole or not at all.
void WriteRecord(const Descriptor& folder, const std::string& name, Text text);
// Durable.
void RemoveRecord(const Descriptor& folder, const std::string& name);

}  // namespace tusk::embedded
