#include "mr/settings.h"

#include <algorithm>

#include "base/machine.h"
#include "base/strings.h"
#include "fs/site.h"
#include "tusk/bytes.h"
#include "tusk/error.h"

namespace tusk::mr {
namespace {

int64_t GetCount(const Config& config, Text name, Text option, int64_t least, int64_t most) {
  const int64_t count = config.GetInt(name, 1);
  if (count < least || count > most) {
    throw Error(ErrorCode::kUsage,
                Concat(option, " (", name, ") must be from ", least, " to ", most));
  }
  return count;
}

// What Java leaves of the container. Streaming's programs need some too.
uint64_t MemoryOnYarn(const Config& config) {
  constexpr Text kContainer = "mapreduce.map.memory.mb";
  const uint64_t megabytes =
      std::max<int64_t>(config.GetInt(kContainer, Site().GetInt(kContainer, 0)), 1024);
  return ((megabytes << 20) - Settings::kJavaMemory) /
         (config.Get(property::kRules) == "mapred" ? 2 : 1);
}

uint64_t GetMemory(const Config& config, bool is_on_yarn) {
  if (!config.Has(property::kMemory)) return is_on_yarn ? MemoryOnYarn(config) : UsableMemory() / 2;
  const uint64_t memory = config.GetSize(property::kMemory, 0);
  if (memory < (uint64_t{16} << 10)) {
    throw Error(ErrorCode::kUsage, "--memory is too small; give it a unit, as in 512M or 4G");
  }
  return memory;
}

size_t GetThreads(const Config& config, uint64_t memory) {
  if (config.Has(property::kThreads)) {
    return static_cast<size_t>(GetCount(config, property::kThreads, "--threads", 1, 1024));
  }
  constexpr uint64_t kMemoryPerThread = uint64_t{16} << 20;
  return std::clamp<size_t>(memory / kMemoryPerThread, 1, UsableCores());
}

// Not /tmp, which is often memory.
std::string DefaultScratch() {
  const std::string folder = Environment("TMPDIR");
  return folder.empty() ? "/var/tmp" : folder;
}

// A map-only job may have none.
uint32_t GetReducers(const Config& config) {
  return std::max(
      static_cast<uint32_t>(GetCount(config, property::kReducers, "--reducers", 0, 99'999)), 1U);
}

Rules GetRules(const Config& config) {
  const std::string name = config.Get(property::kRules);
  if (name == "mapred") return Rules::kMapred;
  return name == "mapreduce" ? Rules::kMapreduce : Rules::kTusk;
}

}  // namespace

std::vector<std::string> GetList(const Config& config, Text name) {
  const std::string list = config.Get(name);
  std::vector<std::string> items;
  for (Halves rest = {.head = {}, .tail = list, .found = !list.empty()}; rest.found;) {
    rest = Cut(rest.tail, ',');
    items.push_back(FromStringBinary(rest.head));
  }
  return items;
}

void SetList(Config& config, Text name, const std::vector<std::string>& items) {
  std::vector<std::string> escaped;
  for (const std::string& item : items) {
    escaped.emplace_back();
    for (const char byte : ToStringBinary(item))
      escaped.back() += byte == ',' ? "\\x2C" : std::string(1, byte);
  }
  config.Set(name, Join(escaped, ","));
}

Text StockClass(Text name) {
  name = Trim(name);
  return name.starts_with("org.apache.hadoop.") ? name.substr(name.rfind('.') + 1) : name;
}

std::string RunnerName(const Config& config) {
  if (config.Has(property::kRunner)) return std::string(Trim(config.Get(property::kRunner)));
  static const std::string usual(Trim(Site().Get(property::kRunner, "local")));
  return usual;
}

Settings::Settings(const Config& config)
    : is_on_yarn(RunnerName(config) == "yarn"),
      memory(GetMemory(config, is_on_yarn)),
      threads(GetThreads(config, memory)),
      reducers(GetReducers(config)),
      skip_bad(config.GetBool(property::kSkipBad, false)),
      quiet(config.GetBool(property::kQuiet, false)),
      scratch(config.Get(property::kScratch, DefaultScratch())),
      rules(GetRules(config)),
      // A record is copied several times on its way, by each thread.
      longest_line(std::clamp(memory / 16, uint64_t{1} << 20, kLongestLine)) {}

}  // namespace tusk::mr
