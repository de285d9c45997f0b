#include <charconv>

#include "base/streams.h"
#include "base/strings.h"
#include "fs/cluster/cluster_file_system.h"
#include "fs/paths.h"
#include "serve/webhdfs/call.h"

namespace tusk::serve::webhdfs {
namespace {

constexpr int64_t kMostReplicas = 512;

std::optional<uint16_t> ModeOf(const Call& call) {
  const std::optional<std::string> text = call.request.Find("permission");
  if (!text) return std::nullopt;
  uint16_t mode = 0;
  const auto [end, failure] = std::from_chars(text->data(), text->data() + text->size(), mode, 8);
  if (failure != std::errc() || end != text->data() + text->size() || mode > 01777)
    call.request.Refuse("permission");
  return mode;
}

// A cluster knows this server's user alone, who may not give files away.
std::optional<std::string> OwnerOf(const Call& call) {
  return AsCluster(&Store()) == nullptr ? call.request.Find("user.name") : std::nullopt;
}

Response Boolean(bool value) {
  return {.body = Concat(R"({"boolean":)", value ? "true}" : "false}")};
}

// Sets what CreateOptions cannot.
class NewFile final : public OutputStream {
 public:
  NewFile(const Call& call, const CreateOptions& options)
      : path_(call.path),
        change_{.owner = OwnerOf(call), .mode = ModeOf(call)},
        file_(Store().Create(path_, options)) {}

  void Write(Text bytes) override { file_->Write(bytes); }
  void Close() override {
    file_->Close();
    Store().Change(path_, change_);
  }

 private:
  std::string path_;
  StatusChange change_;
  std::unique_ptr<OutputStream> file_;
};

Response Create(const Call& call) {
  const CreateOptions options = {
      .overwrite = call.request.Flag("overwrite"),
      .replication = static_cast<uint16_t>(call.request.Number("replication", 0, 1, kMostReplicas)),
      .block_size = static_cast<uint64_t>(call.request.Number("blocksize", 0, 1))};
  if (std::optional<Response> redirect = call.Redirect()) return *std::move(redirect);
  return {
      .status = 201,
      .type = kBytesType,
      .headers = {{"Location", Concat("webhdfs://", call.request.host, EscapeInUrl(call.path))}},
      .upload = std::make_unique<NewFile>(call, options)};
}

Response Append(const Call& call) {
  call.File();
  if (std::optional<Response> redirect = call.Redirect()) return *std::move(redirect);
  return {.type = kBytesType, .upload = Store().Append(call.path)};
}

Response Concatenate(const Call& call) {
  call.File();
  const std::string names = call.request.Find("sources").value_or("");
  std::map<std::string, FileStatus> sources;
  const std::unique_ptr<OutputStream> target = Store().Append(call.path);
  for (const Text name : SplitList(names, ',')) {
    const FileStatus file = Call{call.request, PathInStore(name)}.File();
    if (file.path == call.path || !sources.emplace(file.path, file).second)
      call.request.Refuse("sources");
    Pump(*Store().Open(file), *target);
  }
  if (sources.empty()) call.request.Refuse("sources");
  target->Close();
  for (const auto& [path, file] : sources) Store().Remove(path, /*recursive=*/false);
  return {.type = kBytesType};
}

Response Truncate(const Call& call) {
  const int64_t size = call.request.Number("newlength", -1);
  if (size < 0) call.request.Refuse("newlength");
  if (std::cmp_greater(size, call.File().size))
    return RemoteException(400, "org.apache.hadoop.HadoopIllegalArgumentException",
                           "Cannot truncate to a larger file size.");
  Store().Truncate(call.path, size);
  return Boolean(true);
}

Response MakeFolders(const Call& call) {
  const StatusChange change = {.owner = OwnerOf(call), .mode = ModeOf(call)};
  std::vector<std::string> missing;
  for (std::string path = call.path; !Store().Stat(path); path = ParentPath(path))
    missing.push_back(path);
  if (missing.empty() && Existing(call.path).type != FileType::kFolder)
    throw Error(ErrorCode::kExists, Concat("Path is not a directory: ", call.path));
  Store().MakeFolders(call.path);
  for (const std::string& path : missing)
    Store().Change(path, path == call.path ? change : StatusChange{.owner = change.owner});
  return Boolean(true);
}

Response Rename(const Call& call) {
  std::string target = PathInStore(call.request.Find("destination").value_or(""));
  if (const std::optional<std::string> options = call.request.Find("renameoptions")) {
    Store().Rename(call.path, target, ListHas(AsciiUppercase(*options), ',', "OVERWRITE"));
    return {.type = kBytesType};
  }
  // The older kind moves into a folder, and says only that it could not.
  const std::optional<FileStatus> there = Store().Stat(target);
  if (there && there->type == FileType::kFolder) target = JoinPath(target, BaseName(call.path));
  if (!Store().Stat(call.path) || target.starts_with(JoinPath(call.path, "")))
    return Boolean(false);
  try {
    if (target != call.path) Store().Rename(call.path, target);
    return Boolean(true);
  } catch (const Error& error) {
    if (error.code() != ErrorCode::kExists && error.code() != ErrorCode::kNotFound) throw;
    return Boolean(false);
  }
}

Response Delete(const Call& call) {
  const bool recursive = call.request.Flag("recursive");
  if (call.path == "/" || !Store().Stat(call.path)) return Boolean(false);
  Store().Remove(call.path, recursive);
  return Boolean(true);
}

Response Change(const Call& call, const StatusChange& change) {
  Existing(call.path);
  Store().Change(call.path, change);
  return {.type = kBytesType};
}

Response SetTimes(const Call& call) {
  const auto time = [&call](Text name) {
    const int64_t ms = call.request.Number(name, -1, -1, INT64_MAX / kNsPerMs);
    return ms < 0 ? std::nullopt : std::optional(ms * kNsPerMs);
  };
  return Change(call, {.modified_ns = time("modificationtime"), .accessed_ns = time("accesstime")});
}

Response SetReplication(const Call& call) {
  const auto replicas =
      static_cast<uint16_t>(call.request.Number("replication", 1, 1, kMostReplicas));
  const std::optional<FileStatus> file = Store().Stat(call.path);
  if (!file || file->type != FileType::kFile) return Boolean(false);
  Store().Change(call.path, {.replication = replicas});
  return Boolean(true);
}

// clang-format off
constexpr std::array kChanges = {
    Operation{"PUT", "CREATE", Create},
    Operation{"PUT", "MKDIRS", MakeFolders},
    Operation{"PUT", "RENAME", Rename},
    Operation{"PUT", "SETREPLICATION", SetReplication},
    Operation{"PUT", "SETTIMES", SetTimes},
    Operation{"PUT", "SETPERMISSION", [](const Call& call) { return Change(call, {.mode = ModeOf(call).value_or(0755)}); }},
    Operation{"PUT", "SETOWNER", [](const Call& call) {
      return Change(call, {.owner = call.request.Find("owner"), .group = call.request.Find("group")});
    }},
    Operation{"POST", "APPEND", Append},
    Operation{"POST", "CONCAT", Concatenate},
    Operation{"POST", "TRUNCATE", Truncate},
    Operation{"DELETE", "DELETE", Delete},
};
// clang-format on

}  // namespace

std::span<const Operation> Changes() { return kChanges; }

}  // namespace tusk::serve::webhdfs
