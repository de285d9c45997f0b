#pragma once

// What the commands of `hdfs dfs` have in common.

#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "base/streams.h"
#include "base/strings.h"
#include "cli/hadoop/options.h"
#include "tusk/file_system.h"

namespace tusk::cli {

// A path on the command line, or one found from it.
struct Item {
  std::string shown;  // As it was typed.
  FileSystem* file_system = nullptr;
  std::string path;  // Absolute.
  std::optional<FileStatus> status;

  bool is_folder() const { return status && status->type == FileType::kFolder; }
  // With its scheme and host, as some of Hadoop's messages have it.
  std::string Qualified() const;
  // Throws unless this is a file.
  const FileStatus& file() const;
  const FileStatus& existing() const;

  Item Child(Text name) const;
  Item Parent() const;
  // In the order that HDFS gives them, and in byte order.
  std::vector<Item> Children() const;
  std::vector<Item> SortedChildren() const;

  [[noreturn]] void Fail(Text cause) const;
};

inline constexpr Text kNoSuchFile = "No such file or directory";

// One run of one command. Commands throw Error with kUsage for a mistake in their arguments.
class Shell {
 public:
  Shell(Text command, Config config);

  bool Has(Text flag) const { return options.contains(flag); }
  std::string Value(Text option) const { return Has(option) ? options.find(option)->second : ""; }

  std::vector<std::string> ArgumentsOr(Text fallback) const;

  // On the default file system, unless it is a URI. It need not exist.
  Item Locate(Text typed) const;
  // The same, but a plain path is local.
  static Item LocateLocal(Text typed);
  Location AbsolutePattern(Text pattern) const;
  // What a glob matches. A plain path gives itself, whether or not it exists.
  std::vector<Item> Expand(Text pattern) const;
  // The same for each, and a glob that matches nothing is reported.
  std::vector<Item> ExpandAll(Arguments patterns);
  // The same, and a plain path that is missing is reported too.
  std::vector<Item> ExpandExisting(Arguments patterns);

  // Reports a failure of `action`, and carries on, as Hadoop does with each path.
  void Attempt(const std::function<void()>& action);
  void ForEach(const std::vector<Item>& items, const std::function<void(const Item&)>& action);
  // Visits the item and then, if `recursive`, all that is under it.
  void Walk(const Item& item, bool recursive, const std::function<void(const Item&)>& visit);

  // Walks whatever the globs match.
  void WalkAll(Arguments patterns, bool recursive, const std::function<void(const Item&)>& visit);

  void Print(Text text);
  void Flush();

  const Config config;
  std::map<std::string, std::string, std::less<>> options;
  Arguments arguments;
  int status = 0;

 private:
  Text command_;
  std::string pending_;
  std::unique_ptr<OutputStream> output_;
};

}  // namespace tusk::cli
