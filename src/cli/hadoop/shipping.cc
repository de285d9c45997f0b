#include "cli/hadoop/shipping.h"

#include <fcntl.h>

#include <filesystem>
#include <map>

#include "cli/hadoop/job_command.h"
#include "cli/hadoop/shell.h"
#include "fs/find_files.h"
#include "fs/local/archive.h"
#include "fs/local/descriptor.h"
#include "fs/local/owned_folder.h"
#include "fs/paths.h"

namespace tusk::cli {
namespace {

constexpr mode_t kFileMode = 0500;

// The copy is scratch, so it is not synced.
// NOLINTNEXTLINE(misc-no-recursion): the length of a path bounds the depth.
void Copy(const Item& source, const std::string& to, const std::string& job_folder) {
  if (source.is_folder()) {
    std::filesystem::create_directory(to);
    for (const Item& child : source.Children()) {
      // A shipped folder may hold the scratch folder.
      if (BaseName(child.path) != BaseName(job_folder))
        Copy(child, JoinPath(to, BaseName(child.path)), job_folder);
    }
    return;
  }
  if (source.existing().type != FileType::kFile)
    source.Fail("only files and folders can be shipped");
  const Descriptor copy = Descriptor::Open(to, O_WRONLY | O_CREAT | O_EXCL, "create", kFileMode);
  uint64_t size = 0;
  Pump(*source.file_system->Open(source.file()),
       [&](Text bytes) { copy.WriteAt(std::exchange(size, size + bytes.size()), bytes); });
}

class Shipper {
 public:
  Shipper(const Config& config, std::string folder)
      : shell_("", config), folder_(std::move(folder)) {}

  // Each item of the list is PATH or PATH#NAME.
  void Ship(Text list_property, bool is_local, bool unpacks) {
    const std::string list = shell_.config.Get(list_property);
    for (const Text item : SplitList(list, ',')) {
      const auto [typed, link, has_link] = Cut(item, '#');
      const Item source = is_local ? Shell::LocateLocal(typed) : shell_.Locate(typed);
      if (!source.status) {
        throw Error(
            is_local ? ErrorCode::kUsage : ErrorCode::kNotFound,
            Concat("File ", Escape(typed), " does not exist",
                   is_local ? "" : HintAtOtherFileSystem({source.file_system, source.path})));
      }
      const bool is_archive =
          unpacks && MatchesGlob("*.{zip,jar,tar,tgz,tar.gz}", AsciiLowercase(source.path), 0);
      Add(source, std::string(has_link ? link : BaseName(source.path)), is_archive);
    }
  }

 private:
  void Add(const Item& source, const std::string& name, bool is_archive) {
    if (name.empty() || name == "." || name == ".." || name.contains('/')) {
      throw Error(ErrorCode::kUsage, "ship", source.shown,
                  Concat(Quote(name), " is no plain name for it"));
    }
    const auto [earlier, is_new] = sources_.emplace(name, source.Qualified());
    if (!is_new && earlier->second == source.Qualified()) return;
    if (!is_new) {
      throw Error(
          ErrorCode::kUsage, "ship", source.shown,
          Concat("another file is shipped as ", Quote(name), "; rename one with PATH#NAME"));
    }
    const bool is_in_launch_folder =
        source.Qualified() == Shell::LocateLocal("./" + name).Qualified();
    if (IsStandalone(shell_.config) && is_in_launch_folder && !is_archive) return;

    const std::string job_folder = ParentPath(folder_);
    if (!is_archive) return Copy(source, JoinPath(folder_, name), job_folder);
    const std::string archive = JoinPath(job_folder, "archive");
    Copy(source, archive, job_folder);
    Unpack(archive, source.shown, JoinPath(folder_, name), kFileMode);
    RemoveTree(archive);
  }

  Shell shell_;
  std::string folder_;
  std::map<std::string, std::string> sources_;  // By the names that tasks see.
};

}  // namespace

void ShipFiles(const Config& config, const std::string& folder) {
  std::filesystem::create_directory(folder);
  Shipper shipper(config, folder);
  shipper.Ship(kLocalFiles, /*is_local=*/true, /*unpacks=*/false);
  shipper.Ship(kLocalArchives, /*is_local=*/true, /*unpacks=*/true);
  shipper.Ship(kCacheFiles, /*is_local=*/false, /*unpacks=*/false);
  shipper.Ship(kCacheArchives, /*is_local=*/false, /*unpacks=*/true);
}

}  // namespace tusk::cli
