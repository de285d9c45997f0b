#include "cli/hadoop/options.h"

#include <utility>

#include "base/machine.h"
#include "base/strings.h"
#include "fs/paths.h"

namespace tusk::cli {
namespace {

Text WithoutDashes(Text option) { return option.substr(option.starts_with("--") ? 2 : 1); }

}  // namespace

Config TakeGenericOptions(Arguments& arguments) {
  Config config;
  const bool has_cluster = ClusterIsConfigured();
  config.Set(kDefaultFileSystem, has_cluster ? "file:///" : Concat("hdfs://", kEmbeddedHost))
      .SetInt("dfs.blocksize", kUsualBlockSize);
  const Config site = ReadSiteFiles();
  for (const auto& [name, value] : site.entries()) config.Set(name, value);
  if (!has_cluster && !Environment("TUSK_STANDALONE").empty())
    config.Set(kDefaultFileSystem, "file:///");
  const auto take = [&arguments] {
    if (arguments.empty()) throw Error(ErrorCode::kUsage, "the last option needs a value");
    return Text(std::exchange(arguments, arguments.subspan(1)).front());
  };
  Config given;  // It outranks every -conf file.
  while (!arguments.empty() && IsGenericOption(arguments.front())) {
    const Text option = WithoutDashes(take());
    const Text value = option.starts_with('D') && option != "D" ? option.substr(1) : take();
    if (option.starts_with('D')) SetProperty(value, given);
    if (option == "fs") SetDefaultFileSystem(value, given);
    if (option == "jt") given.Set(kJobTracker, value);
    if (option == "conf") ReadConfigFile(value, config);
    if (option == "files") AddToList(kLocalFiles, value, given);
    if (option == "archives") AddToList(kLocalArchives, value, given);
  }
  for (const auto& [name, value] : given.entries()) config.Set(name, value);
  ExpandVariables(config);
  OverrideSite(config);
  return config;
}

bool IsGenericOption(Text word) {
  // -libjars matters only to a Java class, which is refused where it is named.
  return word.starts_with("-D") ||
         (word.starts_with('-') &&
          ListHas("fs jt conf files archives libjars", ' ', WithoutDashes(word)));
}

void SetProperty(Text name_and_value, Config& config) {
  const auto [name, value, found] = Cut(name_and_value, '=');
  if (!found) throw Error(ErrorCode::kUsage, "a property is set as NAME=VALUE");
  config.Set(name, value);
}

void SetDefaultFileSystem(Text name, Config& config) {
  config.Set(kDefaultFileSystem, name == "local" ? "file:///" : name);
}

void AddToList(Text name, Text items, Config& config) {
  config.Set(name, config.Has(name) ? Concat(config.Get(name), ",", items) : std::string(items));
}

std::string HumanSize(uint64_t bytes) {
  if (bytes < 1024) return std::to_string(bytes);
  for (size_t power = 1;; ++power) {
    const uint64_t unit = uint64_t{1} << 10 * power;
    // Java rounds a half up, where to_chars would round it to even.
    const auto tenths = static_cast<uint64_t>((__uint128_t{bytes} * 10 + unit / 2) / unit);
    if (tenths >= 10240) continue;
    return Concat(tenths / 10, bytes % unit == 0 ? "" : Concat(".", tenths % 10), " ",
                  Text("KMGTPE")[power - 1]);
  }
}

}  // namespace tusk::cli
