#include <chrono>
#include <thread>

#include "base/interrupt.h"
#include "base/machine.h"
#include "cli/hadoop/dfs.h"
#include "mr/settings.h"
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

void PrintSequenceFile(Shell& shell, const Item& item) {
  constexpr size_t kReadSize = size_t{256} << 10;
  SequenceReader reader([&item](uint64_t offset) { return Open(item, offset); },
                        {.path = item.shown, .largest_block = mr::Settings::kLongestLine});
  for (InputBlock block; reader.Read(kReadSize, block);) shell.Print(block.records.data);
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
    std::string head(4, '\0');
    if (item.file().type == FileType::kFile) Open(item)->Fill(head.data(), head.size());
    if (head == kSequenceMagic) return PrintSequenceFile(shell, item);
    if (head == "Obj\x01") item.Fail("tusk cannot read Avro");
    const Compression* const compression =
        head.starts_with("\x1f\x8b") ? &kGzip : CompressionOfFile(item.path);
    std::unique_ptr<InputStream> stream = Open(item);
    if (compression != nullptr)
      stream = Decompress(std::move(stream), *compression, item.shown, UsableMemory());
    PrintStream(shell, *stream);
  });
}

void Head(Shell& shell) { PrintStream(shell, *Open(shell.Locate(shell.arguments[0])), kKilobyte); }

void Tail(Shell& shell) {
  const Item item = shell.Locate(shell.arguments[0]);
  PrintStream(shell, *Open(item, std::max(item.file().size, kKilobyte) - kKilobyte));
  if (shell.Has("f")) Follow(shell, item);
}

}  // namespace tusk::cli::dfs
