#include <fnmatch.h>

#include <algorithm>

#include "base/machine.h"
#include "base/strings.h"
#include "cli/hadoop/dfs.h"
#include "fs/find_files.h"

namespace tusk::cli::dfs {
namespace {

constexpr int64_t kNsPerMs = 1'000'000;

class Listing {
 public:
  explicit Listing(Shell& shell) : shell_(shell) {}

  void List(const Item& item) {
    if (!item.is_folder() || shell_.Has("d")) return PrintAll({item});
    std::vector<Item> children = ChildrenOf(item);
    if (!children.empty() && !shell_.Has("R") && !shell_.Has("C")) {
      shell_.Print(Concat("Found ", children.size(), " items\n"));
    }
    PrintAll(std::move(children));
  }

 private:
  std::vector<Item> ChildrenOf(const Item& folder) const {
    return sorts_ ? folder.SortedChildren() : folder.Children();
  }

  int64_t TimeOf(const Item& item) const {
    return by_access_ ? item.existing().accessed_ns : item.existing().modified_ns;
  }

  void Sort(std::vector<Item>& items) const {
    const int64_t sign = shell_.Has("r") ? 1 : -1;
    if (shell_.Has("t")) {
      std::ranges::stable_sort(items, {},
                               [&](const Item& item) { return sign * (TimeOf(item) / kNsPerMs); });
    } else if (shell_.Has("S")) {
      std::ranges::stable_sort(items, {}, [&](const Item& item) {
        return sign * static_cast<int64_t>(item.existing().size);
      });
    } else if (shell_.Has("r")) {
      std::ranges::reverse(items);
    }
  }

  void PrintAll(std::vector<Item> items) {
    if (sorts_) Sort(items);
    for (const Item& item : items) {
      const Attributes& attributes = item.status->attributes;
      owner_width_ = std::max(owner_width_, attributes.owner.size());
      group_width_ = std::max(group_width_, attributes.group.size());
      size_width_ = std::max(size_width_, std::to_string(item.status->size).size());
    }
    const bool recursive = shell_.Has("R") && !shell_.Has("d");
    shell_.ForEach(items, [&](const Item& item) {
      if (!only_paths_) PrintDetails(item);
      shell_.Print(escapes_ ? WithoutControls(item.shown) : item.shown);
      shell_.Print("\n");
      if (recursive && item.is_folder()) PrintAll(ChildrenOf(item));
    });
  }

  void PrintDetails(const Item& item) {
    const FileStatus& file = *item.status;
    // Files made together share a minute, and formatting it is most of a line's cost.
    const int64_t minute = TimeOf(item) / kNsPerMs / 60'000;
    if (std::exchange(minute_, minute) != minute)
      time_ = FormatTime(TimeOf(item), "%Y-%m-%d %H:%M", /*utc=*/false);
    shell_.Print(
        Concat(item.is_folder() ? 'd' : '-', ModeLetters(file.attributes.mode), ' ',
               PadLeft(item.is_folder() ? "-" : std::to_string(file.attributes.replication), 3),
               ' ', PadRight(file.attributes.owner, owner_width_), ' ',
               PadRight(file.attributes.group, group_width_), ' ',
               PadLeft(human_ ? HumanSize(file.size) : std::to_string(file.size), size_width_), ' ',
               time_, ' '));
  }

  static std::string WithoutControls(std::string name) {
    std::ranges::replace_if(
        name, [](unsigned char byte) { return byte < ' ' || byte == 0x7f; }, '?');
    return name;
  }

  Shell& shell_;
  const bool sorts_ = !shell_.Has("R") || shell_.Has("t") || shell_.Has("S");
  const bool by_access_ = shell_.Has("u");
  const bool only_paths_ = shell_.Has("C");
  const bool escapes_ = shell_.Has("q");
  const bool human_ = shell_.Has("h");
  // As in Hadoop, columns only ever widen.
  size_t owner_width_ = 0;
  size_t group_width_ = 0;
  size_t size_width_ = 10;
  int64_t minute_ = INT64_MIN;
  std::string time_;
};

std::string StatField(char code, const Item& item) {
  const FileStatus& file = *item.status;
  const uint16_t mode = file.attributes.mode;
  constexpr const char* kTime = "%Y-%m-%d %H:%M:%S";
  switch (code) {
    case 'a':
      return Concat((mode >> 9) * 1000 + (mode >> 6 & 7) * 100 + (mode >> 3 & 7) * 10 + (mode & 7));
    case 'A':
      return ModeLetters(mode);
    case 'b':
      return Concat(file.size);
    case 'F':
      return item.is_folder() ? "directory" : "regular file";
    case 'g':
      return file.attributes.group;
    case 'n':
      return std::string(BaseName(item.path));
    case 'o':
      return Concat(file.attributes.block_size);
    case 'r':
      return Concat(file.attributes.replication);
    case 'u':
      return file.attributes.owner;
    case 'x':
      return FormatTime(file.accessed_ns, kTime, /*utc=*/true);
    case 'X':
      return Concat(file.accessed_ns / kNsPerMs);
    case 'y':
      return FormatTime(file.modified_ns, kTime, /*utc=*/true);
    case 'Y':
      return Concat(file.modified_ns / kNsPerMs);
    default:
      return Concat(code);
  }
}

// One step of find's expression. All of its steps are joined by "and".
struct Step {
  std::string pattern;  // For a test.
  int flags = 0;
  std::optional<char> ending{};  // For printing.
};

std::vector<Step> ParseExpression(Arguments words) {
  std::vector<Step> steps;
  for (size_t i = 0; i < words.size(); ++i) {
    if (words[i] == "-print" || words[i] == "-print0") {
      steps.push_back({.pattern = {}, .ending = words[i] == "-print" ? '\n' : '\0'});
    } else if ((words[i] == "-name" || words[i] == "-iname") && i + 1 < words.size()) {
      steps.push_back({.pattern = words[i + 1], .flags = words[i] == "-iname" ? FNM_CASEFOLD : 0});
      ++i;
    } else if (words[i] != "-a" && words[i] != "-and") {
      throw Error(ErrorCode::kUnsupported, Concat("Unexpected argument: ", Escape(words[i])));
    }
  }
  if (std::ranges::none_of(steps, [](const Step& step) { return step.ending.has_value(); })) {
    steps.push_back({.pattern = {}, .ending = '\n'});
  }
  return steps;
}

}  // namespace

std::string ModeLetters(uint16_t mode) {
  std::string letters = "rwxrwxrwx";
  for (size_t i = 0; i < letters.size(); ++i) {
    if ((mode >> (8 - i) & 1) == 0) letters[i] = '-';
  }
  if ((mode & 01000) != 0) letters.back() = letters.back() == 'x' ? 't' : 'T';
  return letters;
}

void Ls(Shell& shell) {
  Listing listing(shell);
  shell.ForEach(shell.ExpandExisting(shell.ArgumentsOr(".")),
                [&](const Item& item) { listing.List(item); });
}

void Stat(Shell& shell) {
  const bool has_format = shell.arguments[0].contains('%');
  const Text format = has_format ? Text(shell.arguments[0]) : "%y";
  const Arguments paths = shell.arguments.subspan(has_format ? 1 : 0);
  if (paths.empty()) throw Error(ErrorCode::kUsage, "Not enough arguments: expected 1 but got 0");
  shell.WalkAll(paths, shell.Has("R"), [&](const Item& item) {
    for (size_t i = 0; i < format.size(); ++i) {
      if (format[i] != '%') {
        shell.Print(format.substr(i, 1));
      } else if (++i < format.size()) {
        shell.Print(StatField(format[i], item));
      }
    }
    shell.Print("\n");
  });
}

void Test(Shell& shell) {
  if (shell.options.empty()) throw Error(ErrorCode::kUsage, "No test flag given");
  if (shell.options.size() > 1) throw Error(ErrorCode::kUsage, "Only one test flag is allowed");
  const auto passes = [&shell](const Item& item) {
    if (!item.status) return false;
    if (shell.Has("d") || shell.Has("f")) return item.is_folder() == shell.Has("d");
    if (shell.Has("s") || shell.Has("z")) return (item.status->size == 0) == shell.Has("z");
    ClusterFileSystem* const cluster = AsCluster(item.file_system);
    return shell.Has("e") || cluster == nullptr || cluster->Permits(item.path, shell.Has("w"));
  };
  const std::vector<Item> items = shell.Expand(shell.arguments[0]);
  if (items.empty()) shell.ExpandExisting(shell.arguments);  // Reports the glob.
  if (!std::ranges::all_of(items, passes)) shell.status = 1;
}

void Find(Shell& shell) {
  const auto expression =
      std::ranges::find_if(shell.arguments, [](Text word) { return word.starts_with('-'); });
  const std::vector<Step> steps = ParseExpression({expression, shell.arguments.end()});
  shell.arguments = {shell.arguments.begin(), expression};
  shell.WalkAll(shell.ArgumentsOr("."), /*recursive=*/true, [&](const Item& item) {
    const std::string name(BaseName(item.path));
    for (const Step& step : steps) {
      if (step.ending) {
        shell.Print(item.shown + *step.ending);
      } else if (!MatchesGlob(step.pattern, name, step.flags)) {
        return;
      }
    }
  });
}

}  // namespace tusk::cli::dfs
