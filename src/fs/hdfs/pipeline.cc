#include "fs/hdfs/pipeline.h"

#include <algorithm>

#include "base/log.h"
#include "base/strings.h"

namespace tusk::hdfs {
namespace {

constexpr int64_t kHeartbeat = -1;
constexpr size_t kMostWaiting = 16;

}  // namespace

void Pipeline::StartNewBlock(const std::optional<Block>& previous) {
  const auto add_block = [&] {
    try {
      block_ = client_.namenode.AddBlock(file_, previous, failed_);
      return true;
    } catch (const ServerError& error) {
      if (error.Is("NotReplicatedYetException")) return false;
      if (faults_.empty()) throw;
      throw ServerError("", Story());
    }
  };
  while (!socket_) {
    if (!AwaitNameNode(add_block))
      throw ServerError("", "its earlier blocks have too few replicas");
    if (block_.replicas.empty()) throw ServerError("", "the NameNode offers no DataNode for it");
    try {
      LocatedBlock reserved = block_;
      reserved.block.size = file_.block_size;  // A DataNode chooses a disk with this much room.
      socket_ = client_.datanodes.OpenPipeline(reserved, Stage::kCreate, 0, 0);
    } catch (const PipelineFailure& failure) {
      Drop(failure);
      client_.namenode.AbandonBlock(file_, block_.block);
    }
  }
}

void Pipeline::ContinueBlock(LocatedBlock block) {
  block_ = std::move(block);
  size_ = block_.block.size;
  Reopen(Stage::kAppend);
}

void Pipeline::Send(std::string& data) {
  Enqueue(std::move(data), /*is_last=*/false);
  Drive(kMostWaiting);
  data = std::move(spare_);
  data.clear();
}

void Pipeline::SendHeartbeat() noexcept {
  try {
    if (socket_) socket_->Write(client_.datanodes.PacketHead(0, kHeartbeat, {}, /*is_last=*/false));
  } catch (...) {  // NOLINT(bugprone-empty-catch): the next packet meets the same failure.
  }
}

Block Pipeline::Finish() {
  Drive(0);
  is_closing_ = true;
  Enqueue({}, /*is_last=*/true);
  Drive(0);
  return block_.block;
}

void Pipeline::Enqueue(std::string data, bool is_last) {
  std::string head = client_.datanodes.PacketHead(size_, next_sequence_, data, is_last);
  size_ += data.size();
  waiting_.push_back({next_sequence_++, size_, std::move(head), std::move(data)});
}

void Pipeline::Drive(size_t most_waiting) {
  const auto take_answer = [this] {
    const int64_t sequence = ReadAcknowledgement(*socket_);
    if (sequence == kHeartbeat) return;
    if (sent_ == 0 || sequence != waiting_.front().sequence)
      socket_->Fail("it answered out of turn");
    block_.block.size = waiting_.front().end;
    spare_ = std::move(waiting_.front().data);
    waiting_.pop_front();
    --sent_;
  };
  const auto send_next = [&] {
    try {
      socket_->Write(waiting_[sent_].head, waiting_[sent_].data);
      ++sent_;
    } catch (const ConnectionError&) {
      while (socket_->IsReadable()) take_answer();  // It may have named another before it hung up.
      throw;
    }
  };
  while (true) {
    try {
      while (sent_ < waiting_.size()) send_next();
      while (waiting_.size() > most_waiting || (!waiting_.empty() && socket_->IsReadable()))
        take_answer();
      return;
    } catch (const PipelineFailure& failure) {
      Drop(failure);
    } catch (const ConnectionError& error) {
      Drop({0, error.cause()});
    }
    // Recovering from a close finishes the block.
    if (is_closing_) waiting_.clear();
    Reopen(is_closing_ ? Stage::kCloseRecovery : Stage::kStreamingRecovery);
  }
}

void Pipeline::Drop(const PipelineFailure& failure) {
  socket_.reset();
  sent_ = 0;
  const auto replica = block_.replicas.begin() +
                       static_cast<ptrdiff_t>(std::min(failure.index, block_.replicas.size() - 1));
  faults_.push_back(
      Concat("the DataNode at ", client_.datanodes.AddressOf(*replica), ": ", failure.cause));
  if (block_.replicas.size() > 1) Log(Concat("Going on without ", Escape(faults_.back()), "\n"));
  failed_.push_back(*replica);
  block_.replicas.erase(replica);
}

void Pipeline::Reopen(Stage stage) {
  while (!socket_) {
    if (block_.replicas.empty()) throw ServerError("", Story());
    AddReplicaIfFew(stage);
    const LocatedBlock renewed = client_.namenode.UpdateBlockForPipeline(block_.block);
    block_.token = renewed.token;
    try {
      socket_ = client_.datanodes.OpenPipeline(block_, stage, size_, renewed.block.generation);
    } catch (const PipelineFailure& failure) {
      Drop(failure);
      if (stage == Stage::kAppend) stage = Stage::kAppendRecovery;
      continue;
    }
    const Block old = block_.block;
    block_.block.generation = renewed.block.generation;
    client_.namenode.UpdatePipeline(old, block_);
  }
}

// If this fails, the NameNode makes up the number once the block is finished.
void Pipeline::AddReplicaIfFew(Stage stage) {
  if (stage != Stage::kStreamingRecovery || file_.replication < 3 ||
      block_.replicas.size() > file_.replication / 2)
    return;
  LocatedBlock larger = client_.namenode.GetAdditionalDataNode(file_, block_, failed_);
  const auto added = std::ranges::find_if(larger.replicas, [this](const Replica& replica) {
    return std::ranges::count(block_.replicas, replica.storage_id, &Replica::storage_id) == 0;
  });
  if (added == larger.replicas.end()) return;
  larger.block = block_.block;
  try {
    client_.datanodes.Transfer(larger, block_.replicas.front(), *added);
    block_.replicas = larger.replicas;
  } catch (const ConnectionError&) {
    failed_.push_back(*added);
  }
}

std::string Pipeline::Story() const {
  return Concat("no DataNode is left to take it",
                faults_.empty() ? "" : Concat(", after ", faults_.back()));
}

}  // namespace tusk::hdfs
