#include "table/embedded/catalog.h"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <filesystem>
#include <set>

#include "base/interrupt.h"
#include "base/strings.h"
#include "fs/local/local_file_system.h"
#include "table/embedded/damage.h"

namespace tusk::table {
namespace {

constexpr Text kFormat = "tusk table store 1\n";
constexpr Text kCatalog = "catalog";
constexpr Text kData = "data";

bool Exists(const std::string& path) {
  if (access(path.c_str(), F_OK) == 0) return true;
  if (errno != ENOENT) throw Error::FromErrno(errno, "look at", path);
  return false;
}

template <class Map>
auto& Find(Map& map, Text name, Text kind) {
  const auto found = map.find(name);
  if (found == map.end()) RefuseUnknown(kind, name);
  return found->second;
}

std::string Encode(const Contents& contents) {
  std::string out(kSealSize, '\0');
  AppendAttributes(out, contents.tables);
  AppendVarint(out, contents.namespaces.size());
  for (const auto& [name, attributes] : contents.namespaces) {
    AppendText(out, name);
    AppendAttributes(out, attributes);
  }
  for (const auto& [name, snapshot] : contents.snapshots) {
    for (const Text text : {name, snapshot.generation, snapshot.table}) AppendText(out, text);
    AppendVarint(out, snapshot.created_ms);
  }
  Seal(out.data(), out.size());
  return out;
}

Contents Decode(Text sealed) {
  Unpacker in(sealed.substr(kSealSize));
  Contents contents;
  contents.tables = TakeAttributes(in);
  for (uint64_t count = in.TakeVarint(); count > 0; --count) {
    const std::string name(in.TakeText());
    contents.namespaces[name] = TakeAttributes(in);
  }
  while (!in.done()) {
    const std::string name(in.TakeText());
    contents.snapshots[name] = {std::string(in.TakeText()), std::string(in.TakeText()),
                                static_cast<int64_t>(in.TakeVarint())};
  }
  return contents;
}

}  // namespace

std::string& Contents::Table(Text name) { return Find(tables, name, "table"); }
Contents::Snapshot& Contents::SnapshotNamed(Text name) { return Find(snapshots, name, "snapshot"); }
TableAttributes& Contents::Namespace(Text name) { return Find(namespaces, name, "namespace"); }

void Contents::CheckNewTable(Text name) {
  Namespace(NamespaceOf(name));
  if (tables.contains(name)) RefuseExistingTable(name);
}

Contents Catalog::Read() const {
  const std::string path = JoinPath(folder_, kCatalog);
  // The catalog is made first, so look for it second.
  const bool has_data = Exists(JoinPath(folder_, kData));
  if (!has_data && !Exists(path)) return {};
  // It is replaced and never changed, so one descriptor reads one state of it.
  const Descriptor file = Descriptor::Open(path, O_RDONLY, "read");
  std::string bytes(std::max<off_t>(lseek(file.number(), 0, SEEK_END), 0), '\0');
  bytes.resize(file.ReadAt(0, bytes.data(), bytes.size()));
  if (!bytes.starts_with(kFormat)) {
    throw Error(ErrorCode::kUnsupported, "read", path,
                Concat("it starts with ", Quote(Cut(bytes, '\n').head, 30),
                       ", so it is from a newer tusk, or is damaged"));
  }
  const Text sealed = Text(bytes).substr(kFormat.size());
  if (!IsSealed(sealed))
    throw Error(ErrorCode::kCorrupt, "read", path, "it is damaged; restore the store from a copy");
  return Decode(sealed);
}

// LMDB is not safe against one process dying as it opens a folder while another waits to.
std::shared_ptr<Generation> Catalog::Open(
    const std::function<std::string(Contents&)>& choose) const {
  const Descriptor lock = Lock();
  Contents contents = lock.number() < 0 ? Contents() : Read();
  return Generation::Open(JoinPath(JoinPath(folder_, kData), choose(contents)));
}

std::shared_ptr<Generation> Catalog::OpenTable(Text name) const {
  return Open([name](Contents& contents) { return contents.Table(name); });
}

std::unique_ptr<Draft> Catalog::NewDraft() const {
  Make();
  const Descriptor lock = Lock();
  RemoveUnnamed(Read());
  return std::make_unique<Draft>(JoinPath(folder_, kData));
}

void Catalog::Change(const std::function<void(Contents&, const std::string& draft)>& edit,
                     Draft* draft) const {
  Make();
  if (draft != nullptr) SyncFolder(JoinPath(folder_, kData));
  const Descriptor lock = Lock();
  Contents contents = Read();
  edit(contents, draft == nullptr ? "" : std::string(BaseName(draft->folder().path())));
  // From here on, only the catalog can say whether it is wanted.
  if (draft != nullptr) draft->folder().Abandon();
  Write(contents);
  RemoveUnnamed(contents);
}

Descriptor Catalog::Lock() const {
  if (!Exists(folder_)) return {};
  Descriptor folder = Descriptor::Open(folder_, O_RDONLY | O_DIRECTORY, "open");
  while (flock(folder.number(), LOCK_EX) != 0) {
    if (errno != EINTR) throw Error::FromErrno(errno, "lock", folder_);
    CheckInterrupt();
  }
  return folder;
}

void Catalog::Make() const {
  if (Exists(JoinPath(folder_, kData))) return;
  MakeLocalFolders(folder_, 0700);
  const Descriptor lock = Lock();
  Write(Read());
  MakeLocalFolders(JoinPath(folder_, kData), 0700);
}

void Catalog::Write(const Contents& contents) const {
  const std::string path = JoinPath(folder_, kCatalog);
  const Descriptor next =
      Descriptor::Open(path + ".next", O_WRONLY | O_CREAT | O_TRUNC, "write", 0600);
  next.WriteAt(0, Concat(kFormat, Encode(contents)));
  next.Sync();
  if (rename(next.path().c_str(), path.c_str()) != 0) throw Error::FromErrno(errno, "write", path);
  SyncFolder(folder_);
}

void Catalog::RemoveUnnamed(const Contents& contents) const {
  std::set<Text> named;
  for (const auto& [name, generation] : contents.tables) named.insert(generation);
  for (const auto& [name, snapshot] : contents.snapshots) named.insert(snapshot.generation);
  OwnedFolder::RemoveAbandoned(JoinPath(folder_, kData), std::string(Draft::kPrefix),
                               [&named](Text name) { return named.contains(name); });
}

}  // namespace tusk::table
