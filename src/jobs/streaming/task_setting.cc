#include "jobs/streaming/task_setting.h"

#include <unistd.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <filesystem>

#include "base/machine.h"
#include "base/old_names.h"
#include "base/process.h"
#include "base/strings.h"
#include "jobs/streaming/streaming.h"
#include "mr/settings.h"
#include "tusk/file_system.h"

namespace tusk::streaming {
namespace {

namespace fs = std::filesystem;
using Variables = std::map<std::string, std::string>;

Config WithIdentity(Config config, const TaskIdentity& task) {
  const bool is_map = task.stage != Stage::kReducer;
  const std::string id = Concat(Cut(config.Get(mr::property::kJobId), '_').tail,
                                is_map ? "_m_" : "_r_", PadLeft(Concat(task.index), 6, '0'));
  config.Set("mapreduce.task.id", "task_" + id)
      .Set("mapreduce.task.attempt.id",
           config.Get("mapreduce.task.attempt.id", Concat("attempt_", id, "_0")))
      .Set("mapreduce.task.ismap", is_map ? "true" : "false")
      .Set("mapreduce.task.partition", Concat(task.index));
  if (task.split) {
    config.Set("mapreduce.map.input.file", task.split->path)
        .Set("mapreduce.map.input.start", Concat(task.split->start))
        .Set("mapreduce.map.input.length", Concat(task.split->length));
  }
  return config;
}

void AddProperties(const Config& config, Variables& variables) {
  const auto longest = static_cast<size_t>(config.GetInt("stream.jobconf.truncate.limit", -1));
  const auto add = [&](Text name, Text value) {
    std::string variable(name);
    std::ranges::replace_if(
        variable, [](unsigned char byte) { return std::isalnum(byte) == 0; }, '_');
    variables[variable] = value.substr(0, longest);
  };
  for (const auto& [name, value] : config.entries()) {
    if (!name.starts_with("tusk.stream.")) add(name, value);
  }
  for (const auto& [old, current] : OldNames()) {
    if (config.Has(current)) add(old, config.Get(current));
  }
}

void AddPrefixed(const Config& config, Text prefix, Variables& variables) {
  for (const auto& [name, value] : config.entries()) {
    if (name.starts_with(prefix)) variables[name.substr(prefix.size())] = value;
  }
}

// As YARN does for a container: NAME=VALUE,... in which $NAME is replaced.
void AddContainerVariables(const Config& config, Stage stage, Variables& variables) {
  const Text name = stage == Stage::kReducer ? "mapreduce.reduce.env" : "mapreduce.map.env";
  const std::string list = config.Get(name, config.Get("mapred.child.env"));
  for (const Text item : SplitList(list, ',')) {
    auto [variable, rest, found] = Cut(Trim(item), '=');
    std::string value;
    for (Halves part; (part = Cut(rest, '$')).found;) {
      const auto* const end = std::ranges::find_if(
          part.tail, [](unsigned char byte) { return std::isalnum(byte) == 0 && byte != '_'; });
      const auto known = variables.find({part.tail.begin(), end});
      value += Concat(part.head, known == variables.end() ? "" : known->second);
      rest = {end, part.tail.end()};
    }
    if (found) variables[std::string(variable)] = value.append(rest);
  }
  AddPrefixed(config, Concat(name, "."), variables);
}

void LinkEntries(const std::string& from, const fs::path& to) {
  for (const fs::directory_entry& entry : fs::directory_iterator(from)) {
    const fs::path link = to / entry.path().filename();
    if (symlink(entry.path().c_str(), link.c_str()) != 0 && errno != EEXIST) {
      throw Error::FromErrno(errno, "make", link.native());
    }
  }
}

}  // namespace

Text NameOf(Stage stage) {
  return std::array<Text, 3>{"mapper", "combiner", "reducer"}[static_cast<size_t>(stage)];
}

std::string CommandOf(const Config& config, Stage stage) {
  return config.Get(std::array{property::kMapper, property::kCombiner,
                               property::kReducer}[static_cast<size_t>(stage)]);
}

std::vector<std::string> SplitCommand(Text command) {
  std::vector<std::string> words;
  for (Text ends = " '\""; !command.empty();) {
    const size_t end = std::min(command.find_first_of(ends), command.size());
    if (end > 0) words.emplace_back(command.substr(0, end));
    const Text mark = command.substr(end, 1);
    ends = mark == " " || mark == ends ? " '\"" : mark;
    command.remove_prefix(end + mark.size());
  }
  return words;
}

std::vector<std::string> TaskEnvironment(const Config& config, const TaskIdentity& task,
                                         const std::string& temporary_folder) {
  Variables variables;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const Halves variable = Cut(*entry, '=');
    variables.emplace(variable.head, variable.tail);
  }
  AddContainerVariables(config, task.stage, variables);
  AddProperties(WithIdentity(config, task), variables);
  AddPrefixed(config, property::kVariablePrefix, variables);
  variables["TMPDIR"] = temporary_folder;
  std::vector<std::string> entries;
  for (const auto& [name, value] : variables) entries.push_back(Concat(name, "=", value));
  return entries;
}

TaskFolder::TaskFolder(const Config& config)
    : owned_(config.Get(mr::property::kJobFolder), "task-", 0700),
      path_(owned_.path()),
      temporary_(JoinPath(path_, "tmp")),
      search_path_(config.Get(Concat(property::kVariablePrefix, "PATH"), Environment("PATH"))) {
  const std::string shipped = JoinPath(config.Get(mr::property::kJobFolder), mr::kShippedFolder);
  const std::string launch = config.Get(property::kLaunchFolder);
  const bool is_standalone = config.GetBool(property::kStandalone, false);
  if (is_standalone && fs::is_empty(shipped)) {
    temporary_ = std::exchange(path_, launch);
    return;
  }
  LinkEntries(shipped, path_);
  if (is_standalone) LinkEntries(launch, path_);
  if (fs::exists(fs::symlink_status(temporary_))) temporary_ += RandomSuffix();
  fs::create_directory(temporary_);
}

std::optional<std::string> TaskFolder::FindProgram(const std::string& word) const {
  fs::path here = fs::path(path_) / word;
  std::error_code ignored;
  if (fs::is_regular_file(here, ignored)) {
    // Hadoop does this too. Only in standalone mode can it be needed, since shipped files are
    // ready.
    if (!word.starts_with('/') && access(here.c_str(), X_OK) != 0) {
      fs::permissions(here, fs::perms::owner_exec, fs::perm_options::add, ignored);
    }
    return here;
  }
  if (word.contains('/')) return std::nullopt;
  const std::vector<std::string> found = FindOnPath(word, search_path_);
  return found.empty() ? std::nullopt : std::optional(fs::absolute(found.front()));
}

}  // namespace tusk::streaming
