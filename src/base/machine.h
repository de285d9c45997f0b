#pragma once

#include <cstddef>
#include <cstdint>
#include <string>

namespace tusk {

// What this process may use, given its affinity, its limits and its control groups.
size_t UsableCores();
uint64_t UsableMemory();

// The time of day, on the clock that files are stamped by.
int64_t NowNs();

// As strftime, in local time or in UTC.
std::string FormatTime(int64_t time_ns, const char* format, bool utc);

// The variable's value, or "" if it is not set.
std::string Environment(const char* name);

}  // namespace tusk
