#pragma once

#include <cstdint>
#include <cstdio>

#include "tusk/text.h"

namespace tusk {

// Writes to standard error. If that fails, there is nowhere left to say so.
inline void Log(Text text) { static_cast<void>(std::fwrite(text.data(), 1, text.size(), stderr)); }

enum class LogLevel : uint8_t { kInfo, kWarn, kError };

// One entry as Hadoop lays it out, unless HADOOP_ROOT_LOGGER asks for only graver ones.
void LogAsHadoop(LogLevel level, Text source, Text message);

}  // namespace tusk
