#include <algorithm>
#include <deque>

#include "base/strings.h"
#include "fs/hdfs/client.h"
#include "fs/paths.h"

namespace tusk {
namespace {

class Hdfs final : public ClusterFileSystem {
 public:
  Hdfs(Text authority, const Config& site)
      : ClusterFileSystem(Concat("hdfs://", authority), site), client_(authority, site) {}

  std::vector<FileStatus> List(const std::string& folder) override {
    std::vector<FileStatus> files =
        On("list", folder, [&] { return namenode().GetListing(NormalPath(folder)); });
    std::ranges::sort(files, {}, &FileStatus::path);
    return files;
  }

  Capacity Space(const std::string& path) override {
    return On("measure", path, [&] { return namenode().GetFsStats(); });
  }

  Summary Summarize(const std::string& path) override {
    return On("measure", path, [&] { return namenode().GetContentSummary(path); });
  }

  std::vector<size_t> CountReplicas(const std::string& path) override {
    const hdfs::FileBlocks file =
        On("measure", path, [&] { return namenode().GetBlockLocations(path, 0, INT64_MAX); });
    std::vector<size_t> counts;
    for (const hdfs::LocatedBlock& block : file.blocks) counts.push_back(block.replicas.size());
    return counts;
  }

  std::unique_ptr<InputStream> Open(const FileStatus& file, uint64_t offset) override {
    RefuseSecureTransfer();
    const std::shared_ptr<hdfs::FileReader> reader = ReaderOf(file);
    return ReadInChunks(offset, reader->size(), std::bind_front(&hdfs::FileReader::Read, reader));
  }

  std::unique_ptr<OutputStream> Append(const std::string& path) override {
    RefuseSecureTransfer();
    hdfs::OpenFile file = On("append to", path, [&] { return namenode().Append(path); });
    return WriteFile(client_, std::move(file), Name(path), /*appends=*/true);
  }

  void Truncate(const std::string& path, uint64_t size) override {
    On("truncate", path, [&] {
      if (!namenode().Truncate(path, size) &&
          !AwaitNameNode([&] { return namenode().IsFileClosed(path); }))
        throw ServerError("", "its last block has not been cut yet");
    });
  }

  void Change(const std::string& path, const StatusChange& change) override {
    On("change", path, [&] { namenode().Change(path, change); });
  }

  void MakeFolders(const std::string& path) override {
    On("make", path, [&] { namenode().Mkdirs(NormalPath(path), umask); });
  }

  void Rename(const std::string& from, const std::string& to, bool replaces) override {
    On("rename", from, [&] { namenode().Rename(NormalPath(from), NormalPath(to), replaces); });
  }

  void Remove(const std::string& path, bool recursive) override {
    if (!On("remove", path, [&] { return namenode().Delete(NormalPath(path), recursive); }))
      throw Error::FromErrno(ENOENT, "remove", Name(path));
  }

 private:
  hdfs::NameNode& namenode() { return client_.namenode; }

  FileStatus Require(const std::string& path) override {
    return On("read", path, [&] { return namenode().GetFileInfo(NormalPath(path)); });
  }

  std::unique_ptr<OutputStream> CreateInPlace(const std::string& path,
                                              const CreateOptions& options) override {
    RefuseSecureTransfer();
    return WriteFile(client_, namenode().Create(NormalPath(path), options, umask), Name(path),
                     /*appends=*/false);
  }

  void CheckAccess(const std::string& path, bool to_write) override {
    namenode().CheckAccess(path, to_write);
  }

  uint64_t ServerTrashMinutes() override { return namenode().GetTrashMinutes(); }

  void RefuseSecureTransfer() const {
    if (!site.GetBool("dfs.encrypt.data.transfer", false) &&
        !site.Has("dfs.data.transfer.protection"))
      return;
    throw Error(ErrorCode::kUnsupported, "use", Name("/"),
                "tusk does not have dfs.encrypt.data.transfer or dfs.data.transfer.protection");
  }

  // A job opens a large file once for each piece, and need not ask for its blocks each time.
  std::shared_ptr<hdfs::FileReader> ReaderOf(const FileStatus& file) {
    constexpr uint64_t kLarge = 4 << 20;
    constexpr size_t kMostKept = 16;
    const std::string version =
        Concat(file.id, " ", file.size, " ", file.modified_ns, " ", file.path);
    std::unique_lock lock(mutex_);
    const auto kept = std::ranges::find(recent_, version, &Recent::first);
    if (kept != recent_.end()) return kept->second;
    lock.unlock();
    auto reader = std::make_shared<hdfs::FileReader>(
        client_, file, Name(file.path), [this, file] { CheckUnchanged(file, Stat(file.path)); });
    if (file.size < kLarge || reader->size() != file.size) return reader;
    lock.lock();
    recent_.emplace_front(version, reader);
    recent_.resize(std::min(recent_.size(), kMostKept));
    return reader;
  }

  using Recent = std::pair<std::string, std::shared_ptr<hdfs::FileReader>>;

  hdfs::Client client_;
  std::mutex mutex_;  // Guards the one below.
  std::deque<Recent> recent_;
};

}  // namespace

std::unique_ptr<FileSystem> OpenHdfs(Text authority, const Config& site) {
  return std::make_unique<Hdfs>(authority, site);
}

}  // namespace tusk
