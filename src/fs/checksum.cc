// An MD5 of the blocks' MD5s, each of which is of a CRC32C for every 512 bytes.

#include "fs/checksum.h"

#include <isa-l/crc.h>
#include <nettle/md5.h>

#include <bit>

#include "base/strings.h"
#include "tusk/bytes.h"

namespace tusk {
namespace {

constexpr size_t kChunkSize = 512;

class Md5 {
 public:
  Md5() { md5_init(&state_); }

  Md5& Add(Text bytes) {
    md5_update(&state_, bytes.size(), reinterpret_cast<const uint8_t*>(bytes.data()));
    return *this;
  }
  std::string Finish() {
    std::string digest(MD5_DIGEST_SIZE, '\0');
    md5_digest(&state_, digest.size(), reinterpret_cast<uint8_t*>(digest.data()));
    return digest;
  }

 private:
  md5_ctx state_{};
};

}  // namespace

FileChecksum::FileChecksum(FileSystem& files, const FileStatus& file) {
  const uint64_t chunks_per_block = std::max<uint64_t>(file.attributes.block_size / kChunkSize, 1);
  const std::unique_ptr<InputStream> in = files.Open(file);
  std::string digests;
  Md5 block;
  std::string buffer(kChunkSize * kChunkSize, '\0');
  uint64_t chunks = 0;
  while (const size_t size = in->Fill(buffer.data(), buffer.size())) {
    for (size_t at = 0; at < size; at += kChunkSize) {
      block.Add(
          ToBytes(~crc32_iscsi(reinterpret_cast<uint8_t*>(&buffer[at]),
                               static_cast<int>(std::min(kChunkSize, size - at)), UINT32_MAX)));
      if (++chunks % chunks_per_block == 0) digests += block.Finish();
    }
  }
  if (chunks % chunks_per_block != 0) digests += block.Finish();
  // Hadoop hashes the whole of the buffer that holds them, which doubles from 32 bytes.
  digests.resize(std::bit_ceil(std::max<size_t>(digests.size(), 32)));
  const uint64_t stated_chunks = chunks > chunks_per_block ? chunks_per_block : 0;
  const uint32_t stated_size = chunks == 0 ? 0 : kChunkSize;
  algorithm =
      Concat("MD5-of-", stated_chunks, "MD5-of-", stated_size, chunks == 0 ? "CRC32" : "CRC32C");
  bytes = Concat(ToBytes(stated_size), ToBytes(stated_chunks), Md5().Add(digests).Finish());
}

}  // namespace tusk
