#include "mr/scratch_folder.h"

#include <algorithm>
#include <mutex>
#include <set>

#include "fs/local/owned_folder.h"
#include "fs/paths.h"
#include "mr/settings.h"
#include "tusk/file_system.h"
#include "tusk/job.h"

namespace tusk::mr {

namespace {

std::mutex open_folders_mutex;
std::set<std::string> open_folders;  // Each ends in a slash.

}  // namespace

bool IsInScratchFolder(Text path) {
  const std::scoped_lock lock(open_folders_mutex);
  return std::ranges::any_of(open_folders,
                             [path](Text folder) { return path.starts_with(folder); });
}

Location ClusterHome() {
  Location home = Resolve("hdfs://");
  home.path = JoinPath(home.path, ".tusk");
  const std::optional<FileStatus> folder = home.file_system->Stat(home.path);
  if (!folder) home.file_system->MakeFolders(home.path);
  if (!folder || folder->attributes.mode != 0700)
    home.file_system->Change(home.path, {.mode = 0700});
  return home;
}

std::unique_ptr<StagedFolder> NewClusterScratch() {
  const Location home = ClusterHome();
  const std::string never_made = JoinPath(home.path, "scratch");
  home.file_system->Recover(never_made);
  return home.file_system->Stage(never_made);
}

struct ScratchFolder::State {
  explicit State(const Settings& settings) {
    if (settings.is_on_yarn && ClusterIsConfigured()) {
      on_cluster = NewClusterScratch();
      return;
    }
    const std::string prefix = "tusk-scratch-";
    MakeLocalFolders(settings.scratch, 0700);
    OwnedFolder::RemoveAbandoned(settings.scratch, prefix);
    local = std::make_unique<OwnedFolder>(settings.scratch, prefix, 0700);
  }

  std::unique_ptr<OwnedFolder> local;
  std::unique_ptr<StagedFolder> on_cluster;
};

ScratchFolder::ScratchFolder(const Config& config) : state_(new State(Settings(config))) {
  const std::scoped_lock lock(open_folders_mutex);
  open_folders.insert(Path(""));
}

ScratchFolder::~ScratchFolder() {
  const std::scoped_lock lock(open_folders_mutex);
  open_folders.erase(Path(""));
  // NOLINTNEXTLINE(clang-analyzer-cplusplus.NewDelete): it sees std::optional destroy this twice.
  delete state_;
}

std::string ScratchFolder::Path(Text name) const {
  return JoinPath(state_->local ? state_->local->path() : state_->on_cluster->path(), name);
}

void ScratchFolder::Remove(Text name) const {
  if (state_->local) return RemoveTree(Path(name));
  const Location output = Resolve(Path(name));
  if (output.file_system->Stat(output.path))
    output.file_system->Remove(output.path, /*recursive=*/true);
}

}  // namespace tusk::mr
