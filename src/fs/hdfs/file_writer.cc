#include "fs/hdfs/pipeline.h"

namespace tusk::hdfs {
namespace {

class FileWriter final : public OutputStream {
 public:
  FileWriter(Client& client, OpenFile file, std::string name)
      : client_(client),
        file_(std::move(file)),
        name_(std::move(name)),
        last_(file_.partial ? std::optional(file_.partial->block) : std::nullopt),
        block_filled_(last_ ? last_->size : 0),
        entry_(client.keeper.Add([this] { Tend(); })) {}

  ~FileWriter() override {
    try {
      // Otherwise nobody else could append to the file until the lease ran out.
      if (closes_anyway && !has_ended_) Close();
    } catch (...) {  // NOLINT(bugprone-empty-catch): the lease will run out.
    }
    client_.keeper.Remove(entry_);
  }

  void Write(Text bytes) override {
    Step([&] {
      while (!bytes.empty()) {
        const size_t room = PacketSize() - packet_.size();
        packet_ += bytes.substr(0, room);
        if (bytes.size() < room) return;
        bytes.remove_prefix(room);
        SendPacket();
      }
    });
  }

  void Close() override {
    Step([this] {
      if (!packet_.empty()) SendPacket();
      if (pipeline_) FinishBlock();
      if (!AwaitNameNode([this] { return client_.namenode.Complete(file_, last_); }))
        throw ServerError("", "its last block has too few replicas");
    });
    has_ended_ = true;
  }

  bool closes_anyway = false;

 private:
  void Step(const std::function<void()>& action) {
    const std::scoped_lock lock(mutex_);
    if (has_ended_)
      throw Error(ErrorCode::kIo, "write", name_, "it has been closed, or has failed");
    has_ended_ = true;
    try {
      action();
    } catch (const ServerError& error) {
      throw error.About("write", name_);
    }
    has_ended_ = false;
  }

  void Tend() {
    const std::unique_lock lock(mutex_, std::try_to_lock);
    if (lock && pipeline_) pipeline_->SendHeartbeat();
  }

  size_t PacketSize() const {
    constexpr size_t kUsualSize = 512 << 10;
    const size_t chunk = client_.datanodes.chunk_size;
    // An append first completes its chunk.
    const size_t size = block_filled_ % chunk != 0
                            ? chunk - block_filled_ % chunk
                            : std::max(kUsualSize / chunk, size_t{1}) * chunk;
    return std::min<uint64_t>(size, file_.block_size - block_filled_);
  }

  void SendPacket() {
    if (!pipeline_) {
      pipeline_.emplace(client_, file_, failed_);
      file_.partial ? pipeline_->ContinueBlock(*std::exchange(file_.partial, {}))
                    : pipeline_->StartNewBlock(last_);
    }
    pipeline_->Send(packet_);
    block_filled_ = pipeline_->size();
    if (block_filled_ == file_.block_size) FinishBlock();
  }

  void FinishBlock() {
    last_ = pipeline_->Finish();
    pipeline_.reset();
    block_filled_ = 0;
  }

  Client& client_;
  std::mutex mutex_;  // Keeps the keeper from the pipeline while that is in use.
  OpenFile file_;
  const std::string name_;
  std::optional<Block> last_;
  uint64_t block_filled_;
  std::string packet_;
  std::vector<Replica> failed_;
  std::optional<Pipeline> pipeline_;
  bool has_ended_ = false;
  const Keeper::Entry entry_;
};

}  // namespace

std::unique_ptr<OutputStream> WriteFile(Client& client, OpenFile file, std::string name,
                                        bool appends) {
  if (file.block_size == 0 || (file.partial && file.partial->block.size >= file.block_size))
    throw Error(ErrorCode::kCorrupt, "write", name, "the NameNode gave no room in a block");
  auto writer = std::make_unique<FileWriter>(client, std::move(file), std::move(name));
  writer->closes_anyway = appends;
  return writer;
}

}  // namespace tusk::hdfs
