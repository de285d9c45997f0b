#include "fs/whole_file.h"

#include "base/strings.h"
#include "tusk/file_system.h"

namespace tusk {

Text ReadWholeFileInto(const Location& location, uint64_t most,
                       const std::function<char*(size_t size)>& allocate) {
  const std::string name = location.file_system->Name(location.path);
  const std::optional<FileStatus> file = location.file_system->Stat(location.path);
  if (!file || file->type != FileType::kFile) {
    throw Error(ErrorCode::kNotFound, "read", name, "there is no plain file by that name");
  }
  if (file->size > most) {
    throw Error(ErrorCode::kLimit, "read", name,
                Concat("it must fit in memory, and only ", FormatBytes(most), " is allowed"));
  }
  char* const bytes = allocate(file->size);
  return {bytes, location.file_system->Open(*file, 0)->Fill(bytes, file->size)};
}

std::string ReadWholeFile(Text name, uint64_t most) { return ReadWholeFile(Resolve(name), most); }

std::string ReadWholeFile(const Location& location, uint64_t most) {
  std::string bytes;
  const auto allocate = [&bytes](size_t size) { return bytes.append(size, '\0').data(); };
  bytes.resize(ReadWholeFileInto(location, most, allocate).size());
  return bytes;
}

void WriteWholeFile(Text name, Text bytes) {
  const Location location = Resolve(name);
  const std::unique_ptr<OutputStream> file = location.file_system->Create(location.path);
  file->Write(bytes);
  file->Close();
}

}  // namespace tusk
