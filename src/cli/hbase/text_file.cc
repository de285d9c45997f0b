#include "cli/hbase/text_file.h"

#include <cerrno>

#include "base/machine.h"
#include "text/text_stream.h"
#include "tusk/error.h"
#include "tusk/file_system.h"

namespace tusk::cli::hbase {

std::unique_ptr<InputStream> OpenTextFile(const std::string& name) {
  const auto [files, path] = Resolve(name);
  const std::optional<FileStatus> file = files->Stat(path);
  if (!file) throw Error::FromErrno(ENOENT, "read", name);
  return OpenText(files->Open(*file), name, "", {UsableMemory()}).stream;
}

}  // namespace tusk::cli::hbase
