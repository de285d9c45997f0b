#include <ctime>

#include "base/log.h"
#include "base/machine.h"
#include "base/strings.h"
#include "cli/hadoop/dfs.h"
#include "fs/local/local_file_system.h"
#include "fs/paths.h"
#include "tusk/numbers.h"

namespace tusk::cli::dfs {
namespace {

void RequireParent(const Item& item) {
  const Item parent = item.Parent();
  if (parent.status || AppearsWhenWritten(parent)) return;
  item.Fail(Concat(kNoSuchFile, ": `", Escape(item.Qualified()), "'"));
}

void MakeEmptyFile(const Shell& shell, const Item& item) {
  RequireParent(item);
  item.file_system->Create(item.path, NewFileOptions(shell))->Close();
}

// Returns false if there is no trash, or the item is in it.
bool MoveToTrash(const Item& item) {
  ClusterFileSystem* const files = AsCluster(item.file_system);
  const std::string trash = HadoopHome() + "/.Trash";
  if (files == nullptr || (item.path + "/").starts_with(trash + "/") || !files->KeepsTrash())
    return false;
  if (trash.starts_with(item.path + "/"))
    item.Fail("It holds the trash. Consider using -skipTrash option");
  if (!files->Stat(trash)) {
    files->MakeFolders(trash);
    files->Change(trash, {.mode = 0700});
  }
  std::string target = trash + "/Current";
  // As in Hadoop, a name that is taken gets the time after it.
  for (const Text name : SplitList(item.path, '/')) {
    target = JoinPath(target, name);
    const std::optional<FileStatus> old = files->Stat(target);
    if (old && (old->type != FileType::kFolder || name.end() == Text(item.path).end()))
      target += std::to_string(NowNs() / 1'000'000);
  }
  files->MakeFolders(ParentPath(target));
  files->Rename(item.path, target);
  LogAsHadoop(
      LogLevel::kInfo, "fs.TrashPolicyDefault",
      Concat("Moved: '", Escape(item.Qualified()), "' to trash at: ", Escape(files->Name(target))));
  return true;
}

int64_t TouchTime(const Shell& shell) {
  if (!shell.Has("t")) return NowNs();
  const std::string stamp = shell.Value("t");
  std::tm fields{};
  fields.tm_isdst = -1;
  const char* const end = strptime(stamp.c_str(), "%Y%m%d:%H%M%S", &fields);
  int64_t time_ns = 0;
  if (end == nullptr || *end != '\0' ||
      __builtin_mul_overflow(std::mktime(&fields), 1'000'000'000, &time_ns)) {
    throw Error(ErrorCode::kUsage, Concat("Unable to parse the specified timestamp ", Escape(stamp),
                                          ". The expected format is yyyyMMdd:HHmmss"));
  }
  return time_ns;
}

}  // namespace

bool AppearsWhenWritten(const Item& item) {
  return !item.status && item.file_system != &LocalFileSystem() &&
         AsCluster(item.file_system) == nullptr &&
         (item.path == "/tmp" || item.path == HadoopHome());
}

void Mkdir(Shell& shell) {
  shell.ForEach(shell.ExpandAll(shell.arguments), [&](const Item& item) {
    if (item.status && !item.is_folder()) item.Fail("Is not a directory");
    if (item.status && !shell.Has("p")) item.Fail("File exists");
    Item parent = item.Parent();
    if (!shell.Has("p") && !parent.status && !AppearsWhenWritten(parent)) {
      parent.shown = parent.Qualified();
      parent.Fail(kNoSuchFile);
    }
    item.file_system->MakeFolders(item.path);
  });
}

void Rm(Shell& shell) {
  std::vector<std::string> patterns;
  for (const std::string& pattern : shell.arguments) {
    const std::vector<Item> matches = shell.Has("f") ? shell.Expand(pattern) : std::vector<Item>();
    if (!shell.Has("f") || (!matches.empty() && matches.front().status))
      patterns.push_back(pattern);
  }
  shell.ForEach(shell.ExpandExisting(patterns), [&](const Item& item) {
    if (item.is_folder() && !shell.Has("r") && !shell.Has("R")) item.Fail("Is a directory");
    if (item.path == "/") item.Fail("Input/output error");
    if (!shell.Has("skipTrash") && MoveToTrash(item)) return;
    item.file_system->Remove(item.path, /*recursive=*/true);
    shell.Print(Concat("Deleted ", item.shown, "\n"));
  });
}

void Expunge(Shell& shell) {
  ClusterFileSystem* const files =
      AsCluster(shell.Locate(shell.Has("fs") ? shell.Value("fs") : "/").file_system);
  if (files == nullptr || !files->KeepsTrash()) return;
  throw Error(ErrorCode::kUnsupported,
              "tusk makes no checkpoints of the trash; to empty it, use -rm -r .Trash");
}

void Rmdir(Shell& shell) {
  shell.ForEach(shell.ExpandExisting(shell.arguments), [&](const Item& item) {
    if (!item.is_folder()) item.Fail("Is not a directory");
    if (item.Children().empty()) return item.file_system->Remove(item.path, /*recursive=*/false);
    if (!shell.Has("-ignore-fail-on-non-empty")) item.Fail("Directory is not empty");
  });
}

void Touch(Shell& shell) {
  StatusChange change;
  if (shell.Has("m") || !shell.Has("a")) change.modified_ns = TouchTime(shell);
  if (shell.Has("a") || !shell.Has("m")) change.accessed_ns = TouchTime(shell);
  shell.ForEach(shell.ExpandAll(shell.arguments), [&](const Item& item) {
    if (!item.status && shell.Has("c")) return RequireParent(item);
    if (!item.status) MakeEmptyFile(shell, item);
    item.file_system->Change(item.path, change);
  });
}

void Touchz(Shell& shell) {
  shell.ForEach(shell.ExpandAll(shell.arguments), [&](const Item& item) {
    if (!item.status) return MakeEmptyFile(shell, item);
    if (item.file().size > 0) item.Fail("Not a zero-length file");
    item.file_system->Change(item.path, {.modified_ns = TouchTime(shell)});
  });
}

void Truncate(Shell& shell) {
  const int64_t wanted = ParseInt(shell.arguments[0]).value_or(-1);
  if (wanted < 0) throw Error(ErrorCode::kUsage, "length must be >= 0");
  const auto size = static_cast<uint64_t>(wanted);
  std::vector<std::string> waited_for;
  shell.ForEach(shell.ExpandExisting(shell.arguments.subspan(1)), [&](const Item& item) {
    const FileStatus& file = item.file();
    if (size > file.size) {
      throw Error(ErrorCode::kUsage, Concat("Cannot truncate to a larger file size. Current size: ",
                                            file.size, ", truncate size: ", size, "."));
    }
    item.file_system->Truncate(item.path, size);
    // HDFS takes a while to cut a block, and scripts look for its words.
    const bool cuts_a_block =
        size < file.size && size % std::max<uint64_t>(file.attributes.block_size, 1) != 0;
    if (!cuts_a_block) {
      shell.Print(Concat("Truncated ", item.shown, " to length: ", size, "\n"));
    } else if (shell.Has("w")) {
      waited_for.push_back(item.shown);
    } else {
      shell.Print(
          Concat("Truncating ", item.shown, " to length: ", size,
                 ". Wait for block recovery to complete before further updating this file.\n"));
    }
  });
  for (const std::string& path : waited_for) {
    shell.Print(Concat("Waiting for ", path, " ...\nTruncated ", path, " to length: ", size, "\n"));
  }
}

}  // namespace tusk::cli::dfs
