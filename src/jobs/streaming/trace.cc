#include "jobs/streaming/trace.h"

#include <fcntl.h>
#include <fnmatch.h>

#include <atomic>

#include "base/strings.h"
#include "fs/find_files.h"
#include "fs/local/local_file_system.h"

namespace tusk::streaming {

void PrepareTrace(const std::string& folder) {
  MakeLocalFolders(folder, 0700);
  const std::vector<FileStatus> files = LocalFileSystem().List(folder);
  for (const FileStatus& file : files) {
    const std::string name(BaseName(file.path));
    if (MatchesGlob("{mapper,combiner,reducer}-+([0-9]).{in,out,err}", name, FNM_EXTMATCH))
      continue;
    throw Error(ErrorCode::kUsage, "trace into", folder,
                Concat("it holds ", Quote(name), ", which is no trace; choose a new folder"));
  }
  for (const FileStatus& file : files) LocalFileSystem().Remove(file.path, /*recursive=*/false);
}

Trace::Trace(const std::string& folder, const TaskIdentity& task) {
  if (folder.empty()) return;
  static std::atomic<uint64_t> combiners = 0;
  const uint64_t number = task.stage == Stage::kCombiner ? combiners++ : task.index;
  for (const Text suffix : {".in", ".out", ".err"}) {
    const std::string name =
        Concat(NameOf(task.stage), "-", PadLeft(Concat(number), 5, '0'), suffix);
    files_.push_back(
        Descriptor::Open(JoinPath(folder, name), O_WRONLY | O_CREAT | O_TRUNC, "create", 0600));
  }
}

void Trace::Add(Stream stream, Text bytes) {
  if (files_.empty()) return;
  const auto index = static_cast<size_t>(stream);
  files_[index].WriteAt(sizes_[index], bytes);
  sizes_[index] += bytes.size();
}

}  // namespace tusk::streaming
