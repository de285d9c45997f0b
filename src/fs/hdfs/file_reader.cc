#include <algorithm>

#include "base/interrupt.h"
#include "base/log.h"
#include "base/strings.h"
#include "fs/hdfs/client.h"

namespace tusk::hdfs {

FileReader::FileReader(Client& client, FileStatus file, std::string name,
                       std::function<void()> check)
    : client_(client),
      file_(std::move(file)),
      name_(std::move(name)),
      check_(std::move(check)),
      size_(file_.size) {
  const FileBlocks located = Locate(0);
  if (!located.last_is_open) return;
  const LocatedBlock& last = located.blocks.back();
  size_ = std::max(size_, last.offset + VisibleSize(last));
  blocks_[last.offset].block.size = size_ - last.offset;
}

FileBlocks FileReader::Locate(uint64_t offset) {
  constexpr uint64_t kSpan = uint64_t{4} << 30;
  FileBlocks located;
  try {
    located = client_.namenode.GetBlockLocations(file_.path, offset, kSpan);
  } catch (const ServerError& error) {
    throw error.About("read", name_);
  }
  check_();
  for (const LocatedBlock& block : located.blocks) {
    LocatedBlock& known = blocks_[block.offset];
    const uint64_t known_size = known.block.size;
    known = block;
    if (located.last_is_open) known.block.size = std::max(known_size, block.block.size);
  }
  return located;
}

uint64_t FileReader::VisibleSize(const LocatedBlock& block) {
  std::string faults;
  for (const Replica& replica : block.replicas) {
    try {
      return client_.datanodes.VisibleSize(block.block, replica);
    } catch (const ServerError& error) {
      // The block has been granted, but its first bytes have not come.
      if (!error.Is("ReplicaNotFoundException")) faults += Concat("\n  ", error.what());
    } catch (const ConnectionError& error) {
      faults += Concat("\n  ", error.what());
    }
  }
  if (faults.empty()) return block.block.size;
  throw Error(ErrorCode::kIo, "read", name_,
              Concat("it is being written, and no DataNode gave its size:", faults));
}

LocatedBlock FileReader::BlockAt(uint64_t offset, bool asks_again) {
  const std::scoped_lock lock(mutex_);
  const auto find = [&]() -> const LocatedBlock* {
    const auto after = blocks_.upper_bound(offset);
    const LocatedBlock* const block =
        after == blocks_.begin() ? nullptr : &std::prev(after)->second;
    return block != nullptr && offset < block->offset + block->block.size ? block : nullptr;
  };
  if (asks_again || find() == nullptr) Locate(offset);
  if (find() == nullptr)
    throw Error(ErrorCode::kIo, "read", name_, Concat("no block holds byte ", offset));
  LocatedBlock block = *find();
  std::erase_if(block.replicas, [&](const Replica& replica) {
    return corrupt_.contains({block.block.id, client_.datanodes.AddressOf(replica)});
  });
  return block;
}

void FileReader::Read(uint64_t offset, size_t size, char* to) {
  constexpr int kMostRounds = 3;
  for (int rounds = 0; size > 0;) {
    CheckInterrupt();
    LocatedBlock block = BlockAt(offset, /*asks_again=*/rounds > 0);
    std::ranges::stable_partition(block.replicas, [this](const Replica& replica) {
      return !client_.datanodes.IsSuspect(replica);
    });
    const size_t part = std::min<uint64_t>(size, block.offset + block.block.size - offset);
    if (const auto faults = TryReplicas(block, offset - block.offset, part, to)) {
      if (++rounds == kMostRounds) {
        throw Error(ErrorCode::kIo, "read", name_,
                    Concat("no DataNode could give ", block.block.Name(),
                           faults->empty() ? ", which is missing or corrupt; see `hdfs fsck`"
                                           : Concat(":", *faults)));
      }
      SleepFor((rounds - 1) * std::chrono::seconds(2));  // A token or a location may only be stale.
      continue;
    }
    rounds = 0;
    offset += part;
    to += part;
    size -= part;
  }
}

std::optional<std::string> FileReader::TryReplicas(const LocatedBlock& block, uint64_t offset,
                                                   size_t size, char* to) {
  std::string faults;
  std::vector<Replica> corrupt;
  for (const Replica& replica : block.replicas) {
    const std::string address = client_.datanodes.AddressOf(replica);
    try {
      client_.datanodes.Read(block, replica, offset, size, to);
    } catch (const ConnectionError& error) {
      faults += Concat("\n  ", error.what());
      continue;
    } catch (const ChecksumError&) {
      const std::scoped_lock lock(mutex_);
      if (!corrupt_.emplace(block.block.id, address).second) continue;
      Log(Concat("The replica of ", block.block.Name(), " of ", Escape(name_), " at ",
                 Escape(address), " is corrupt.\n"));
      corrupt.push_back(replica);
      continue;
    }
    // That another was sound shows that the fault is not this machine's.
    for (const Replica& bad : corrupt) {
      try {
        client_.namenode.ReportBadReplica(block, bad);
      } catch (const ServerError& error) {
        Log(Concat("The NameNode could not be told so: ", error.what(), "\n"));
      }
    }
    return std::nullopt;
  }
  return faults;
}

}  // namespace tusk::hdfs
