#include "tusk/file_system.h"

#include <unistd.h>

#include <filesystem>

#include "base/machine.h"
#include "base/strings.h"
#include "fs/cluster/cluster_file_system.h"
#include "fs/embedded/embedded_file_system.h"
#include "fs/local/local_file_system.h"
#include "fs/local/status.h"
#include "fs/paths.h"
#include "fs/site.h"
#include "fs/whole_file.h"

namespace tusk {
namespace {

FileSystem& ServerAt(const Uri& uri) {
  if (uri.scheme == "hdfs" && ListHas(Environment("TUSK_EMBEDDED_HOSTS"), ',', uri.authority))
    return EmbeddedFileSystem();
  static std::mutex mutex;
  static std::map<std::string, std::unique_ptr<FileSystem>> clusters;
  const std::scoped_lock lock(mutex);
  std::unique_ptr<FileSystem>& cluster = clusters[Concat(uri.scheme, ":", uri.authority)];
  if (cluster) return *cluster;
  cluster = uri.scheme == "hdfs" ? OpenHdfs(uri.authority, Site())
                                 : OpenWebHdfs(uri.authority, uri.scheme == "swebhdfs", Site());
  return *cluster;
}

bool NamesServer(const Uri& uri) {
  return ListHas("hdfs webhdfs swebhdfs", ' ', uri.scheme) && !uri.authority.empty();
}

FileSystem& DefaultFileSystem() {
  const std::string name = Site().Get(kDefaultFileSystem);
  const std::optional<Uri> uri = ParseUri(Trim(name));
  const bool names_server = uri && NamesServer(*uri);
  // With no cluster, only -fs can have named another.
  if (!ClusterIsConfigured() && (!names_server || uri->authority == kEmbeddedHost))
    return EmbeddedFileSystem();
  if (names_server) return ServerAt(*uri);
  throw Error(
      ErrorCode::kUnsupported, "use", "hdfs:///",
      Concat(kDefaultFileSystem, " in HADOOP_CONF_DIR is ", Quote(name),
             ", and not hdfs://HOST or webhdfs://HOST; unset that to use the embedded store"));
}

}  // namespace

FolderPage FileSystem::ListPage(const std::string& folder, Text after, size_t most) {
  FolderPage page = {.files = List(folder)};
  page.earlier = std::erase_if(
      page.files, [after](const FileStatus& file) { return BaseName(file.path) <= after; });
  page.later = page.files.size() - std::min(most, page.files.size());
  page.files.resize(page.files.size() - page.later);
  return page;
}

std::optional<Uri> ParseUri(Text name) {
  const auto [scheme, rest, found] = Cut(name, ':');
  if (scheme.empty() || scheme.contains('/') || !rest.starts_with('/')) return std::nullopt;
  if (!rest.starts_with("//")) return Uri{.scheme = scheme, .authority = {}, .path = rest};
  const Text authority = Cut(rest.substr(2), '/').head;
  return Uri{.scheme = scheme, .authority = authority, .path = rest.substr(2 + authority.size())};
}

std::string EscapeInUrl(Text text) {
  std::string escaped;
  for (const char byte : text) {
    const bool is_plain = (byte > 0 && std::isalnum(byte) != 0) || Text("-._~/").contains(byte);
    escaped += is_plain ? std::string(1, byte) : Concat("%", AsciiUppercase(HexByte(byte)));
  }
  return escaped;
}

std::string NormalPath(Text path) {
  while (path.starts_with("//")) path.remove_prefix(1);
  std::string normal = std::filesystem::path(path).lexically_normal();
  if (normal.size() > 1 && normal.ends_with('/')) normal.pop_back();
  return normal;
}

std::string ParentPath(Text path) {
  const size_t slash = path.rfind('/');
  return slash == Text::npos ? "." : std::string(path.substr(0, std::max<size_t>(slash, 1)));
}

std::string HadoopUser() {
  const std::string user = Environment("HADOOP_USER_NAME");
  return user.empty() ? UserName(geteuid()) : user;
}

std::string HadoopHome() { return NormalPath("/user/" + HadoopUser()); }

std::string QualifiedName(const Location& file) {
  if (AsCluster(file.file_system) != nullptr) return file.file_system->Name(file.path);
  const bool is_local = file.file_system == &LocalFileSystem();
  return Concat(is_local ? "file:" : Concat("hdfs://", kEmbeddedHost), file.path);
}

bool ClusterIsConfigured() { return NamesCluster("HADOOP_CONF_DIR", "core-site.xml"); }

bool NamesCluster(const char* variable, Text site_file) {
  const std::string folder = Environment(variable);
  if (folder.empty()) return false;
  const std::string site = JoinPath(folder, site_file);
  const std::optional<FileStatus> file = LocalFileSystem().Stat(site);
  return !file || file->size != kEmbeddedSite.size() ||
         ReadWholeFile(Location{&LocalFileSystem(), site}) != kEmbeddedSite;
}

Location Resolve(Text name) {
  if (name.empty()) throw Error(ErrorCode::kUsage, "a path is empty");
  FileSystem& local = LocalFileSystem();
  const std::optional<Uri> uri = ParseUri(name);
  if (!uri) return {&local, std::string(name)};
  if (uri->scheme == "file" && uri->authority.empty()) {
    return {&local, uri->path.empty() ? "/" : std::string(uri->path)};
  }
  if (uri->scheme != "hdfs" && !NamesServer(*uri)) {
    if (local.Stat(Concat(uri->scheme, ":"))) return {&local, std::string(name)};
    throw Error(
        ErrorCode::kUnsupported, "use", name,
        "a path must be local, or start with file:///, hdfs://, webhdfs://HOST or swebhdfs://HOST");
  }
  return {uri->authority.empty() ? &DefaultFileSystem() : &ServerAt(*uri),
          uri->path.empty() ? HadoopHome() : NormalPath(uri->path)};
}

Text BaseName(Text path) { return path.substr(path.rfind('/') + 1); }

std::string JoinPath(Text folder, Text name) {
  return Concat(folder, folder.empty() || folder.ends_with('/') ? "" : "/", name);
}

}  // namespace tusk
