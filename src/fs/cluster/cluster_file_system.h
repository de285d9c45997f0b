#pragma once

#include "fs/cluster/failover.h"
#include "tusk/file_system.h"

namespace tusk {

// What is under a path, itself included.
struct Summary {
  uint64_t folders = 0;
  uint64_t files = 0;
  uint64_t bytes = 0;
  uint64_t replicated_bytes = 0;
  int64_t quota = -1;  // Of names. Each is negative if there is none.
  int64_t space_quota = -1;

  void Add(const FileStatus& file) {
    ++(file.type == FileType::kFolder ? folders : files);
    if (file.type == FileType::kFolder) return;
    bytes += file.size;
    replicated_bytes += file.size * file.attributes.replication;
  }
};

// A real HDFS, by either protocol. This has what they share: files and folders that appear whole.
// Its paths are absolute. As in Hadoop, a closed file is on each replica's machine, but its disk is
// synced only if the cluster sets dfs.datanode.synconclose.
class ClusterFileSystem : public FileSystem {
 public:
  std::string Name(Text path) const final;
  std::optional<FileStatus> Stat(const std::string& path) final;
  std::unique_ptr<OutputStream> Create(const std::string& path, const CreateOptions& options) final;
  std::unique_ptr<StagedFolder> Stage(const std::string& target) final;
  void Recover(const std::string& target) final;

  virtual Summary Summarize(const std::string& path) = 0;
  bool Permits(const std::string& path, bool to_write);
  // How many replicas each block of a file has now.
  virtual std::vector<size_t> CountReplicas(const std::string& path) = 0;
  // Whether `hdfs dfs -rm` should move things to the trash.
  bool KeepsTrash();
  // It reports nothing, since the next run tries again.
  void Discard(const std::string& path) noexcept;

 protected:
  // `root` is such as hdfs://host:9000. Throws if the cluster needs what tusk does not have.
  ClusterFileSystem(std::string root, Config site);

  // Throws kNotFound where Stat gives nothing.
  virtual FileStatus Require(const std::string& path) = 0;
  // `options` has no zeros.
  virtual std::unique_ptr<OutputStream> CreateInPlace(const std::string& path,
                                                      const CreateOptions& options) = 0;
  // Throws ServerError.
  virtual void CheckAccess(const std::string& path, bool to_write) = 0;
  virtual uint64_t ServerTrashMinutes() = 0;

  // Throws unless `now` is the file that was `listed`, or that with more bytes.
  void CheckUnchanged(const FileStatus& listed, const std::optional<FileStatus>& now) const;

  // Returns what `action` does, and says which path a server's error is about.
  auto On(Text operation, Text path, const auto& action) const {
    try {
      return action();
    } catch (const ServerError& error) {
      throw error.About(operation, Name(path));
    }
  }

  const Config site;
  const uint16_t umask;

 private:
  std::string root_;
};

// Null if it is local or embedded.
inline ClusterFileSystem* AsCluster(FileSystem* file_system) {
  return dynamic_cast<ClusterFileSystem*>(file_system);
}

// A cluster is asked, and any other is walked.
Summary Summarize(FileSystem& files, const FileStatus& top);

// `authority` is a name service, or HOST[:PORT]. Nothing is contacted yet.
std::unique_ptr<FileSystem> OpenHdfs(Text authority, const Config& site);
std::unique_ptr<FileSystem> OpenWebHdfs(Text authority, bool is_secure, const Config& site);

}  // namespace tusk
