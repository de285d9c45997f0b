#include "table/embedded/lmdb.h"

#include <fcntl.h>
#include <lmdb.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <fstream>
#include <utility>

#include "fs/local/descriptor.h"
#include "table/embedded/damage.h"
#include "tusk/error.h"
#include "tusk/file_system.h"

namespace tusk::table {
namespace {

constexpr uint64_t kLeastMapSize = uint64_t{64} << 30;  // It is only address space.
constexpr unsigned kMostReaders = 1000;

uint64_t SizeOf(const std::string& path) {
  struct stat status{};
  if (stat(path.c_str(), &status) != 0 && errno != ENOENT)
    throw Error::FromErrno(errno, "read", path);
  return status.st_size;
}

MDB_val AsValue(Text text) { return {text.size(), const_cast<char*>(text.data())}; }

}  // namespace

Database::Database(std::string folder, Use use)
    : folder_(std::move(folder)),
      environment_(nullptr, mdb_env_close),
      map_size_(std::max(kLeastMapSize, 8 * size())) {
  // LMDB would take a missing or empty file for a new one.
  if (use == Use::kShared && size() == 0) ThrowDamaged(folder_);
  MDB_env* made = nullptr;
  Check(mdb_env_create(&made), "open");
  environment_.reset(made);
  mdb_env_set_assert(
      made, [](MDB_env* /*environment*/, const char* /*message*/) { FaultTrap::Spring(); });
  Check(mdb_env_set_mapsize(made, map_size_), "open");
  Check(mdb_env_set_maxreaders(made, kMostReaders), "open");
  const unsigned flags = use == Use::kShared ? MDB_NOTLS : MDB_NOLOCK | MDB_NOSYNC;
  Check(Guarded(folder_, [&] { return mdb_env_open(made, folder_.c_str(), flags, 0600); }), "open");
  mdb_env_get_fd(made, &file_);
  fcntl(file_, F_SETFD, FD_CLOEXEC);
  if (use == Use::kShared) CheckHeaders();
}

uint64_t Database::size() const { return SizeOf(JoinPath(folder_, "data.mdb")); }

// LMDB uses the header with the higher commit number, so damage to that could undo a commit.
void Database::CheckHeaders() const {
  constexpr off_t kCommitOffset = 144;
  MDB_stat shape{};
  mdb_env_stat(environment_.get(), &shape);
  // A writer may get between the reads.
  for (int attempt = 0; attempt < 100; ++attempt) {
    std::array<uint64_t, 2> commits{};
    for (off_t i = 0; i < 2; ++i) {
      if (pread(file_, &commits[i], sizeof(uint64_t), i * shape.ms_psize + kCommitOffset) < 0)
        Check(errno, "read");
    }
    if (commits[0] % 2 == 0 && (commits[0] + 1 == commits[1] || commits[1] + 1 == commits[0]))
      return;
  }
  ThrowDamaged(folder_);
}

void Database::PrepareForMore() {
  sync_file_range(file_, 0, 0, SYNC_FILE_RANGE_WRITE);
  if (size() > map_size_ / 2)
    Check(mdb_env_set_mapsize(environment_.get(), map_size_ *= 4), "write");
}

void Database::Sync() {
  Check(mdb_env_sync(environment_.get(), /*force=*/1), "write");
  // LMDB would make this with holes, and then fault on a full disk.
  constexpr off_t kLockFileSize = 64 << 10;
  const Descriptor locks =
      Descriptor::Open(JoinPath(folder_, "lock.mdb"), O_WRONLY | O_CREAT, "write", 0600);
  Check(posix_fallocate(locks.number(), 0, kLockFileSize), "write");
}

void Database::ReleasePages(Text within_map) const {
  // LMDB does not say where its map is.
  const auto address = reinterpret_cast<uintptr_t>(within_map.data());
  std::ifstream maps("/proc/self/maps");
  uintptr_t begin = 0;
  uintptr_t end = 0;
  char dash = 0;
  for (std::string rest; std::getline(maps >> std::hex >> begin >> dash >> end, rest);) {
    if (address < begin || address >= end || !rest.contains("data.mdb")) continue;
    madvise(const_cast<char*>(within_map.data()) - (address - begin), end - begin, MADV_DONTNEED);
  }
}

void Database::Check(int status, Text operation) const {
  if (status == MDB_SUCCESS) return;
  // LMDB says EIO for a write that was cut short.
  if (status == EIO && operation == "write") {
    throw Error(ErrorCode::kIo, operation, folder_, "the disk is full, or has failed");
  }
  if (status > 0) throw Error::FromErrno(status, operation, folder_);
  if (status == MDB_READERS_FULL) {
    throw Error(ErrorCode::kLimit, operation, folder_,
                "a thousand reads of the table are under way");
  }
  if (status == MDB_MAP_FULL || status == MDB_MAP_RESIZED) {
    throw Error(ErrorCode::kLimit, operation, folder_,
                "the table has outgrown its map, or is damaged; open it again");
  }
  ThrowDamaged(folder_);
}

Transaction::Transaction(Database& database, bool writes) : database_(database), writes_(writes) {
  MDB_env* const environment = database.environment_.get();
  const auto begin = [&] {
    return mdb_txn_begin(environment, nullptr, writes ? 0 : MDB_RDONLY, &transaction_);
  };
  // A dead process's reads would keep old pages from being used again, and keep their slots.
  if (writes) mdb_reader_check(environment, nullptr);
  int status = Guarded(database.folder(), begin);
  if (status == MDB_READERS_FULL && mdb_reader_check(environment, nullptr) == 0) status = begin();
  database.Check(status, "read");
  std::call_once(database.opened_,
                 [&] { mdb_dbi_open(transaction_, nullptr, 0, &database.tree_); });
  status = mdb_cursor_open(transaction_, database.tree_, &cursor_);
  if (status != MDB_SUCCESS) mdb_txn_abort(transaction_);
  database.Check(status, "read");
}

Transaction::~Transaction() {
  if (!writes_) mdb_cursor_close(cursor_);
  if (transaction_ != nullptr) mdb_txn_abort(transaction_);
}

uint64_t Transaction::last_commit() const { return mdb_txn_id(transaction_) - (writes_ ? 1 : 0); }

std::optional<Transaction::Entry> Transaction::Move(Text key, bool seeks) {
  MDB_val found = AsValue(key);
  MDB_val value{};
  const int status = Guarded(database_.folder(), [&] {
    const int moved = mdb_cursor_get(cursor_, &found, &value, seeks ? MDB_SET_RANGE : MDB_NEXT);
    if (moved != MDB_SUCCESS) return moved;
    if (found.mv_size > kLongestKey) return MDB_CORRUPTED;
    std::memmove(key_, found.mv_data, found.mv_size);
    return moved;
  });
  if (status == MDB_NOTFOUND) return std::nullopt;
  database_.Check(status, "read");
  return Entry{{key_, found.mv_size}, {static_cast<const char*>(value.mv_data), value.mv_size}};
}

char* Transaction::Put(Text key, size_t size) {
  MDB_val name = AsValue(key);
  MDB_val value = {size, nullptr};
  database_.Check(Guarded(database_.folder(),
                          [&] { return mdb_cursor_put(cursor_, &name, &value, MDB_RESERVE); }),
                  "write");
  return static_cast<char*>(value.mv_data);
}

void Transaction::Commit() {
  // After a fault it is still open, and must be aborted.
  const int status = Guarded(database_.folder(), [&] { return mdb_txn_commit(transaction_); });
  transaction_ = nullptr;
  database_.Check(status, "write");
}

void Transaction::Pause() { mdb_txn_reset(transaction_); }

void Transaction::Resume() {
  database_.Check(Guarded(database_.folder(), [&] { return mdb_txn_renew(transaction_); }), "read");
  database_.Check(mdb_cursor_renew(transaction_, cursor_), "read");
}

}  // namespace tusk::table
