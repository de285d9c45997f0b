#pragma once

#include <condition_variable>
#include <list>
#include <set>
#include <thread>

#include "fs/cluster/chunked_input.h"
#include "fs/hdfs/datanodes.h"
#include "fs/hdfs/namenode.h"

namespace tusk::hdfs {

// While any file is open for writing, a thread renews the lease and tends each file. Thread-safe.
class Keeper {
 public:
  using Entry = std::list<std::function<void()>>::iterator;

  Keeper(NameNode& namenode, Milliseconds period) : namenode_(namenode), period_(period) {}
  ~Keeper();

  // `tend` is called once a period, and not after Remove has returned.
  Entry Add(std::function<void()> tend);
  void Remove(Entry entry);

 private:
  void Run();

  NameNode& namenode_;
  const Milliseconds period_;
  std::mutex mutex_;  // Guards those below.
  std::condition_variable stopped_;
  bool stops_ = false;
  std::list<std::function<void()>> files_;
  std::thread thread_;
};

// One user's dealings with one HDFS.
struct Client {
  Client(Text authority, const Config& site)
      : namenode(authority, site),
        datanodes(site, namenode.client_name()),
        keeper(namenode, std::min<Milliseconds>(datanodes.silence / 3, std::chrono::seconds(20))) {}

  NameNode namenode;
  DataNodes datanodes;
  Keeper keeper;
};

// One version of a file, read from whichever replicas are sound. Thread-safe.
class FileReader {
 public:
  // `check` throws if the file is no longer the one that `file` describes. `name` is for messages.
  FileReader(Client& client, FileStatus file, std::string name, std::function<void()> check);

  // If the file is being written, this takes in what its writer has flushed.
  uint64_t size() const { return size_; }
  void Read(uint64_t offset, size_t size, char* to);

 private:
  FileBlocks Locate(uint64_t offset);
  LocatedBlock BlockAt(uint64_t offset, bool asks_again);
  uint64_t VisibleSize(const LocatedBlock& block);
  // Returns what went wrong with each replica, or nothing once one has served.
  std::optional<std::string> TryReplicas(const LocatedBlock& block, uint64_t offset, size_t size,
                                         char* to);

  Client& client_;
  const FileStatus file_;
  const std::string name_;
  const std::function<void()> check_;
  uint64_t size_;

  std::mutex mutex_;                                    // Guards those below.
  std::map<uint64_t, LocatedBlock> blocks_;             // By offset.
  std::set<std::pair<uint64_t, std::string>> corrupt_;  // Blocks and their nodes' addresses.
};

// `name` is for messages.
std::unique_ptr<OutputStream> WriteFile(Client& client, OpenFile file, std::string name,
                                        bool appends);

}  // namespace tusk::hdfs
