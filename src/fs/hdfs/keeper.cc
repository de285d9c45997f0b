#include "fs/hdfs/client.h"

namespace tusk::hdfs {

Keeper::~Keeper() {
  if (!thread_.joinable()) return;
  {
    const std::scoped_lock lock(mutex_);
    stops_ = true;
  }
  stopped_.notify_all();
  thread_.join();
}

Keeper::Entry Keeper::Add(std::function<void()> tend) {
  const std::scoped_lock lock(mutex_);
  if (!thread_.joinable()) thread_ = std::thread([this] { Run(); });
  return files_.insert(files_.end(), std::move(tend));
}

void Keeper::Remove(Entry entry) {
  const std::scoped_lock lock(mutex_);
  files_.erase(entry);
}

void Keeper::Run() {
  std::unique_lock lock(mutex_);
  while (!stopped_.wait_for(lock, period_, [this] { return stops_; })) {
    if (files_.empty()) continue;
    for (const std::function<void()>& tend : files_) tend();
    lock.unlock();
    try {
      namenode_.RenewLease();
    } catch (const Error&) {  // NOLINT(bugprone-empty-catch): its writers will find out.
    }
    lock.lock();
  }
}

}  // namespace tusk::hdfs
