#include "mr/formats/file_split.h"

#include "fs/local/pipes.h"
#include "mr/scratch_folder.h"

namespace tusk::mr {
namespace {

constexpr uint64_t kPipeWeight = uint64_t{256} << 20;

// A split's `version` is one of these, followed by the path to open.
struct Listing {
  uint64_t type = 0;
  uint64_t size = 0;
  int64_t modified_ns = 0;
  uint64_t id = 0;
  uint64_t from_earlier_job = 0;
};

}  // namespace

Split SplitOfFile(const FileStatus& file, const std::string& source) {
  std::string version(sizeof(Listing), '\0');
  detail::Store(version.data(),
                Listing{static_cast<uint64_t>(file.type), file.size, file.modified_ns, file.id,
                        IsInScratchFolder(source) ? 1U : 0U});
  const bool is_pipe = file.type == FileType::kStream;
  return {.source = source,
          .version = version + file.path,
          .end = kWholeSource,
          .weight = is_pipe ? kPipeWeight : file.size,
          .read_once = is_pipe,
          .task_length = file.size};
}

Split SplitOfStandardInput() {
  return {.source = std::string(kStandardStream),
          .version = {},
          .end = kWholeSource,
          .weight = kPipeWeight,
          .read_once = true};
}

Split SplitOfRange(Split whole, uint64_t begin, uint64_t end) {
  whole.begin = whole.task_start = begin;
  whole.end = end;
  whole.weight = whole.task_length = end - begin;
  return whole;
}

std::unique_ptr<InputStream> OpenBytes(const Split& split, uint64_t offset) {
  if (split.version.empty()) return ReadStandardInput();
  const auto listing = detail::Load<Listing>(split.version.data());
  const Location location = Resolve(split.version.substr(sizeof listing));
  return location.file_system->Open({.path = location.path,
                                     .type = static_cast<FileType>(listing.type),
                                     .size = listing.size,
                                     .modified_ns = listing.modified_ns,
                                     .id = listing.id},
                                    offset);
}

bool IsFromEarlierJob(const Split& split) {
  return !split.version.empty() &&
         detail::Load<Listing>(split.version.data()).from_earlier_job != 0;
}

std::string DisplayName(const Split& split) {
  return split.source == kStandardStream ? "standard input" : split.source;
}

}  // namespace tusk::mr
