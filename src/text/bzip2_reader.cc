// bzip2 is slow to decode, but its blocks stand alone, so several are decoded at once.
//
//   stream: "BZh" | level | blocks | kEndMark | a CRC of the blocks' CRCs | bits to fill a byte
//   block: kBlockMark | CRC | data, whose length in bits is not stored

#include "text/bzip2_reader.h"

#include <atomic>
#include <bit>
#include <deque>
#include <future>

#include "base/strings.h"
#include "tusk/detail/buffer.h"
#include "tusk/error.h"

namespace tusk {
namespace {

constexpr uint64_t kBlockMark = 0x3141'5926'5359;
constexpr uint64_t kEndMark = 0x1772'4538'5090;
constexpr uint64_t kMarkBits = 48;
constexpr uint64_t kCrcBits = 32;
constexpr Text kMagic = "BZh";

// Decodes one block, in steps, since it may expand to 45 MB.
class Block {
 public:
  explicit Block(std::string stream) : stream_(std::move(stream)) {}

  // Returns the bytes up to the next step's, or none at the end.
  Text Step() {
    const Decompressor::Step step = decompressor_->Decode(rest_, output_.data(), kStep);
    rest_.remove_prefix(step.consumed);
    return {output_.data(), step.produced};
  }

 private:
  static constexpr size_t kStep = size_t{1} << 20;

  std::string stream_;
  Text rest_ = stream_;
  std::unique_ptr<Decompressor> decompressor_ = kBzip2.new_decompressor(0);
  detail::Buffer output_{kStep};
};

// Counts the blocks that all files have in hand, so that many files at once do not multiply the
// threads and the memory.
class Turn {
 public:
  Turn() { ++taken; }
  Turn(const Turn&) = delete;
  Turn& operator=(const Turn&) = delete;
  ~Turn() { --taken; }

  static inline std::atomic<size_t> taken = 0;
};

class Bzip2Reader final : public InputStream {
 public:
  Bzip2Reader(std::unique_ptr<InputStream> file, const Allowance& allowance)
      : file_(std::move(file)),
        threads_(std::min<uint64_t>(allowance.threads, allowance.memory / kMemoryPerThread)) {}

  size_t Read(char* to, size_t size) override {
    while (ready_.empty()) {
      if (block_) ready_ = block_->Step();
      if (ready_.empty() && !TakeBlock()) return 0;
    }
    const size_t count = ready_.copy(to, size);
    ready_.remove_prefix(count);
    return count;
  }

 private:
  static constexpr uint64_t kMemoryPerThread = uint64_t{64} << 20;  // A block takes a tenth of it.

  struct Cursor {
    uint64_t bit = 0;
    char level = 0;  // None between streams.
    uint32_t crc = 0;
  };

  struct Piece {
    Cursor start;
    uint64_t end = 0;
    Turn turn;
    std::unique_ptr<Block> block;
    std::shared_future<Text> first_step;  // So that each read after a failure throws it.
  };

  bool TakeBlock() {
    constexpr int kMostFalseMarks = 16;
    block_.reset();
    for (int tries = 0; tries <= kMostFalseMarks; ++tries) {
      CutAhead();
      if (pieces_.empty() && failure_) std::rethrow_exception(failure_);
      if (pieces_.empty()) return false;
      Piece& piece = pieces_.front();
      ready_ = piece.first_step.get();
      if (!ready_.empty()) {
        block_ = std::move(piece.block);
        Forget(piece.end);
        pieces_.pop_front();
        return true;
      }
      // It wants more, so the mark that ended it was data that looks like one.
      cursor_ = piece.start;
      false_mark_ = piece.end;
      failure_ = nullptr;
      pieces_.clear();
    }
    RefuseDamaged(kBzip2);
  }

  // A failure waits for its turn, since a false mark may be its cause.
  void CutAhead() {
    try {
      while (!failure_ && (pieces_.empty() || Turn::taken < threads_) && FindBlock()) CutPiece();
    } catch (const Error& error) {
      if (error.code() != ErrorCode::kCorrupt || !error.path().empty()) throw;
      failure_ = std::current_exception();
    }
  }

  // Moves past the ends and starts of streams.
  bool FindBlock() {
    while (cursor_.level != 0 || StartStream()) {
      const uint64_t mark = Bits(cursor_.bit, kMarkBits);
      if (mark == kBlockMark) return true;
      if (mark != kEndMark || Bits(cursor_.bit + kMarkBits, kCrcBits) != cursor_.crc)
        RefuseDamaged(kBzip2);
      cursor_ = {.bit = (cursor_.bit + kMarkBits + kCrcBits + 7) / 8 * 8};
      if (pieces_.empty()) Forget(cursor_.bit);
    }
    return false;
  }

  // Zeros may pad the end. The library words its refusal of anything else.
  bool StartStream() {
    const uint64_t start = cursor_.bit;
    if (start > 0 && (!Has(start + 8) || Bits(start, 8) == 0)) return SkipZeros();
    std::string header;
    for (uint64_t bit = start; header.size() <= kMagic.size(); bit += 8)
      header += static_cast<char>(Bits(bit, 8));
    if (!header.starts_with(kMagic) || header.back() < '1' || header.back() > '9')
      Block(header).Step();
    cursor_ = {.bit = start + 8 * header.size(), .level = header.back()};
    return true;
  }

  bool SkipZeros() {
    if (!pieces_.empty()) return false;  // They could not be read again.
    for (; Has(cursor_.bit + 8); Forget(cursor_.bit = 8 * (forgotten_ + bytes_.size()))) {
      if (bytes_.find_first_not_of('\0', cursor_.bit / 8 - forgotten_) != Text::npos)
        RefuseDamaged(kBzip2);
    }
    return false;
  }

  // The library takes a block only at the start of a stream, where it begins on a byte.
  void CutPiece() {
    constexpr size_t kWorthAThread = size_t{16} << 10;
    const uint64_t end = NextMark(std::max(cursor_.bit + kMarkBits + kCrcBits, false_mark_ + 1));
    std::string stream = Concat(kMagic, cursor_.level);
    for (uint64_t bit = cursor_.bit; bit < end; bit += 8)
      stream += static_cast<char>((Byte(bit / 8) << 8 | Byte(bit / 8 + 1)) >> (8 - bit % 8));
    const bool has_thread = threads_ > 1 && stream.size() >= kWorthAThread;
    Piece& piece = pieces_.emplace_back();
    piece.start = cursor_;
    piece.end = end;
    piece.block = std::make_unique<Block>(std::move(stream));
    piece.first_step = std::async(has_thread ? std::launch::async : std::launch::deferred,
                                  &Block::Step, piece.block.get());
    cursor_.crc =
        std::rotl(cursor_.crc, 1) ^ static_cast<uint32_t>(Bits(cursor_.bit + kMarkBits, kCrcBits));
    cursor_.bit = end;
  }

  uint64_t NextMark(uint64_t from) {
    constexpr uint64_t kLongestBlock = uint64_t{8} * (4 << 20);
    uint64_t window = 0;
    for (uint64_t end = from / 8 * 8 + 8; end < cursor_.bit + kLongestBlock; end += 8) {
      if (!Has(end)) RefuseTruncated(kBzip2);
      window = window << 8 | Byte(end / 8 - 1);
      for (uint64_t after = 8; after-- > 0;) {
        const uint64_t bits = window >> after & ((uint64_t{1} << kMarkBits) - 1);
        if ((bits == kBlockMark || bits == kEndMark) && end - after >= from + kMarkBits)
          return end - after - kMarkBits;
      }
    }
    RefuseDamaged(kBzip2);
  }

  uint64_t Bits(uint64_t first, uint64_t count) {
    if (!Has(first + count)) RefuseTruncated(kBzip2);
    uint64_t bits = 0;
    for (uint64_t bit = first; bit < first + count; ++bit)
      bits = bits << 1 | (Byte(bit / 8) >> (7 - bit % 8) & 1);
    return bits;
  }

  unsigned Byte(uint64_t place) const { return static_cast<uint8_t>(bytes_[place - forgotten_]); }

  // Whether the file has that many bits.
  bool Has(uint64_t bits) {
    constexpr size_t kStep = size_t{64} << 10;
    while (8 * (forgotten_ + bytes_.size()) < bits) {
      const size_t size = bytes_.size();
      bytes_.resize(size + kStep);
      bytes_.resize(size + file_->Fill(&bytes_[size], kStep));
      if (bytes_.size() == size) return false;
    }
    return true;
  }

  void Forget(uint64_t bits) {
    bytes_.erase(0, bits / 8 - forgotten_);
    forgotten_ = bits / 8;
  }

  std::unique_ptr<InputStream> file_;
  size_t threads_;
  std::string bytes_;  // Those of the file that follow the forgotten ones.
  uint64_t forgotten_ = 0;
  Cursor cursor_;
  uint64_t false_mark_ = 0;
  std::deque<Piece> pieces_;
  std::exception_ptr failure_;  // It comes after those.
  std::unique_ptr<Block> block_;
  Text ready_;
};

}  // namespace

std::unique_ptr<InputStream> ReadBzip2(std::unique_ptr<InputStream> file,
                                       const Allowance& allowance) {
  return std::make_unique<Bzip2Reader>(std::move(file), allowance);
}

}  // namespace tusk
