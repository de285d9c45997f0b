#include "mr/yarn/runtime.h"

#include <iconv.h>
#include <link.h>
#include <sys/auxv.h>

#include <filesystem>
#include <map>

#include "base/parallel.h"
#include "base/streams.h"
#include "base/strings.h"
#include "fs/paths.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

namespace tusk::mr {
namespace {

using Files =
    std::map<std::string, std::string>;  // Local paths, by the names that they are to have.

int AddLoaded(dl_phdr_info* object, size_t /*size*/, void* data) {
  const Text path = object->dlpi_name;
  const bool is_loader = object->dlpi_addr == getauxval(AT_BASE);
  if (path.contains('/'))
    static_cast<Files*>(data)->emplace(is_loader ? "loader" : BaseName(path), path);
  return 0;
}

Files FindRuntime(const std::string& job_library, const std::string& encoding) {
  // The C library loads a module for an encoding only while it is in use. A mark implies the first
  // two.
  std::vector<iconv_t> converters;
  for (const std::string& name : {std::string("UTF-16"), std::string("UTF-32"), encoding})
    converters.push_back(iconv_open("UTF-8", name.c_str()));
  Files files = {{"tusk", "/proc/self/exe"}};
  dl_iterate_phdr(AddLoaded, &files);
  for (iconv_t converter : converters) {
    if (reinterpret_cast<intptr_t>(converter) != -1) iconv_close(converter);
  }
  std::erase_if(files, [&](const auto& file) { return file.second == job_library; });
  if (const auto module = files.find("UTF-16.so"); module != files.end()) {
    const std::string folder = ParentPath(module->second);
    for (const Text name : {"gconv-modules", "gconv-modules.d"}) {
      if (std::filesystem::exists(JoinPath(folder, name)))
        files.emplace(name, JoinPath(folder, name));
    }
  }
  return files;
}

}  // namespace

// NOLINTNEXTLINE(misc-no-recursion): the length of a path bounds the depth.
void CopyTree(Text from, Text to) {
  const Location source = Resolve(from);
  const Location target = Resolve(to);
  const std::optional<FileStatus> file = source.file_system->Stat(source.path);
  if (!file || (file->type != FileType::kFolder && file->type != FileType::kFile))
    throw Error(ErrorCode::kNotFound, "ship", from,
                "there is no plain file or folder by that name");
  if (file->type == FileType::kFolder) {
    target.file_system->MakeFolders(target.path);
    for (const FileStatus& child : source.file_system->List(source.path))
      CopyTree(JoinPath(from, BaseName(child.path)), JoinPath(to, BaseName(child.path)));
    return;
  }
  const std::unique_ptr<OutputStream> copy =
      target.file_system->Create(target.path, {.in_place = true});
  Pump(*source.file_system->Open(*file), *copy);
  copy->Close();
}

std::string ShipRuntime(const Location& home, const std::string& job_library,
                        const std::string& encoding) {
  const Files found = FindRuntime(job_library, encoding);
  const std::vector<std::pair<std::string, std::string>> files(found.begin(), found.end());
  uint64_t hash = 0;
  for (const auto& [name, path] : files) {
    const std::string bytes =
        std::filesystem::is_directory(path) ? name : ReadWholeFile(path).append(name);
    hash = XXH3_64bits_withSeed(bytes.data(), bytes.size(), hash);
  }
  FileSystem& cluster = *home.file_system;
  const std::string folder = JoinPath(home.path, Concat("runtime-", hash));
  if (cluster.Stat(folder)) return cluster.Name(folder);

  cluster.Recover(folder);
  const std::unique_ptr<StagedFolder> staged = cluster.Stage(folder);
  constexpr size_t kAtOnce = 8;
  ParallelFor(files.size(), kAtOnce, [&](size_t i) {
    CopyTree(files[i].second, JoinPath(staged->path(), files[i].first));
  });
  try {
    staged->Publish();
  } catch (const Error& error) {
    if (error.code() != ErrorCode::kExists) throw;  // Another job has sent the same.
  }
  return cluster.Name(folder);
}

}  // namespace tusk::mr
