#include <algorithm>

#include "base/strings.h"
#include "cli/hadoop/dfs.h"
#include "tusk/numbers.h"

namespace tusk::cli::dfs {
namespace {

constexpr unsigned kSticky = 01000;

// One clause of a symbolic mode, such as go-w. Returns nothing if it is malformed.
std::optional<unsigned> ApplyClause(Text clause, unsigned mode, bool allows_execute) {
  const size_t sign = clause.find_first_not_of("ugoa");
  if (sign == Text::npos || sign + 1 == clause.size() || !Text("+-=").contains(clause[sign]))
    return std::nullopt;
  const Text who = clause.substr(0, sign);
  const Text what = clause.substr(sign + 1);
  if (what.find_first_not_of("rwxXt") != Text::npos) return std::nullopt;
  const auto bits_if = [](Text letters, char letter, unsigned bits) {
    return letters.contains(letter) ? bits : 0;
  };
  const unsigned classes = who.empty() ? 0777
                                       : bits_if(who, 'u', 0700) | bits_if(who, 'g', 070) |
                                             bits_if(who, 'o', 07) | bits_if(who, 'a', 0777);
  const unsigned rights = bits_if(what, 'r', 0444) | bits_if(what, 'w', 0222) |
                          bits_if(what, 'x', 0111) | bits_if(what, 'X', allows_execute ? 0111 : 0);
  const unsigned bits = (classes & rights) | bits_if(what, 't', (classes & 07) != 0 ? kSticky : 0);
  if (clause[sign] == '-') return mode & ~bits;
  return (clause[sign] == '=' ? mode & ~classes : mode) | bits;
}

uint16_t ApplyMode(Text text, const FileStatus& file) {
  std::optional<unsigned> mode = file.attributes.mode;
  const Text digits = text.substr(text.starts_with('+') ? 1 : 0);
  const bool has_octal_form = digits.size() == 3 || (digits.size() == 4 && digits[0] <= '1');
  if (has_octal_form && digits.find_first_not_of("01234567") == Text::npos) {
    return static_cast<uint16_t>(std::stoul(std::string(digits), nullptr, 8));
  }
  const bool allows_execute = file.type == FileType::kFolder || (*mode & 0111) != 0;
  for (Halves clause = {.head = {}, .tail = text, .found = true}; clause.found && mode;) {
    clause = Cut(clause.tail, ',');
    mode = ApplyClause(Trim(clause.head), *mode, allows_execute);
  }
  if (!mode)
    throw Error(ErrorCode::kUsage,
                Concat("chmod : mode '", Escape(text), "' does not match the expected pattern."));
  return static_cast<uint16_t>(*mode);
}

bool IsName(Text name) {
  return std::ranges::all_of(name, [](unsigned char byte) {
    return std::isalnum(byte) != 0 || Text("-_./@").contains(static_cast<char>(byte));
  });
}

void ChangeAll(Shell& shell, const StatusChange& change) {
  shell.WalkAll(shell.arguments.subspan(1), shell.Has("R"),
                [&](const Item& item) { item.file_system->Change(item.path, change); });
}

}  // namespace

void Chmod(Shell& shell) {
  const Text mode = shell.arguments[0];
  ApplyMode(mode, {});  // A malformed one is refused before any path is looked at.
  shell.WalkAll(shell.arguments.subspan(1), shell.Has("R"), [&](const Item& item) {
    item.file_system->Change(item.path, {.mode = ApplyMode(mode, *item.status)});
  });
}

void Chown(Shell& shell) {
  const auto [owner, group, found] = Cut(shell.arguments[0], ':');
  if (!IsName(owner) || !IsName(group)) {
    throw Error(ErrorCode::kUsage,
                Concat("'", Escape(shell.arguments[0]),
                       "' does not match expected pattern for [owner][:group]."));
  }
  if (owner.empty() && group.empty()) {
    throw Error(ErrorCode::kUsage,
                Concat("'", shell.arguments[0], "' does not specify owner or group."));
  }
  StatusChange change;
  if (!owner.empty()) change.owner = owner;
  if (!group.empty()) change.group = group;
  ChangeAll(shell, change);
}

void Chgrp(Shell& shell) {
  const std::string& group = shell.arguments[0];
  if (group.empty() || !IsName(group)) {
    throw Error(ErrorCode::kUsage,
                Concat("'", Escape(group), "' does not match expected pattern for group"));
  }
  ChangeAll(shell, {.group = group});
}

void Setrep(Shell& shell) {
  const int64_t replication = ParseInt(shell.arguments[0]).value_or(0);
  if (replication < 1) throw Error(ErrorCode::kUsage, "replication must be >= 1");
  if (replication > 512) throw Error(ErrorCode::kLimit, "replication must be at most 512");
  std::vector<Item> awaited;
  shell.WalkAll(shell.arguments.subspan(1), /*recursive=*/true, [&](const Item& item) {
    if (item.is_folder()) return;
    item.file_system->Change(item.path, {.replication = static_cast<uint16_t>(replication)});
    shell.Print(Concat("Replication ", replication, " set: ", item.shown, "\n"));
    if (shell.Has("w")) awaited.push_back(item);
  });
  shell.ForEach(awaited, [&](const Item& item) {
    shell.Print(Concat("Waiting for ", item.shown, " ..."));
    shell.Flush();
    ClusterFileSystem* const cluster = AsCluster(item.file_system);
    const auto is_done = [&] {
      return std::ranges::all_of(cluster->CountReplicas(item.path),
                                 [&](size_t count) { return std::cmp_equal(count, replication); });
    };
    if (cluster != nullptr && !AwaitNameNode(is_done))
      item.Fail("The NameNode has not finished yet; are there enough DataNodes?");
    shell.Print(" done\n");
  });
}

}  // namespace tusk::cli::dfs
