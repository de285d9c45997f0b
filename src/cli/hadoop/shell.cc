#include "cli/hadoop/shell.h"

#include <algorithm>
#include <filesystem>

#include "base/interrupt.h"
#include "base/log.h"
#include "base/strings.h"
#include "fs/find_files.h"
#include "fs/local/local_file_system.h"
#include "fs/local/pipes.h"
#include "fs/paths.h"
#include "tusk/detail/buffer.h"

namespace tusk::cli {
namespace {

constexpr size_t kBufferSize = size_t{256} << 10;

// The part of a name before its path.
std::string Prefix(Text name) {
  const std::optional<Uri> uri = ParseUri(name);
  return std::string(name.substr(0, uri ? name.size() - uri->path.size() : 0));
}

Item Look(std::string shown, FileSystem& file_system, std::string path) {
  std::optional<FileStatus> status = file_system.Stat(path);
  return {std::move(shown), &file_system, std::move(path), std::move(status)};
}

std::string ShownChild(const Item& folder, Text name) {
  return folder.shown == "." ? std::string(name) : JoinPath(folder.shown, name);
}

// Finds a typed path, without looking at the file.
Item Place(Text typed, Text default_file_system) {
  if (typed.empty()) throw Error(ErrorCode::kUsage, "Can not create a Path from an empty string");
  const std::string prefix = Prefix(typed);
  const std::string path = NormalPath(typed.substr(prefix.size()));
  Item item = {.shown = prefix + path, .path = {}, .status = {}};
  std::string root = Prefix(prefix.empty() ? default_file_system : typed);
  if (prefix.empty() && root == Concat("hdfs://", kEmbeddedHost) && !ClusterIsConfigured())
    root = "hdfs://";
  if (root.empty()) throw Error(ErrorCode::kUsage, "the default file system must be a URI");
  item.file_system = Resolve(root + "/").file_system;
  const bool is_local = item.file_system == &LocalFileSystem();
  item.path = path.starts_with('/')
                  ? path
                  : NormalPath(JoinPath(
                        is_local ? std::filesystem::current_path().native() : HadoopHome(), path));
  return item;
}

}  // namespace

std::string Item::Qualified() const { return QualifiedName({file_system, path}); }

const FileStatus& Item::existing() const {
  if (!status) Fail(kNoSuchFile);
  return *status;
}

const FileStatus& Item::file() const {
  if (is_folder()) Fail("Is a directory");
  return existing();
}

Item Item::Child(Text name) const {
  return Look(ShownChild(*this, name), *file_system, JoinPath(path, name));
}

Item Item::Parent() const { return Look(ParentPath(shown), *file_system, ParentPath(path)); }

std::vector<Item> Item::Children() const {
  std::vector<FileStatus> files = ListAsHadoop(*file_system, path);
  std::vector<Item> children;
  children.reserve(files.size());
  for (FileStatus& file : files) {
    children.push_back({ShownChild(*this, BaseName(file.path)), file_system, file.path, {}});
    children.back().status = std::move(file);
  }
  return children;
}

std::vector<Item> Item::SortedChildren() const {
  std::vector<Item> children = Children();
  if (!std::ranges::is_sorted(children, {}, &Item::path))
    std::ranges::sort(children, {}, &Item::path);
  return children;
}

void Item::Fail(Text cause) const {
  throw Error(ErrorCode::kIo, Concat("`", Escape(shown), "': ", cause));
}

Shell::Shell(Text command, Config config) : config(std::move(config)), command_(command) {}

std::vector<std::string> Shell::ArgumentsOr(Text fallback) const {
  if (arguments.empty()) return {std::string(fallback)};
  return {arguments.begin(), arguments.end()};
}

Item Shell::Locate(Text typed) const {
  const Item item = Place(typed, config.Get(kDefaultFileSystem));
  return Look(item.shown, *item.file_system, item.path);
}

Item Shell::LocateLocal(Text typed) {
  Item item = Place(typed, "file:///");
  // After a link, .. is not what the names alone suggest.
  if (!ParseUri(typed) && typed.contains("..")) {
    item.path =
        NormalPath(std::filesystem::weakly_canonical(std::filesystem::absolute(typed)).native());
  }
  return Look(item.shown, *item.file_system, item.path);
}

Location Shell::AbsolutePattern(Text pattern) const {
  const Item glob = Place(pattern, config.Get(kDefaultFileSystem));
  if (ParseUri(pattern) || pattern.starts_with('/')) return {glob.file_system, glob.path};
  // The working folder's own name is no pattern.
  std::string folder;
  for (const char byte : Locate(".").path) {
    folder += Concat(Text("*?[]{}\\").contains(byte) ? "\\" : "", byte);
  }
  return {glob.file_system, NormalPath(JoinPath(folder, glob.shown))};
}

std::vector<Item> Shell::Expand(Text pattern) const {
  if (pattern.find_first_of("*?[{\\") == Text::npos) return {Locate(pattern)};
  const Item glob = Place(pattern, config.Get(kDefaultFileSystem));
  const std::string prefix = Prefix(glob.shown);
  const bool is_relative = prefix.empty() && !glob.shown.starts_with('/');
  const std::string working_folder = is_relative ? Locate(".").path : "";

  std::vector<Item> matches;
  for (FileStatus& file :
       Glob(*glob.file_system, AbsolutePattern(pattern).path, /*matches_dot_files=*/true)) {
    std::string shown =
        is_relative ? std::filesystem::path(file.path).lexically_relative(working_folder).native()
                    : prefix + file.path;
    matches.push_back({std::move(shown), glob.file_system, file.path, {}});
    matches.back().status = std::move(file);
  }
  return matches;
}

std::vector<Item> Shell::ExpandAll(Arguments patterns) {
  std::vector<Item> items;
  for (const std::string& pattern : patterns) {
    Attempt([&] {
      const std::vector<Item> matches = Expand(pattern);
      if (matches.empty()) Item{.shown = pattern, .path = {}, .status = {}}.Fail(kNoSuchFile);
      items.append_range(matches);
    });
  }
  return items;
}

std::vector<Item> Shell::ExpandExisting(Arguments patterns) {
  std::vector<Item> items;
  for (const std::string& pattern : patterns) {
    for (Item& item : ExpandAll({&pattern, 1})) {
      if (item.status) {
        items.push_back(std::move(item));
      } else {
        item.shown = pattern;
        Attempt([&item] { item.Fail(kNoSuchFile); });
      }
    }
  }
  return items;
}

void Shell::Attempt(const std::function<void()>& action) {
  CheckInterrupt();
  try {
    action();
  } catch (const Error& error) {
    const ErrorCode code = error.code();
    if (code == ErrorCode::kUsage || code == ErrorCode::kInterrupted ||
        code == ErrorCode::kClosedPipe)
      throw;
    Flush();
    Log(Concat(command_, ": ", error.what(), "\n"));
    status = 1;
  }
}

void Shell::ForEach(const std::vector<Item>& items,
                    const std::function<void(const Item&)>& action) {
  for (const Item& item : items) Attempt([&] { action(item); });
}

void Shell::Walk(const Item& item, bool recursive, const std::function<void(const Item&)>& visit) {
  visit(item);
  if (!recursive || !item.is_folder()) return;
  ForEach(item.Children(), [&](const Item& child) { Walk(child, true, visit); });
}

void Shell::WalkAll(Arguments patterns, bool recursive,
                    const std::function<void(const Item&)>& visit) {
  ForEach(ExpandExisting(patterns), [&](const Item& item) { Walk(item, recursive, visit); });
}

void Shell::Print(Text text) {
  pending_ += text;
  if (pending_.size() >= kBufferSize / 2) Flush();
}

void Shell::Flush() {
  if (pending_.empty()) return;
  if (!output_) output_ = WriteStandardOutput();
  std::string text;
  text.swap(pending_);
  output_->Write(text);
  pending_.swap(text);
  pending_.clear();
}

}  // namespace tusk::cli
