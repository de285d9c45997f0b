#include <algorithm>

#include "base/strings.h"
#include "cli/hadoop/dfs.h"
#include "fs/local/local_file_system.h"
#include "fs/paths.h"

namespace tusk::cli::dfs {
namespace {

using Row = std::vector<std::string>;

// The last column of a left-aligned table is not padded.
void PrintTable(Shell& shell, const std::vector<Row>& rows, bool right_aligns_numbers) {
  std::vector<size_t> widths(rows.empty() ? 0 : rows[0].size());
  for (const Row& row : rows) {
    for (size_t i = 0; i < row.size(); ++i) widths[i] = std::max(widths[i], row[i].size());
  }
  for (const Row& row : rows) {
    for (size_t i = 0; i < row.size(); ++i) {
      const bool last = i + 1 == row.size();
      shell.Print(right_aligns_numbers && i > 0 ? PadLeft(row[i], widths[i])
                                                : PadRight(row[i], last ? 0 : widths[i]));
      shell.Print(last ? "\n" : "  ");
    }
  }
}

std::string Amount(const Shell& shell, uint64_t amount) {
  return shell.Has("h") ? HumanSize(amount) : std::to_string(amount);
}

}  // namespace

Usage Measure(Shell& shell, const Item& item) {
  if (ClusterFileSystem* const cluster = AsCluster(item.file_system))
    return {cluster->Summarize(item.path)};
  Usage usage;
  shell.Walk(item, /*recursive=*/true, [&usage](const Item& each) {
    const FileStatus& file = *each.status;
    usage.Add(file);
    if (each.is_folder()) return;
    usage.blocks += file.size == 0
                        ? 0
                        : (file.size - 1) / std::max<uint64_t>(file.attributes.block_size, 1) + 1;
  });
  return usage;
}

void Du(Shell& shell) {
  std::vector<Row> rows;
  if (shell.Has("v"))
    rows.push_back({"SIZE", "DISK_SPACE_CONSUMED_WITH_ALL_REPLICAS", "FULL_PATH_NAME"});
  shell.ForEach(shell.ExpandExisting(shell.ArgumentsOr(".")), [&](const Item& item) {
    for (const Item& each :
         item.is_folder() && !shell.Has("s") ? item.Children() : std::vector{item}) {
      const Usage usage = Measure(shell, each);
      rows.push_back(
          {Amount(shell, usage.bytes), Amount(shell, usage.replicated_bytes), each.shown});
    }
  });
  PrintTable(shell, rows, /*right_aligns_numbers=*/false);
}

void Df(Shell& shell) {
  std::vector<Row> rows = {{"Filesystem", "Size", "Used", "Available", "Use%"}};
  shell.ForEach(shell.ExpandExisting(shell.ArgumentsOr("/")), [&](const Item& item) {
    const Capacity space = item.file_system->Space(item.path);
    const bool is_local = item.file_system == &LocalFileSystem();
    const Item root = {"/", item.file_system, "/", item.file_system->Stat("/")};
    uint64_t used = space.used.value_or(space.total - space.available);
    if (!is_local && !space.used) used = Measure(shell, root).bytes;
    const uint64_t percent = (used * 100 + space.total / 2) / std::max<uint64_t>(space.total, 1);
    rows.push_back({is_local ? "file:///" : QualifiedName({item.file_system, ""}),
                    Amount(shell, space.total), Amount(shell, used), Amount(shell, space.available),
                    Concat(percent, "%")});
  });
  if (rows.size() > 1) PrintTable(shell, rows, /*right_aligns_numbers=*/true);
}

void Count(Shell& shell) {
  const auto print = [&shell](const Row& quota, const Row& counts, Text path) {
    if (shell.Has("q") || shell.Has("u")) {
      for (size_t i = 0; i < quota.size(); ++i)
        shell.Print(PadLeft(quota[i], i == 0 ? 12 : 15) + " ");
    }
    if (!shell.Has("u") || shell.Has("q")) {
      for (size_t i = 0; i < counts.size(); ++i)
        shell.Print(PadLeft(counts[i], i == 2 ? 18 : 12) + " ");
    }
    shell.Print(Concat(path, "\n"));
  };
  if (shell.Has("v")) {
    print({"QUOTA", "REM_QUOTA", "SPACE_QUOTA", "REM_SPACE_QUOTA"},
          {"DIR_COUNT", "FILE_COUNT", "CONTENT_SIZE"}, "PATHNAME");
  }
  shell.ForEach(shell.ExpandExisting(shell.ArgumentsOr(".")), [&](const Item& item) {
    const Usage usage = Measure(shell, item);
    Row quotas;
    for (const auto& [quota, used] : {std::pair(usage.quota, usage.folders + usage.files),
                                      std::pair(usage.space_quota, usage.replicated_bytes)}) {
      const uint64_t most = quota;
      quotas.push_back(quota < 0 ? "none" : Amount(shell, most));
      quotas.push_back(quota < 0     ? "inf"
                       : used > most ? Concat("-", Amount(shell, used - most))
                                     : Amount(shell, most - used));
    }
    print(quotas,
          {Amount(shell, usage.folders), Amount(shell, usage.files), Amount(shell, usage.bytes)},
          item.shown);
  });
}

}  // namespace tusk::cli::dfs
