#include <algorithm>
#include <nlohmann/json.hpp>

#include "base/strings.h"
#include "fs/cluster/chunked_input.h"
#include "fs/cluster/cluster_file_system.h"
#include "fs/paths.h"
#include "fs/webhdfs/http.h"

namespace tusk {
namespace {

using Json = nlohmann::json;
using Response = HttpClient::Response;

constexpr int64_t kNsPerMs = 1'000'000;

void CheckResponse(const Response& response) {
  if (response.status < 400) return;
  if (response.status == 401) throw ServerError("", "it needs Kerberos, which tusk does not have");
  const Json body = Json::parse(response.body, nullptr, /*allow_exceptions=*/false);
  if (!body.contains("RemoteException")) {
    throw ServerError("", Concat("the server answered with HTTP status ", response.status,
                                 "; is that a NameNode's web port, with WebHDFS enabled?"));
  }
  const Json& exception = body["RemoteException"];
  throw ServerError(exception.value("exception", ""), exception.value("message", ""));
}

FileStatus DecodeStatus(const Json& status, std::string path) {
  const std::string type = status.at("type");
  const auto time = [&](const char* name) {
    return static_cast<int64_t>(status.at(name).get<uint64_t>() * kNsPerMs);
  };
  const std::string mode = status.at("permission");
  return {
      .path = std::move(path),
      .type = type == "DIRECTORY" ? FileType::kFolder
              : type == "FILE"    ? FileType::kFile
                                  : FileType::kBrokenLink,
      .size = status.at("length"),
      .modified_ns = time("modificationTime"),
      .accessed_ns = time("accessTime"),
      .id = status.value("fileId", uint64_t{0}),
      .attributes = {.owner = status.at("owner"),
                     .group = status.at("group"),
                     .mode = static_cast<uint16_t>(std::strtoul(mode.c_str(), nullptr, 8) & 01777),
                     .replication = status.at("replication"),
                     .block_size = status.at("blockSize")}};
}

class Upload final : public OutputStream {
 public:
  Upload(std::unique_ptr<HttpClient> http, std::string name)
      : http_(std::move(http)), name_(std::move(name)) {}

  ~Upload() override {
    try {
      // Otherwise the DataNode might make the file after its writer had removed it.
      if (is_sound_) Close();
    } catch (...) {  // NOLINT(bugprone-empty-catch): nobody is waiting for the file.
    }
  }

  void Write(Text bytes) override {
    is_sound_ = false;
    is_sound_ = http_->Write(bytes);
    if (is_sound_) return;
    Close();
    throw Error(ErrorCode::kIo, "write", name_,
                "the server answered before it had all of the file");
  }

  void Close() override {
    is_sound_ = false;
    try {
      const Response response = http_->FinishUpload();
      CheckResponse(response);
      if (response.status >= 300) throw ServerError("", "the DataNode redirected the upload");
    } catch (const ServerError& error) {
      throw error.About("write", name_);
    }
  }

 private:
  std::unique_ptr<HttpClient> http_;
  std::string name_;
  bool is_sound_ = true;  // And not yet closed.
};

class WebHdfs final : public ClusterFileSystem {
 public:
  WebHdfs(Text authority, bool is_secure, const Config& site)
      : ClusterFileSystem(Concat(is_secure ? "s" : "", "webhdfs://", authority), site),
        is_secure_(is_secure),
        limits_{ConnectLimit(site), SilenceLimit(site)},
        failover_(site, authority,
                  is_secure ? "dfs.namenode.https-address" : "dfs.namenode.http-address",
                  is_secure ? 9871 : 9870) {}

  std::vector<FileStatus> List(const std::string& folder) override {
    std::vector<FileStatus> files;
    Ask("list", "GET", folder, "LISTSTATUS", [&](const Json& answer) {
      for (const Json& status : answer.at("FileStatuses").at("FileStatus")) {
        const std::string name = status.at("pathSuffix");
        if (name.empty()) throw ServerError("ParentNotDirectoryException", "");
        files.push_back(DecodeStatus(status, JoinPath(NormalPath(folder), name)));
      }
    });
    std::ranges::sort(files, {}, &FileStatus::path);
    return files;
  }

  Capacity Space(const std::string& path) override {
    Capacity capacity;
    Ask("measure", "GET", path, "GETSTATUS", [&](const Json& answer) {
      const Json& status = answer.at("FsStatus");
      capacity = {status.at("capacity"), status.at("remaining"), status.at("used").get<uint64_t>()};
    });
    return capacity;
  }

  Summary Summarize(const std::string& path) override {
    Summary summary;
    Ask("measure", "GET", path, "GETCONTENTSUMMARY", [&](const Json& answer) {
      const Json& counts = answer.at("ContentSummary");
      summary = {counts.at("directoryCount"), counts.at("fileCount"), counts.at("length"),
                 counts.at("spaceConsumed"),  counts.at("quota"),     counts.at("spaceQuota")};
    });
    return summary;
  }

  std::vector<size_t> CountReplicas(const std::string& path) override {
    std::vector<size_t> counts;
    Ask("measure", "GET", path, "GET_BLOCK_LOCATIONS", [&](const Json& answer) {
      for (const Json& block : answer.at("LocatedBlocks").at("locatedBlocks"))
        counts.push_back(block.at("locations").size());
    });
    return counts;
  }

  std::unique_ptr<InputStream> Open(const FileStatus& file, uint64_t offset) override {
    if (file.type == FileType::kFolder) throw Error::FromErrno(EISDIR, "read", Name(file.path));
    return ReadInChunks(offset, file.size, [this, file](uint64_t begin, size_t size, char* to) {
      On("read", file.path, [&] { ReadRange(file.path, begin, size, to); });
      CheckUnchanged(file, Stat(file.path));
    });
  }

  std::unique_ptr<OutputStream> Append(const std::string& path) override {
    // Otherwise only the DataNode would find it missing, once the bytes had been sent.
    if (!Stat(path)) throw Error::FromErrno(ENOENT, "append to", Name(path));
    return On("append to", path, [&] { return StartUpload("POST", path, "APPEND"); });
  }

  void Truncate(const std::string& path, uint64_t size) override {
    // WebHDFS cannot be asked whether the file is closed, but refuses the same length until it is.
    const auto is_cut = [&] {
      try {
        return Json::parse(Send("POST", path, Concat("TRUNCATE&newlength=", size)).body, nullptr,
                           false) == Json{{"boolean", true}};
      } catch (const ServerError& error) {
        if (!error.Is("RecoveryInProgressException")) throw;
        return false;
      }
    };
    On("truncate", path, [&] {
      if (!AwaitNameNode(is_cut)) throw ServerError("", "its last block has not been cut yet");
    });
  }

  void Change(const std::string& path, const StatusChange& change) override {
    const auto time = [](std::optional<int64_t> ns) { return ns ? *ns / kNsPerMs : -1; };
    const auto set = [&](const std::string& query) { Ask("change", "PUT", path, query); };
    if (change.owner || change.group) {
      set(Concat("SETOWNER&owner=", EscapeInUrl(change.owner.value_or("")),
                 "&group=", EscapeInUrl(change.group.value_or(""))));
    }
    if (change.mode) set(Concat("SETPERMISSION&permission=", Octal(*change.mode)));
    if (change.replication) set(Concat("SETREPLICATION&replication=", *change.replication));
    if (change.modified_ns || change.accessed_ns)
      set(Concat("SETTIMES&modificationtime=", time(change.modified_ns),
                 "&accesstime=", time(change.accessed_ns)));
  }

  void MakeFolders(const std::string& path) override {
    Ask("make", "PUT", path,
        Concat("MKDIRS&unmaskedpermission=777&permission=", Octal(0777U & ~umask)));
  }

  void Rename(const std::string& from, const std::string& to, bool replaces) override {
    Ask("rename", "PUT", from,
        Concat("RENAME&destination=", EscapeInUrl(NormalPath(to)),
               "&renameoptions=", replaces ? "OVERWRITE" : "NONE"));
  }

  void Remove(const std::string& path, bool recursive) override {
    Ask("remove", "DELETE", path, Concat("DELETE&recursive=", recursive ? "true" : "false"),
        [](const Json& answer) {
          if (answer.at("boolean") != true) throw ServerError("FileNotFoundException", "");
        });
  }

 private:
  FileStatus Require(const std::string& path) override {
    FileStatus file;
    Ask("read", "GET", path, "GETFILESTATUS", [&](const Json& answer) {
      file = DecodeStatus(answer.at("FileStatus"), NormalPath(path));
    });
    return file;
  }

  std::unique_ptr<OutputStream> CreateInPlace(const std::string& path,
                                              const CreateOptions& options) override {
    return StartUpload(
        "PUT", path,
        Concat("CREATE&overwrite=", options.overwrite ? "true" : "false",
               "&replication=", options.replication, "&blocksize=", options.block_size,
               "&unmaskedpermission=666&permission=", Octal(0666U & ~umask)));
  }

  void CheckAccess(const std::string& path, bool to_write) override {
    Send("GET", path, to_write ? "CHECKACCESS&fsaction=-w-" : "CHECKACCESS&fsaction=r--");
  }

  uint64_t ServerTrashMinutes() override {
    uint64_t minutes = 0;
    Ask("ask", "GET", "/", "GETSERVERDEFAULTS",
        [&](const Json& answer) { minutes = answer.at("FsServerDefaults").at("trashInterval"); });
    return minutes;
  }

  // It goes back to the pool, with its connections, when it is released.
  std::shared_ptr<HttpClient> TakeClient() {
    const std::scoped_lock lock(mutex_);
    if (idle_.empty()) idle_.push_back(std::make_unique<HttpClient>(limits_, is_secure_));
    HttpClient* const client = idle_.back().release();
    idle_.pop_back();
    return {client, [this](HttpClient* released) {
              const std::scoped_lock again(mutex_);
              idle_.emplace_back(released);
            }};
  }

  // To the NameNode. `query` starts with the operation's name.
  Response Send(const char* method, Text path, Text query,
                const std::function<void(Text)>& receive = {}) {
    Response response;
    failover_.Run(/*is_repeatable=*/Text(method) == "GET" && !receive,
                  [&](const std::string& address, int /*tries*/) {
                    response = TakeClient()->Send(
                        method,
                        Concat(is_secure_ ? "https://" : "http://", address, "/webhdfs/v1",
                               EscapeInUrl(NormalPath(path)),
                               "?user.name=", EscapeInUrl(HadoopUser()), "&op=", query),
                        receive);
                    CheckResponse(response);
                  });
    return response;
  }

  void Ask(Text operation, const char* method, Text path, Text query,
           const std::function<void(const Json&)>& use = {}) {
    On(operation, path, [&] {
      try {
        const Response response = Send(method, path, query);
        if (response.status >= 300)
          throw ServerError("", "the server redirects; does it need swebhdfs://?");
        if (use) use(Json::parse(response.body));
      } catch (const Json::exception&) {
        throw ServerError(
            "", "the server's answer is not that of WebHDFS; is that a NameNode's web port?");
      }
    });
  }

  // The DataNode that the NameNode names reads from whichever replica is sound.
  void ReadRange(Text path, uint64_t offset, size_t size, char* to) {
    constexpr size_t kMostDataNodes = 3;
    const auto receive = [&](Text bytes) {
      if (bytes.size() > size) throw ServerError("", "the server sent more than it was asked for");
      to += bytes.copy(to, size);
      offset += bytes.size();
      size -= bytes.size();
    };
    for (std::vector<std::string> failed; size > 0;) {
      const std::string excluded =
          failed.empty() ? "" : Concat("&excludedatanodes=", EscapeInUrl(Join(failed, ",")));
      const std::string url =
          Send("GET", path, Concat("OPEN&offset=", offset, "&length=", size, excluded), receive)
              .location;
      try {
        if (!url.empty()) CheckResponse(TakeClient()->Send("GET", url, receive));
        if (size > 0) throw ServerError("", "the server sent less than it was asked for");
      } catch (const ConnectionError&) {
        failed.emplace_back(ParseUri(url).value_or(Uri()).authority);
        if (failed.size() == kMostDataNodes) throw;
      }
    }
  }

  std::unique_ptr<OutputStream> StartUpload(const char* method, const std::string& path,
                                            Text query) {
    const std::string url = Send(method, path, query).location;
    if (url.empty()) throw ServerError("", "the server named no DataNode to send it to");
    // Not from the pool, since it is destroying the client that ends an unfinished upload.
    auto http = std::make_unique<HttpClient>(limits_, is_secure_);
    http->BeginUpload(method, url);
    return std::make_unique<Upload>(std::move(http), Name(path));
  }

  const bool is_secure_;
  const Socket::Limits limits_;
  Failover failover_;
  std::mutex mutex_;  // Guards the one below.
  std::vector<std::unique_ptr<HttpClient>> idle_;
};

}  // namespace

std::unique_ptr<FileSystem> OpenWebHdfs(Text authority, bool is_secure, const Config& site) {
  return std::make_unique<WebHdfs>(authority, is_secure, site);
}

}  // namespace tusk
