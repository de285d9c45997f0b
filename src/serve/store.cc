#include "base/strings.h"
#include "fs/paths.h"
#include "serve/routes.h"

namespace tusk::serve {

FileSystem& Store() {
  static FileSystem& store = *Resolve("hdfs:///").file_system;
  return store;
}

std::string PathInStore(Text path) {
  if (!path.starts_with('/') || path.contains('\0') || ListHas(path, '/', ".."))
    throw Error(ErrorCode::kUsage, Concat("Invalid path name ", Quote(path, 200)));
  return NormalPath(path);
}

FileStatus Existing(const std::string& path) {
  if (std::optional<FileStatus> file = Store().Stat(path)) return *std::move(file);
  throw Error(ErrorCode::kNotFound, Concat("File does not exist: ", path));
}

}  // namespace tusk::serve
