#pragma once

#include <deque>

#include "fs/hdfs/client.h"

namespace tusk::hdfs {

// Writes one block to its replicas. It keeps each packet until all have it, so that when one fails
// it can go on with the others. One thread uses it at a time.
class Pipeline {
 public:
  // `failed` are the DataNodes to avoid, which this adds to. Both it and `file` outlive this.
  Pipeline(Client& client, const OpenFile& file, std::vector<Replica>& failed)
      : client_(client), file_(file), failed_(failed) {}

  void StartNewBlock(const std::optional<Block>& previous);
  void ContinueBlock(LocatedBlock block);

  // How much the block has been given.
  uint64_t size() const { return size_; }

  // `data` ends at the end of a chunk, unless it is the last. If it does not begin at the start of
  // one, it is within one. Leaves in `data` an empty string, whose memory may be reused.
  void Send(std::string& data);
  // Tells the DataNodes that the writer is still there.
  void SendHeartbeat() noexcept;
  Block Finish();

 private:
  struct Packet {
    int64_t sequence;
    uint64_t end;
    std::string head;
    std::string data;
  };

  void Enqueue(std::string data, bool is_last);
  // Sends what is unsent, and waits until at most that many packets are unanswered.
  void Drive(size_t most_waiting);
  void Drop(const PipelineFailure& failure);
  void Reopen(Stage stage);
  void AddReplicaIfFew(Stage stage);
  std::string Story() const;

  Client& client_;
  const OpenFile& file_;
  std::vector<Replica>& failed_;
  LocatedBlock block_;  // Its size is what every replica has.
  uint64_t size_ = 0;
  std::unique_ptr<Socket> socket_;
  std::deque<Packet> waiting_;
  size_t sent_ = 0;  // Of those.
  int64_t next_sequence_ = 0;
  bool is_closing_ = false;
  std::string spare_;
  std::vector<std::string> faults_;
};

}  // namespace tusk::hdfs
