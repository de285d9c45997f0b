#include <chrono>
#include <thread>

#include "base/interrupt.h"
#include "base/strings.h"
#include "cli/hadoop/dfs.h"
#include "fs/checksum.h"
#include "fs/local/local_file_system.h"
#include "text/sequence_file.h"
#include "tusk/numbers.h"

namespace tusk::cli::dfs {
namespace {

constexpr uint64_t kKilobyte = 1024;

void PrintStream(Shell& shell, InputStream& stream, uint64_t most = UINT64_MAX) {
  Pump(stream, [&shell](Text bytes) { shell.Print(bytes); }, most);
}

std::unique_ptr<InputStream> Open(const Item& item, uint64_t offset = 0) {
  return item.file_system->Open(item.file(), offset);
}

void Follow(Shell& shell, Item item) {
  const std::chrono::milliseconds interval(
      std::max<int64_t>(ParseInt(shell.Value("s")).value_or(1000), 1));
  while (true) {
    shell.Flush();
    std::this_thread::sleep_for(interval);
    CheckInterrupt();
    const uint64_t printed = item.file().size;
    item.status = item.file_system->Stat(item.path);
    if (item.file().size > printed) PrintStream(shell, *Open(item, printed));
  }
}

}  // namespace

void Cat(Shell& shell) {
  shell.ForEach(shell.ExpandExisting(shell.arguments),
                [&](const Item& item) { PrintStream(shell, *Open(item)); });
}

void CatText(Shell& shell) {
  shell.ForEach(shell.ExpandExisting(shell.arguments), [&](const Item& item) {
    // A pipe can be read only once.
    const auto open = [&item](uint64_t offset) { return Open(item, offset); };
    PrintStream(shell,
                *(item.file().type == FileType::kFile ? OpenAsText(open, item.shown) : open(0)));
  });
}

void Head(Shell& shell) { PrintStream(shell, *Open(shell.Locate(shell.arguments[0])), kKilobyte); }

void Tail(Shell& shell) {
  const Item item = shell.Locate(shell.arguments[0]);
  PrintStream(shell, *Open(item, std::max(item.file().size, kKilobyte) - kKilobyte));
  if (shell.Has("f")) Follow(shell, item);
}

void Checksum(Shell& shell) {
  shell.ForEach(shell.ExpandExisting(shell.arguments), [&](const Item& item) {
    const FileStatus& file = item.file();
    std::string sum = "NONE";
    if (item.file_system != &LocalFileSystem()) {
      const FileChecksum found(*item.file_system, file);
      sum = Concat(found.algorithm, "\t", Hex(found.bytes));
    }
    shell.Print(Concat(item.shown, "\t", sum,
                       shell.Has("v") ? Concat("\tBlockSize=", file.attributes.block_size) : "",
                       "\n"));
  });
}

}  // namespace tusk::cli::dfs
