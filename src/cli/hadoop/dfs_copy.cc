#include <algorithm>
#include <set>

#include "base/interrupt.h"
#include "base/parallel.h"
#include "base/strings.h"
#include "cli/hadoop/dfs.h"
#include "fs/local/pipes.h"
#include "tusk/numbers.h"

namespace tusk::cli::dfs {
namespace {

[[noreturn]] void FailBetween(const Item& source, const Item& target, Text cause) {
  throw Error(ErrorCode::kIo,
              Concat("`", Escape(source.shown), "' to `", Escape(target.shown), "': ", cause));
}

Arguments AllButLast(const Shell& shell) {
  return shell.arguments.first(std::max<size_t>(shell.arguments.size() - 1, 1));
}

// With one argument, the destination is the working folder.
Text LastOrDot(const Shell& shell) {
  return shell.arguments.size() > 1 ? Text(shell.arguments.back()) : ".";
}

Item Destination(const Shell& shell) {
  const Text typed = LastOrDot(shell);
  const std::vector<Item> matches = shell.Expand(typed);
  if (matches.size() == 1) return matches.front();
  throw Error(ErrorCode::kIo, Concat("`", Escape(typed),
                                     "': ", matches.empty() ? kNoSuchFile : "Too many matches"));
}

std::vector<Item> LocalSources(Arguments typed) {
  std::vector<Item> sources;
  for (const std::string& name : typed) sources.push_back(Shell::LocateLocal(name));
  return sources;
}

// As Shell::ForEach, but neighbouring files go side by side, since each mostly waits for a disk or
// a server. For a file, `action` must not change the shell.
void ForEachSideBySide(Shell& shell, const std::vector<Item>& items,
                       const std::function<void(const Item&)>& action) {
  constexpr int64_t kUsualThreads = 16;
  const auto threads =
      std::clamp<int64_t>(ParseInt(shell.Value("t")).value_or(kUsualThreads), 1, 256);
  for (size_t begin = 0, end = 0; begin < items.size(); begin = end) {
    // Two of one name may have one target.
    std::set<Text> names;
    while (end < items.size() && !items[end].is_folder() &&
           names.insert(BaseName(items[end].path)).second)
      ++end;
    if (end == begin) {
      shell.Attempt([&] { action(items[end++]); });
      continue;
    }
    std::vector<std::exception_ptr> failures(end - begin);
    ParallelFor(failures.size(), threads, [&](size_t i) {
      CheckInterrupt();
      try {
        action(items[begin + i]);
      } catch (const Error&) {
        failures[i] = std::current_exception();
      }
    });
    for (const std::exception_ptr& failure : failures) {
      if (failure) shell.Attempt([&] { std::rethrow_exception(failure); });
    }
  }
}

// Calls `transfer` with each source and the path that it is to have.
void ForEachTarget(Shell& shell, const std::vector<Item>& sources, const Item& destination,
                   const std::function<void(const Item& source, const Item& target)>& transfer) {
  const Text typed = LastOrDot(shell);
  const bool is_folder = destination.is_folder() || AppearsWhenWritten(destination);
  if (sources.size() > 1 && !is_folder)
    destination.Fail(destination.status ? "Is not a directory" : kNoSuchFile);
  if (destination.status && !is_folder && !shell.Has("f")) destination.Fail("File exists");
  if (!destination.status && !is_folder) {
    const bool names_a_folder =
        typed.ends_with('/') || BaseName(typed) == "." || BaseName(typed) == "..";
    const Item parent = destination.Parent();
    if (names_a_folder || (!parent.status && !AppearsWhenWritten(parent))) {
      throw Error(ErrorCode::kNotFound, Concat("`", Escape(typed), "': ", kNoSuchFile, ": `",
                                               Escape(destination.Qualified()), "'"));
    }
  }
  ForEachSideBySide(shell, sources, [&](const Item& source) {
    const Item target = is_folder ? destination.Child(BaseName(source.path)) : destination;
    if (source.existing().type == FileType::kFolder && source.file_system == target.file_system) {
      if (source.path == target.path) FailBetween(source, destination, "are identical");
      if (target.path.starts_with(JoinPath(source.path, "")))
        FailBetween(source, target, "is a subdirectory of itself");
    }
    transfer(source, target);
  });
}

void Preserve(const Shell& shell, const FileStatus& source, const Item& target) {
  if (!shell.Has("p")) return;
  const std::string kinds = shell.Value("p").empty() ? "top" : shell.Value("p");
  StatusChange change;
  if (kinds.contains('t'))
    change = {.modified_ns = source.modified_ns, .accessed_ns = source.accessed_ns};
  if (kinds.find_first_of("pa") != Text::npos) change.mode = source.attributes.mode;
  target.file_system->Change(target.path, change);
  if (!kinds.contains('o')) return;
  target.file_system->Change(target.path,
                             {.owner = source.attributes.owner, .group = source.attributes.group});
}

void CopyStream(const Shell& shell, InputStream& from, const Item& target) {
  if (target.status && (target.is_folder() || !shell.Has("f"))) target.Fail("File exists");
  CreateOptions options = NewFileOptions(shell);
  options.overwrite = shell.Has("f");
  const std::unique_ptr<OutputStream> to = target.file_system->Create(target.path, options);
  Pump(from, *to);
  to->Close();
}

// With `moves`, each source goes once it has been copied whole.
void CopyTree(Shell& shell, const Item& source, const Item& target, bool moves) {
  bool whole = true;
  if (source.is_folder()) {
    if (target.status && !target.is_folder()) target.Fail("Is not a directory");
    const std::vector<Item> children = source.Children();
    target.file_system->MakeFolders(target.path);
    const int earlier_status = std::exchange(shell.status, 0);
    ForEachSideBySide(shell, children, [&](const Item& child) {
      // Removing as it goes would reach through a link into what the link leads to.
      CopyTree(shell, child, target.Child(BaseName(child.path)), /*moves=*/false);
    });
    whole = shell.status == 0;
    shell.status |= earlier_status;
  } else {
    CopyStream(shell, *source.file_system->Open(source.file()), target);
  }
  Preserve(shell, source.existing(), target);
  if (moves && whole) source.file_system->Remove(source.path, /*recursive=*/true);
}

void CopyAll(Shell& shell, const std::vector<Item>& sources, const Item& destination,
             bool moves = false) {
  ForEachTarget(shell, sources, destination, [&](const Item& source, const Item& target) {
    if (moves && target.is_folder()) target.Fail("File exists");
    const bool same_file = target.status && source.file_system == target.file_system &&
                           source.status->id == target.status->id;
    if (moves && same_file) FailBetween(source, target, "are identical");
    CopyTree(shell, source, target, moves);
  });
}

}  // namespace

CreateOptions NewFileOptions(const Shell& shell) {
  const int64_t replication = shell.config.GetInt("dfs.replication", 1);
  if (replication < 1 || replication > 512)
    throw Error(ErrorCode::kLimit, "dfs.replication must be from 1 to 512");
  const int64_t chosen = shell.config.Has("dfs.replication") ? replication : 0;
  return {.replication = static_cast<uint16_t>(shell.Has("l") ? 1 : chosen),
          .block_size = std::max<uint64_t>(shell.config.GetSize("dfs.blocksize", 0), 1)};
}

void Put(Shell& shell) {
  const Arguments sources = AllButLast(shell);
  const Item destination = Destination(shell);
  if (sources.size() > 1 || sources[0] != "-")
    return CopyAll(shell, LocalSources(sources), destination);
  CopyStream(shell, *ReadStandardInput(),
             destination.is_folder() ? destination.Child("-") : destination);
}

void MoveFromLocal(Shell& shell) {
  CopyAll(shell, LocalSources(AllButLast(shell)), Destination(shell), /*moves=*/true);
}

void Get(Shell& shell) {
  if (shell.Has("crc"))
    throw Error(ErrorCode::kUnsupported, "-crc is not supported: tusk writes no .crc files");
  CopyAll(shell, shell.ExpandAll(AllButLast(shell)), Shell::LocateLocal(LastOrDot(shell)));
}

void Cp(Shell& shell) {
  const Item destination = Destination(shell);
  CopyAll(shell, shell.ExpandAll(AllButLast(shell)), destination);
}

void Mv(Shell& shell) {
  const Item destination = Destination(shell);
  ForEachTarget(shell, shell.ExpandAll(AllButLast(shell)), destination,
                [](const Item& source, const Item& target) {
                  if (source.file_system != target.file_system)
                    source.Fail("Does not match target filesystem");
                  if (target.status) target.Fail("File exists");
                  if (const Item parent = target.Parent(); AppearsWhenWritten(parent))
                    parent.file_system->MakeFolders(parent.path);
                  source.file_system->Rename(source.path, target.path);
                });
}

void GetMerge(Shell& shell) {
  const Item target = Shell::LocateLocal(shell.arguments.back());
  if (target.is_folder()) target.Fail("Is a directory");
  std::vector<Item> files;
  for (const Item& source : shell.ExpandExisting(AllButLast(shell))) {
    for (const Item& item : source.is_folder() ? source.SortedChildren() : std::vector{source}) {
      if (!item.is_folder()) files.push_back(item);
    }
  }
  if (shell.status != 0) return;
  const std::unique_ptr<OutputStream> to =
      target.file_system->Create(target.path, {.overwrite = true});
  for (const Item& item : files) {
    Pump(*item.file_system->Open(item.file()), *to);
    if (shell.Has("nl") && (item.file().size > 0 || !shell.Has("skip-empty-file"))) to->Write("\n");
  }
  to->Close();
}

void AppendToFile(Shell& shell) {
  if (shell.arguments.size() < 2) throw Error(ErrorCode::kIo, "missing destination argument");
  const Item target = Destination(shell);
  const Arguments typed = AllButLast(shell);
  const bool reads_input = typed[0] == "-";
  if (typed.size() > 1 && std::ranges::count(typed, "-") > 0) {
    throw Error(ErrorCode::kUnsupported, "stdin (-) must be the sole input argument when present");
  }
  const std::vector<Item> sources = LocalSources(reads_input ? Arguments() : typed);
  for (const Item& source : sources) {
    if (!source.status)
      throw Error(ErrorCode::kNotFound, Escape(source.path));  // As terse as Hadoop.
  }
  if (target.is_folder()) {
    throw Error(ErrorCode::kIo, Concat("Cannot append to directory ", Escape(target.path),
                                       "; already exists as a directory."));
  }
  const std::unique_ptr<OutputStream> to =
      target.status ? target.file_system->Append(target.file().path)
                    : target.file_system->Create(target.path, NewFileOptions(shell));
  if (reads_input) Pump(*ReadStandardInput(), *to);
  for (const Item& source : sources) Pump(*source.file_system->Open(source.file()), *to);
  to->Close();
}

}  // namespace tusk::cli::dfs
