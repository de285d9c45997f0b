// A bound is cut into chunks, and the index is a trie of them. A key is a node's name and a chunk.
// With one more byte, it only says that longer bounds go on in the node named after that key.

#include "table/embedded/block_index.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

#include "base/strings.h"
#include "table/embedded/damage.h"
#include "tusk/error.h"

namespace tusk::table {
namespace {

constexpr size_t kChunkSize = 480;
constexpr Text kRoot = "\1";
constexpr Text kLastBlock = "\2";
constexpr char kInnerNode = '\3';

std::string KeyIn(Text node, Text rest) {
  return Concat(node, rest.substr(0, kChunkSize), rest.size() > kChunkSize ? "+" : "");
}

bool GoesOn(Text key, Text node) { return key.size() > node.size() + kChunkSize; }

std::string NodeAfter(Text key) {
  const XXH128_hash_t hash = XXH3_128bits(key.data(), key.size());
  return Concat(kInnerNode, Text(reinterpret_cast<const char*>(&hash), sizeof hash));
}

// NOLINTNEXTLINE(misc-no-recursion): the length of a bound limits the depth.
std::optional<Text> FindIn(Transaction& transaction, Text node, Text rest) {
  const std::string sought = KeyIn(node, rest);
  std::optional<Transaction::Entry> entry = transaction.Seek(sought);
  while (entry && entry->key.starts_with(node)) {
    if (!GoesOn(entry->key, node)) return entry->value;
    const std::string key(entry->key);
    const std::optional<Text> deeper =
        FindIn(transaction, NodeAfter(key), key == sought ? rest.substr(kChunkSize) : "");
    if (deeper) return deeper;
    entry = transaction.Seek(key + '\0');
    if (entry && entry->key <= key) ThrowDamaged(transaction.database().folder());
  }
  return std::nullopt;
}

void PutBlock(Transaction& transaction, Text low, Text high, Text body) {
  std::string key(kLastBlock);
  std::string node(kRoot);
  for (Text rest = high; !rest.empty(); rest.remove_prefix(kChunkSize)) {
    key = KeyIn(node, rest);
    if (!GoesOn(key, node)) break;
    transaction.Put(key, 0);
    node = NodeAfter(key);
  }
  std::string head(kSealSize, '\0');
  AppendText(head, low);
  AppendText(head, high);
  char* const stored = transaction.Put(key, head.size() + body.size());
  body.copy(stored + head.copy(stored, head.size()), body.size());
  Seal(stored, head.size() + body.size());
}

}  // namespace

Text FindBlock(Transaction& transaction, Text bound) {
  if (const std::optional<Text> block =
          bound.empty() ? std::nullopt : FindIn(transaction, kRoot, bound))
    return *block;
  const std::optional<Transaction::Entry> last = transaction.Seek(kLastBlock);
  return last ? last->value : Text();
}

void VisitBounds(Transaction& transaction,
                 const std::function<void(Text bound, size_t size)>& visit) {
  for (auto entry = transaction.Seek(kRoot); entry && entry->key.starts_with(kRoot);
       entry = transaction.Next()) {
    visit(entry->key.substr(kRoot.size(), kChunkSize), entry->value.size());
  }
}

void BlockChain::Add(Transaction& transaction, Text pieces) {
  for (Unpacker in(pieces); !in.done();) {
    const Piece piece = Piece::Take(in);
    if (!body_.empty()) {
      if (piece.start.empty() && piece.first_row <= last_row_) {
        throw Error(ErrorCode::kUsage, Concat("the rows of a load must rise, and ",
                                              Quote(piece.first_row), " does not"));
      }
      std::string bound = BoundBefore(piece, last_row_);
      PutBlock(transaction, low_, bound, body_);
      low_ = std::move(bound);
    }
    last_row_ = piece.last_row;
    body_ = piece.body;
  }
}

void BlockChain::Finish(Transaction& transaction, Text high) {
  PutBlock(transaction, low_, high, body_);
}

}  // namespace tusk::table
