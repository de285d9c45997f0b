#include "tusk/file_system.h"

#include "base/strings.h"
#include "tusk/error.h"

namespace tusk {

std::string ReadWholeFile(Text name, uint64_t most) {
  const Location location = Resolve(name);
  const std::optional<FileStatus> file = location.file_system->Stat(location.path);
  if (!file || file->type != FileType::kFile) {
    throw Error(ErrorCode::kNotFound, "read", name, "there is no plain file by that name");
  }
  if (file->size > most) {
    throw Error(ErrorCode::kLimit, "read", name,
                Concat("it must fit in memory, and only ", FormatBytes(most), " is allowed"));
  }
  std::string bytes;
  bytes.reserve(file->size + Line::kPadding);  // So that padding it makes no copy.
  bytes.resize(file->size);
  bytes.resize(location.file_system->Open(*file, 0)->Fill(bytes.data(), bytes.size()));
  return bytes;
}

}  // namespace tusk
