#include "fs/local/file_writer.h"

#include <fcntl.h>

#include <array>
#include <condition_variable>
#include <exception>
#include <future>
#include <mutex>
#include <thread>

#include "tusk/detail/buffer.h"
#include "tusk/error.h"

namespace tusk {
namespace {

class FileWriter final : public OutputStream {
 public:
  explicit FileWriter(Descriptor file) : file_(std::move(file)) {}
  ~FileWriter() override { StopWriting(); }

  void Write(Text bytes) override {
    while (!bytes.empty()) {
      detail::Buffer& chunk = chunks_[filled_chunks_ % chunks_.size()];
      const size_t size = std::min(bytes.size(), kChunkSize - used_);
      // A small file is spared the cost of a whole chunk.
      const bool small = filled_chunks_ == 0 && used_ + size < kChunkSize / 8;
      chunk.Reserve(small ? used_ + size : kChunkSize, used_);
      used_ += bytes.copy(chunk.data() + used_, size);
      bytes.remove_prefix(size);
      if (used_ == kChunkSize) HandOver();
    }
  }

  void Close() override {
    StopWriting();
    if (failure_) std::rethrow_exception(failure_);
    if (direct_) SetDirect(false);  // The tail is not a whole block.
    if (used_ > 0) file_.WriteAt(filled_chunks_ * kChunkSize, Chunk(filled_chunks_, used_));
    if (sync_.valid()) sync_.get();
    file_.Sync();
  }

 private:
  static constexpr size_t kChunkSize = size_t{2} << 20;
  static constexpr size_t kChunksPerSync = 8;

  Text Chunk(size_t index, size_t size) const {
    return {chunks_[index % chunks_.size()].data(), size};
  }

  void SetDirect(bool direct) {
    direct_ = fcntl(file_.number(), F_SETFL, direct ? O_DIRECT : 0) == 0 && direct;
  }

  void HandOver() {
    if (!thread_.joinable()) thread_ = std::thread([this] { WriteChunks(); });
    std::unique_lock lock(mutex_);
    ++filled_chunks_;
    used_ = 0;
    changed_.notify_all();
    changed_.wait(lock,
                  [&] { return failure_ || filled_chunks_ - written_chunks_ < chunks_.size(); });
    if (failure_) std::rethrow_exception(failure_);
  }

  void StopWriting() {
    if (!thread_.joinable()) return;
    {
      const std::scoped_lock lock(mutex_);
      stopping_ = true;
    }
    changed_.notify_all();
    thread_.join();
  }

  void WriteChunks() {
    // The bytes must reach the disk anyway, and going round the page cache saves a copy.
    SetDirect(true);
    std::unique_lock lock(mutex_);
    while (!failure_) {
      changed_.wait(lock, [&] { return stopping_ || written_chunks_ < filled_chunks_; });
      if (written_chunks_ == filled_chunks_) return;
      lock.unlock();
      std::exception_ptr failure;
      try {
        WriteChunk(written_chunks_);
        if (written_chunks_ % kChunksPerSync == kChunksPerSync - 1) StartSync();
      } catch (...) {
        failure = std::current_exception();
      }
      lock.lock();
      failure_ = failure;
      ++written_chunks_;
      changed_.notify_all();
    }
  }

  void WriteChunk(size_t index) {
    const uint64_t offset = index * kChunkSize;
    if (direct_) {
      try {
        return file_.WriteAt(offset, Chunk(index, kChunkSize));
      } catch (const Error&) {
        // Some file systems take the flag and refuse the write. A real fault will come again.
        SetDirect(false);
      }
    }
    file_.WriteAt(offset, Chunk(index, kChunkSize));
    sync_file_range(file_.number(), static_cast<off_t>(offset), kChunkSize, SYNC_FILE_RANGE_WRITE);
  }

  // The device has a cache too, and a virtual disk's can hold the whole file until the last sync.
  void StartSync() {
    if (sync_.valid()) {
      if (sync_.wait_for(std::chrono::seconds(0)) != std::future_status::ready) return;
      sync_.get();  // The kernel reports a failure only once.
    }
    sync_ = std::async(std::launch::async, [this] { file_.Sync(); });
  }

  Descriptor file_;
  std::future<void> sync_;
  std::array<detail::Buffer, 4> chunks_;
  size_t used_ = 0;  // Of the chunk being filled.
  bool direct_ = false;
  std::thread thread_;

  std::mutex mutex_;  // Guards changes to those below.
  std::condition_variable changed_;
  size_t filled_chunks_ = 0;
  size_t written_chunks_ = 0;
  bool stopping_ = false;
  std::exception_ptr failure_;
};

}  // namespace

std::unique_ptr<OutputStream> WriteFile(Descriptor file) {
  return std::make_unique<FileWriter>(std::move(file));
}

}  // namespace tusk
