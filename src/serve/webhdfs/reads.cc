#include <algorithm>

#include "base/strings.h"
#include "fs/checksum.h"
#include "fs/cluster/cluster_file_system.h"
#include "fs/paths.h"
#include "serve/json.h"
#include "serve/webhdfs/call.h"

namespace tusk::serve::webhdfs {
namespace {

std::string HomeOf(const Call& call) {
  return NormalPath("/user/" + call.request.Find("user.name").value_or(HadoopUser()));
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
  if (std::optional<Response> redirect = call.Redirect()) return *std::move(redirect);
  return {.type = kBytesType,
          .headers = {{"Content-Disposition",
                       "attachment; filename*=UTF-8''" + EscapeInUrl(BaseName(file.path))}},
          .download = Store().Open(file.type == FileType::kFile ? file : call.File(), offset),
          .download_size = std::min(length, file.size - offset)};
}

Response Checksum(const Call& call) {
  const FileStatus file = call.File();
  if (std::optional<Response> redirect = call.Redirect()) return *std::move(redirect);
  const FileChecksum sum(Store(), file);
  // Hadoop sends four spare bytes.
  return AsJson({{"FileChecksum",
                  {{"algorithm", sum.algorithm},
                   {"bytes", Hex(sum.bytes) + "00000000"},
                   {"length", sum.bytes.size()}}}});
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

// clang-format off
constexpr std::array kReads = {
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
    Operation{"GET", "GETHOMEDIRECTORY", [](const Call& call) { return AsJson({{"Path", HomeOf(call)}}); }},
    Operation{"GET", "GETTRASHROOT", [](const Call& call) { return AsJson({{"Path", HomeOf(call) + "/.Trash"}}); }},
    Operation{"GET", "GETDELEGATIONTOKEN", [](const Call& /*call*/) { return AsJson({{"Token", nullptr}}); }},
    Operation{"GET", "CHECKACCESS", [](const Call& call) { return Existing(call.path), Response(); }},
};
// clang-format on

}  // namespace

std::span<const Operation> Reads() { return kReads; }

}  // namespace tusk::serve::webhdfs
