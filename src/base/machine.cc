#include "base/machine.h"

#include <sched.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <cstdlib>
#include <ctime>
#include <fstream>
#include <vector>

#include "base/strings.h"
#include "tusk/numbers.h"

namespace tusk {
namespace {

std::string FirstLine(const std::string& path) {
  std::string line;
  std::ifstream file(path);
  std::getline(file, line);
  return line;
}

// The folders of this process's control groups and of their ancestors, whose limits all apply.
std::vector<std::string> ControlGroups(Text controller) {
  std::vector<std::string> folders;
  std::ifstream memberships("/proc/self/cgroup");
  for (std::string line; std::getline(memberships, line);) {
    auto [controllers, group, found] = Cut(Cut(line, ':').tail, ':');
    const bool unified = controllers.empty();
    if (!unified && !ListHas(controllers, ',', controller)) continue;
    const std::string root = unified ? "/sys/fs/cgroup" : Concat("/sys/fs/cgroup/", controller);
    for (; group.size() > 1 && group.front() == '/'; group = group.substr(0, group.rfind('/'))) {
      folders.push_back(Concat(root, group));
    }
    folders.push_back(root);
  }
  return folders;
}

}  // namespace

size_t UsableCores() {
  cpu_set_t allowed;
  int64_t cores = sched_getaffinity(0, sizeof allowed, &allowed) == 0
                      ? CPU_COUNT(&allowed)
                      : sysconf(_SC_NPROCESSORS_ONLN);
  for (const std::string& group : ControlGroups("cpu")) {
    std::string limit = FirstLine(group + "/cpu.max");
    if (limit.empty()) {
      limit =
          FirstLine(group + "/cpu.cfs_quota_us") + " " + FirstLine(group + "/cpu.cfs_period_us");
    }
    const int64_t quota = ParseInt(Cut(limit, ' ').head).value_or(0);
    const int64_t period = ParseInt(Cut(limit, ' ').tail).value_or(0);
    if (quota > 0 && period > 0) cores = std::min(cores, (quota + period - 1) / period);
  }
  return static_cast<size_t>(std::max<int64_t>(cores, 1));
}

uint64_t UsableMemory() {
  auto bytes = static_cast<uint64_t>(sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE));
  for (const auto resource : {RLIMIT_AS, RLIMIT_DATA}) {
    rlimit limit{};
    if (getrlimit(resource, &limit) == 0) bytes = std::min<uint64_t>(bytes, limit.rlim_cur);
  }
  for (const std::string& group : ControlGroups("memory")) {
    for (const char* file : {"/memory.max", "/memory.high", "/memory.limit_in_bytes"}) {
      const int64_t limit = ParseInt(FirstLine(group + file)).value_or(0);
      if (limit > 0) bytes = std::min(bytes, static_cast<uint64_t>(limit));
    }
  }
  return bytes;
}

int64_t NowNs() {
  return std::chrono::nanoseconds(std::chrono::system_clock::now().time_since_epoch()).count();
}

std::string FormatTime(int64_t time_ns, const char* format, bool utc) {
  const std::time_t seconds = time_ns / 1'000'000'000;
  std::tm fields{};
  utc ? gmtime_r(&seconds, &fields) : localtime_r(&seconds, &fields);
  std::array<char, 64> text{};
  return {text.data(), std::strftime(text.data(), text.size(), format, &fields)};
}

std::string Environment(const char* name) {
  const char* value = std::getenv(name);
  return value == nullptr ? "" : value;
}

}  // namespace tusk
