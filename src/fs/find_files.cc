#include "fs/find_files.h"

#include <fnmatch.h>

#include <algorithm>

#include "base/interrupt.h"
#include "base/strings.h"
#include "fs/embedded/embedded_file_system.h"
#include "fs/local/local_file_system.h"
#include "fs/paths.h"

namespace tusk {
namespace {

constexpr size_t kMostAlternatives = 10'000;

bool IsHidden(const FileStatus& file) {
  const Text name = BaseName(file.path);
  return name.starts_with('.') || name.starts_with('_') || name.ends_with("._COPYING_");
}

bool IsGlob(Text path) { return path.find_first_of("*?[{") != Text::npos; }

// The alternatives of the first group in braces, each with the text around it. Empty if none.
std::vector<std::string> ExpandFirstBraces(Text pattern) {
  std::vector<size_t> marks;  // The opening brace, and the commas directly inside it.
  size_t depth = 0;
  for (size_t at = 0; at < pattern.size(); ++at) {
    const char character = pattern[at];
    if (character == '\\') ++at;
    if (character == '{') ++depth;
    if (depth == 1 && (character == '{' || character == ',' || character == '}'))
      marks.push_back(at);
    if (character != '}' || depth == 0) continue;
    if (--depth > 0) continue;
    std::vector<std::string> expanded;
    for (size_t i = 1; i < marks.size(); ++i) {
      expanded.push_back(Concat(pattern.substr(0, marks.front()),
                                pattern.substr(marks[i - 1] + 1, marks[i] - marks[i - 1] - 1),
                                pattern.substr(at + 1)));
    }
    return expanded;
  }
  return {};
}

std::vector<std::string> ExpandBraces(Text pattern) {
  std::vector<std::string> finished;
  for (std::vector<std::string> pending = {std::string(pattern)}; !pending.empty();) {
    std::string next = std::move(pending.back());
    pending.pop_back();
    const std::vector<std::string> alternatives = ExpandFirstBraces(next);
    if (alternatives.empty()) finished.push_back(std::move(next));
    pending.append_range(alternatives);
    if (finished.size() + pending.size() > kMostAlternatives) {
      throw Error(ErrorCode::kLimit, "expand", pattern,
                  Concat("its braces give more than ", kMostAlternatives, " patterns"));
    }
  }
  return finished;
}

std::vector<FileStatus> MatchInFolder(FileSystem& file_system, const std::string& folder,
                                      const std::string& pattern, int flags) {
  if (pattern.find_first_of("*?[\\") == std::string::npos) {
    std::optional<FileStatus> file = file_system.Stat(JoinPath(folder, pattern));
    return file ? std::vector{*std::move(file)} : std::vector<FileStatus>();
  }
  std::vector<FileStatus> matches;
  for (FileStatus& file : file_system.List(folder.empty() ? "." : folder)) {
    const std::string name(BaseName(file.path));
    if (fnmatch(pattern.c_str(), name.c_str(), flags) != 0) continue;
    file.path = JoinPath(folder, name);
    matches.push_back(std::move(file));
  }
  return matches;
}

std::vector<FileStatus> GlobWithoutBraces(FileSystem& file_system, Text pattern, int flags) {
  std::vector<FileStatus> matches = {
      {.path = pattern.starts_with('/') ? "/" : "", .type = FileType::kFolder}};
  if (pattern.empty()) return {};
  while (!pattern.empty()) {
    const Halves halves = Cut(pattern, '/');
    pattern = halves.tail;
    if (halves.head.empty()) continue;
    std::vector<FileStatus> deeper;
    for (const FileStatus& parent : matches) {
      if (parent.type != FileType::kFolder) continue;
      std::ranges::move(MatchInFolder(file_system, parent.path, std::string(halves.head), flags),
                        std::back_inserter(deeper));
    }
    matches = std::move(deeper);
  }
  return matches;
}

class TreeWalk {
 public:
  explicit TreeWalk(FileSystem& file_system, std::optional<Subfolders> as_hadoop = std::nullopt)
      : file_system_(file_system), as_hadoop_(as_hadoop) {}

  // NOLINTNEXTLINE(misc-no-recursion): the length of a path bounds the depth.
  void Add(FileStatus file) {
    if (file.type == FileType::kBrokenLink) {
      throw Error(ErrorCode::kNotFound, "read", file_system_.Name(file.path),
                  "it is a link to nothing that can be read");
    }
    if (file.type == FileType::kStream && !ancestors_.empty()) {
      throw Error(ErrorCode::kUnsupported, "read", file_system_.Name(file.path),
                  "it is a pipe, socket or device; move it out of the folder, or name it outright");
    }
    if (file.type != FileType::kFolder) return files_.push_back(std::move(file));
    if (!ancestors_.empty() && as_hadoop_ == Subfolders::kSkip) return;
    if (!ancestors_.empty() && as_hadoop_ == Subfolders::kRefuse) {
      throw Error(ErrorCode::kUnsupported,
                  Concat("Not a file: ", Escape(QualifiedName({&file_system_, file.path})),
                         "\nTo read subfolders, give -D "
                         "mapreduce.input.fileinputformat.input.dir.recursive=true."));
    }
    if (std::ranges::count(ancestors_, file.id) > 0) {
      throw Error(ErrorCode::kUnsupported, "read", file_system_.Name(file.path),
                  "it links back to a folder above it");
    }
    CheckInterrupt();
    ancestors_.push_back(file.id);
    for (FileStatus& child :
         as_hadoop_ ? ListAsHadoop(file_system_, file.path) : file_system_.List(file.path)) {
      if (!IsHidden(child)) Add(std::move(child));
    }
    ancestors_.pop_back();
  }

  std::vector<FileStatus> TakeFiles() { return std::move(files_); }

 private:
  FileSystem& file_system_;
  std::optional<Subfolders> as_hadoop_;
  std::vector<uint64_t> ancestors_;
  std::vector<FileStatus> files_;
};

}  // namespace

std::vector<FileStatus> Glob(FileSystem& file_system, Text pattern, bool matches_dot_files) {
  const int flags = matches_dot_files ? 0 : FNM_PERIOD;
  std::vector<FileStatus> matches;
  for (const std::string& alternative : ExpandBraces(pattern)) {
    std::ranges::move(GlobWithoutBraces(file_system, alternative, flags),
                      std::back_inserter(matches));
  }
  std::ranges::sort(matches, {}, &FileStatus::path);
  matches.erase(std::ranges::unique(matches, {}, &FileStatus::path).begin(), matches.end());
  return matches;
}

bool MatchesGlob(Text pattern, const std::string& name, int flags) {
  return std::ranges::any_of(ExpandBraces(pattern), [&](const std::string& alternative) {
    return fnmatch(alternative.c_str(), name.c_str(), flags) == 0;
  });
}

std::string HintAtOtherFileSystem(const Location& missing) {
  FileSystem& local = LocalFileSystem();
  if (missing.file_system != &local) {
    const std::string home = HadoopHome() + "/";
    const std::string path = missing.path.substr(missing.path.starts_with(home) ? home.size() : 0);
    return local.Stat(path)
               ? Concat("\nThere is a local ", Escape(path), "; `hdfs dfs -put` copies it in.")
               : "";
  }
  if (ClusterIsConfigured() || !EmbeddedStoreExists() || missing.path.contains(':')) return {};
  const std::string path = NormalPath(
      missing.path.starts_with('/') ? missing.path : JoinPath(HadoopHome(), missing.path));
  FileSystem& store = EmbeddedFileSystem();
  return store.Stat(path)
             ? Concat("\nIt is in HDFS; write ", Escape(store.Name(path)), " to use that.")
             : "";
}

std::vector<FileStatus> FindInputFiles(const Location& input) {
  TreeWalk walk(*input.file_system);
  if (std::optional<FileStatus> literal = input.file_system->Stat(input.path)) {
    walk.Add(*std::move(literal));
  } else {
    std::vector<FileStatus> matches =
        Glob(*input.file_system, input.path, /*matches_dot_files=*/false);
    if (matches.empty()) {
      throw Error(ErrorCode::kNotFound, "read", input.file_system->Name(input.path),
                  Concat(IsGlob(input.path) ? "no file matches it" : "No such file or directory",
                         HintAtOtherFileSystem(input)));
    }
    for (FileStatus& match : matches) {
      if (!IsHidden(match)) walk.Add(std::move(match));
    }
  }
  std::vector<FileStatus> files = walk.TakeFiles();
  if (files.empty()) {
    throw Error(ErrorCode::kNotFound, "read", input.file_system->Name(input.path),
                "it holds no file (names that start with . or _ are skipped)");
  }
  return files;
}

std::vector<FileStatus> ListAsHadoop(FileSystem& file_system, const std::string& folder) {
  std::vector<FileStatus> files = file_system.List(folder);
  if (&file_system == &LocalFileSystem()) return files;
  // HDFS compares names as Java's bytes, which are signed.
  const auto is_before = [](const FileStatus& a, const FileStatus& b) {
    const auto as_signed = [](char byte) { return static_cast<int8_t>(byte); };
    return std::ranges::lexicographical_compare(a.path, b.path, {}, as_signed, as_signed);
  };
  if (!std::ranges::is_sorted(files, is_before)) std::ranges::sort(files, is_before);
  return files;
}

std::vector<FileStatus> FindHadoopInputFiles(const Location& input, Subfolders subfolders) {
  std::vector<FileStatus> matches =
      Glob(*input.file_system, input.path, /*matches_dot_files=*/true);
  const bool has_hidden = std::erase_if(matches, IsHidden) > 0;
  if (matches.empty()) {
    const std::string name = Escape(QualifiedName(input));
    throw Error(ErrorCode::kNotFound,
                Concat(IsGlob(input.path) ? Concat("Input Pattern ", name, " matches 0 files")
                                          : Concat("Input path does not exist: ", name),
                       has_hidden ? "\nHadoop skips names that start with . or _."
                                  : HintAtOtherFileSystem(input)));
  }
  TreeWalk walk(*input.file_system, subfolders);
  for (FileStatus& match : matches) walk.Add(std::move(match));
  return walk.TakeFiles();
}

}  // namespace tusk
