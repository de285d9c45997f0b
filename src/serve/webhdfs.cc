// Hadoop's REST interface. This server is both the NameNode and the DataNode that it redirects to.

#include <algorithm>
#include <charconv>

#include "base/streams.h"
#include "base/strings.h"
#include "fs/cluster/cluster_file_system.h"
#include "fs/paths.h"
#include "serve/checksum.h"
#include "serve/json.h"

namespace tusk::serve {
namespace {

constexpr int64_t kNsPerMs = 1'000'000;
constexpr Text kBytesType = "application/octet-stream";
constexpr int64_t kMostReplicas = 512;

struct Call {
  FileStatus File() const {
    FileStatus file = Existing(path);
    if (file.type == FileType::kFile) return file;
    throw Error(ErrorCode::kNotFound, Concat("Path is not a file: ", path));
  }
  std::string User() const { return request.Find("user.name").value_or(HadoopUser()); }
  std::string Home() const { return NormalPath("/user/" + User()); }

  std::optional<uint16_t> Mode() const {
    const std::optional<std::string> text = request.Find("permission");
    if (!text) return std::nullopt;
    uint16_t mode = 0;
    const auto [end, failure] = std::from_chars(text->data(), text->data() + text->size(), mode, 8);
    if (failure != std::errc() || end != text->data() + text->size() || mode > 01777)
      request.Refuse("permission");
    return mode;
  }

  // A cluster knows this server's user alone, who may not give files away.
  std::optional<std::string> Owner() const {
    return AsCluster(&Store()) == nullptr ? request.Find("user.name") : std::nullopt;
  }

  const Request& request;
  std::string path;
};

Response RemoteException(unsigned status, Text java_class, Text message) {
  return AsJson({{"RemoteException",
                  {{"exception", java_class.substr(java_class.rfind('.') + 1)},
                   {"javaClassName", java_class},
                   {"message", message}}}},
                status);
}

Response Boolean(bool value) { return AsJson({{"boolean", value}}); }

// Nothing if the request has already been redirected.
std::optional<Response> Redirect(const Call& call) {
  if (call.request.Flag("data")) return std::nullopt;
  std::string url = Concat("http://", call.request.host, kWebHdfsPrefix, EscapeInUrl(call.path),
                           "?op=", AsciiUppercase(*call.request.Find("op")), "&data=true");
  for (const auto& [name, value] : call.request.parameters) {
    if (!ListHas("op data noredirect", ' ', name))
      url += Concat("&", EscapeInUrl(name), "=", EscapeInUrl(value));
  }
  if (call.request.Flag("noredirect")) return AsJson({{"Location", url}});
  return Response{.status = 307, .type = kBytesType, .headers = {{"Location", url}}};
}

// Written directly, since a listing may have a great many.
void AppendStatus(const FileStatus& file, Text name, std::string& out) {
  const auto quoted = [](Text text) {
    const auto is_plain = [](char byte) {
      return byte >= ' ' && byte <= '~' && byte != '"' && byte != '\\';
    };
    return std::ranges::all_of(text, is_plain) ? Concat('"', text, '"') : AsJson(text).body;
  };
  const bool is_folder = file.type == FileType::kFolder;
  out +=
      Concat(R"({"accessTime":)", is_folder ? 0 : file.accessed_ns / kNsPerMs, R"(,"blockSize":)",
             is_folder ? 0 : file.attributes.block_size, is_folder ? "" : R"(,"childrenNum":0)",
             R"(,"fileId":)", file.id & INT64_MAX, R"(,"group":)", quoted(file.attributes.group),
             R"(,"length":)", is_folder ? 0 : file.size, R"(,"modificationTime":)",
             file.modified_ns / kNsPerMs, R"(,"owner":)", quoted(file.attributes.owner),
             R"(,"pathSuffix":)", quoted(name), R"(,"permission":")", Octal(file.attributes.mode),
             R"(","replication":)", is_folder ? 0 : file.attributes.replication,
             R"(,"storagePolicy":0,"type":")", is_folder ? "DIRECTORY" : "FILE", "\"}");
}

Response Status(const Call& call) {
  std::string body = R"({"FileStatus":)";
  AppendStatus(Existing(call.path), "", body);
  return {.body = body + "}"};
}

template <bool kInBatches>
Response ListStatus(const Call& call) {
  constexpr size_t kBatch = 10'000;
  const FileStatus top = Existing(call.path);
  const bool is_folder = top.type == FileType::kFolder;
  const FolderPage page =
      is_folder ? Store().ListPage(call.path,
                                   kInBatches ? call.request.Find("startafter").value_or("") : "",
                                   kInBatches ? kBatch : SIZE_MAX)
                : FolderPage{.files = {top}};
  std::string body = R"({"FileStatuses":{"FileStatus":[)";
  for (const FileStatus& file : page.files) {
    if (&file != page.files.data()) body += ",\n";
    AppendStatus(file, is_folder ? BaseName(file.path) : "", body);
  }
  body += "]}}";
  if (!kInBatches) return {.body = std::move(body)};
  return {.body = Concat(R"({"DirectoryListing":{"partialListing":)", body,
                         R"(,"remainingEntries":)", page.later, "}}")};
}

Json Usage(const Call& call, bool only_quotas) {
  const Summary sum = Summarize(Store(), Existing(call.path));
  Json usage = {{"quota", sum.quota},
                {"spaceConsumed", sum.replicated_bytes},
                {"spaceQuota", sum.space_quota},
                {"typeQuota", Json::object()}};
  usage.update(only_quotas ? Json{{"fileAndDirectoryCount", sum.files + sum.folders}}
                           : Json{{"directoryCount", sum.folders},
                                  {"fileCount", sum.files},
                                  {"length", sum.bytes},
                                  {"ecPolicy", ""}});
  return {{only_quotas ? "QuotaUsage" : "ContentSummary", usage}};
}

Response Open(const Call& call) {
  const FileStatus file = Existing(call.path);
  const uint64_t offset = call.request.Number("offset", 0);
  const uint64_t length = call.request.Number("length", INT64_MAX);
  if (offset > file.size)
    throw Error(ErrorCode::kIo, Concat("Offset=", offset, " out of the range [0, ", file.size,
                                       "); OPEN, path=", call.path));
  if (std::optional<Response> redirect = Redirect(call)) return *std::move(redirect);
  return {.type = kBytesType,
          .headers = {{"Content-Disposition",
                       "attachment; filename*=UTF-8''" + EscapeInUrl(BaseName(file.path))}},
          .download = Store().Open(file.type == FileType::kFile ? file : call.File(), offset),
          .download_size = std::min(length, file.size - offset)};
}

Response Checksum(const Call& call) {
  const FileStatus file = call.File();
  if (std::optional<Response> redirect = Redirect(call)) return *std::move(redirect);
  const FileChecksum sum(Store(), file);
  // Hadoop sends four spare bytes.
  return AsJson({{"FileChecksum",
                  {{"algorithm", sum.algorithm},
                   {"bytes", Hex(sum.bytes) + "00000000"},
                   {"length", sum.bytes.size()}}}});
}

// Sets what CreateOptions cannot.
class NewFile final : public OutputStream {
 public:
  NewFile(const Call& call, const CreateOptions& options)
      : path_(call.path),
        change_{.owner = call.Owner(), .mode = call.Mode()},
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
  if (std::optional<Response> redirect = Redirect(call)) return *std::move(redirect);
  return {
      .status = 201,
      .type = kBytesType,
      .headers = {{"Location", Concat("webhdfs://", call.request.host, EscapeInUrl(call.path))}},
      .upload = std::make_unique<NewFile>(call, options)};
}

Response Append(const Call& call) {
  call.File();
  if (std::optional<Response> redirect = Redirect(call)) return *std::move(redirect);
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
  const StatusChange change = {.owner = call.Owner(), .mode = call.Mode()};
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

// Each block is here.
Response BlockLocations(const Call& call) {
  constexpr size_t kMostBlocks = 100'000;
  const FileStatus file = call.File();
  const uint64_t size =
      std::max({file.attributes.block_size, file.size / kMostBlocks, uint64_t{1}});
  const uint64_t offset = call.request.Number("offset", 0);
  const uint64_t end = std::min(file.size, offset + call.request.Number("length", INT64_MAX));
  Json blocks = Json::array();
  for (uint64_t at = offset / size * size; at < end; at += size) {
    blocks.push_back({{"cachedHosts", Json::array()},
                      {"corrupt", false},
                      {"hosts", {"localhost"}},
                      {"length", std::min(size, file.size - at)},
                      {"names", {call.request.host}},
                      {"offset", at},
                      {"storageTypes", {"DISK"}},
                      {"topologyPaths", {"/default-rack/" + call.request.host}}});
  }
  return AsJson({{"BlockLocations", {{"BlockLocation", blocks}}}});
}

Response AclStatus(const Call& call) {
  const Attributes of = Existing(call.path).attributes;
  return AsJson({{"AclStatus",
                  {{"entries", Json::array()},
                   {"group", of.group},
                   {"owner", of.owner},
                   {"permission", Octal(of.mode)},
                   {"stickyBit", (of.mode & 01000) != 0}}}});
}

Response Space(const Call& call) {
  const Capacity space = Store().Space(call.path);
  return AsJson({{"FsStatus",
                  {{"capacity", space.total},
                   {"remaining", space.available},
                   {"used", space.used.value_or(space.total - space.available)}}}});
}

Response Defaults(const Call& /*call*/) {
  return AsJson({{"FsServerDefaults",
                  {{"blockSize", kUsualBlockSize},
                   {"bytesPerChecksum", 512},
                   {"checksumType", 2},
                   {"defaultStoragePolicyId", 7},
                   {"encryptDataTransfer", false},
                   {"fileBufferSize", 4096},
                   {"keyProviderUri", ""},
                   {"replication", 1},
                   {"trashInterval", 0},
                   {"writePacketSize", 65'536}}}});
}

struct Operation {
  Text method;
  Text name;
  Response (*run)(const Call& call);
};

// clang-format off
constexpr std::array kOperations = {
    Operation{"GET", "GETFILESTATUS", Status},
    Operation{"GET", "GETFILELINKSTATUS", Status},
    Operation{"GET", "LISTSTATUS", ListStatus<false>},
    Operation{"GET", "LISTSTATUS_BATCH", ListStatus<true>},
    Operation{"GET", "OPEN", Open},
    Operation{"GET", "GETFILECHECKSUM", Checksum},
    Operation{"GET", "GETFILEBLOCKLOCATIONS", BlockLocations},
    Operation{"GET", "GETACLSTATUS", AclStatus},
    Operation{"GET", "GETSTATUS", Space},
    Operation{"GET", "GETSERVERDEFAULTS", Defaults},
    Operation{"GET", "GETCONTENTSUMMARY", [](const Call& call) { return AsJson(Usage(call, false)); }},
    Operation{"GET", "GETQUOTAUSAGE", [](const Call& call) { return AsJson(Usage(call, true)); }},
    Operation{"GET", "GETHOMEDIRECTORY", [](const Call& call) { return AsJson({{"Path", call.Home()}}); }},
    Operation{"GET", "GETTRASHROOT", [](const Call& call) { return AsJson({{"Path", call.Home() + "/.Trash"}}); }},
    Operation{"GET", "GETDELEGATIONTOKEN", [](const Call& /*call*/) { return AsJson({{"Token", nullptr}}); }},
    Operation{"GET", "CHECKACCESS", [](const Call& call) { return Existing(call.path), Response(); }},
    Operation{"PUT", "CREATE", Create},
    Operation{"PUT", "MKDIRS", MakeFolders},
    Operation{"PUT", "RENAME", Rename},
    Operation{"PUT", "SETREPLICATION", SetReplication},
    Operation{"PUT", "SETTIMES", SetTimes},
    Operation{"PUT", "SETPERMISSION", [](const Call& call) { return Change(call, {.mode = call.Mode().value_or(0755)}); }},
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

FileSystem& Store() {
  static FileSystem& store = *Resolve("hdfs:///").file_system;
  return store;
}

std::string PathInStore(Text path) {
  if (!path.starts_with('/') || path.find('\0') != Text::npos || ListHas(path, '/', ".."))
    throw Error(ErrorCode::kUsage, Concat("Invalid path name ", Quote(path, 200)));
  return NormalPath(path);
}

FileStatus Existing(const std::string& path) {
  if (std::optional<FileStatus> file = Store().Stat(path)) return *std::move(file);
  throw Error(ErrorCode::kNotFound, Concat("File does not exist: ", path));
}

Response ServeWebHdfs(const Request& request) {
  const std::string name = AsciiUppercase(request.Find("op").value_or(""));
  const auto* const operation = std::ranges::find(kOperations, name, &Operation::name);
  if (operation == kOperations.end() || operation->method != request.method) request.Refuse("op");
  const Text path = Text(request.path).substr(kWebHdfsPrefix.size());
  return operation->run({request, PathInStore(path.empty() ? "/" : path)});
}

Response DescribeFailure(const std::exception& exception) {
  const auto as = [&exception](unsigned status, Text java_class) {
    return RemoteException(status, java_class, exception.what());
  };
  const auto* const error = dynamic_cast<const Error*>(&exception);
  if (error == nullptr) return as(500, "java.lang.RuntimeException");
  const auto is = [error](int number) {
    return error->cause() == Error::FromErrno(number, {}, {}).cause();
  };
  if (is(ENOTDIR)) return as(403, "org.apache.hadoop.fs.ParentNotDirectoryException");
  if (is(ENOTEMPTY)) return as(403, "org.apache.hadoop.fs.PathIsNotEmptyDirectoryException");
  if (is(EISDIR) || error->code() == ErrorCode::kExists)
    return as(403, "org.apache.hadoop.fs.FileAlreadyExistsException");
  if (error->code() == ErrorCode::kNotFound) return as(404, "java.io.FileNotFoundException");
  return error->code() == ErrorCode::kUsage ? as(400, "java.lang.IllegalArgumentException")
                                            : as(403, "java.io.IOException");
}

}  // namespace tusk::serve
