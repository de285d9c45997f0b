#include "base/log.h"

#include <array>

#include "base/machine.h"
#include "base/strings.h"

namespace tusk {

void LogAsHadoop(LogLevel level, Text source, Text message) {
  const std::string least = AsciiLowercase(Cut(Environment("HADOOP_ROOT_LOGGER"), ',').head);
  if (level == LogLevel::kInfo && least == "warn") return;
  if (level != LogLevel::kError && ListHas("error fatal off", ' ', least)) return;
  constexpr std::array<Text, 3> kNames = {"INFO", "WARN", "ERROR"};
  const int64_t now = NowNs();
  Log(Concat(FormatTime(now, "%F %T,", /*utc=*/false),
             PadLeft(Concat(now / 1'000'000 % 1000), 3, '0'), " ",
             kNames[static_cast<size_t>(level)], " ", source, ": ", message, "\n"));
}

}  // namespace tusk
