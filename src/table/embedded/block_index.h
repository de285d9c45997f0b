#pragma once

// Blocks by their upper bounds, which may be far longer than LMDB's keys. No key here starts with
// zero.

#include <functional>

#include "table/embedded/block.h"
#include "table/embedded/lmdb.h"

namespace tusk::table {

// The stored form of the block with the least upper bound that is `bound` or more. An empty
// `bound` finds the last block.
Text FindBlock(Transaction& transaction, Text bound);

// Calls `visit` with the start of each block's upper bound and the block's size, without reading
// it.
void VisitBounds(Transaction& transaction,
                 const std::function<void(Text bound, size_t size)>& visit);

// Stores pieces as the blocks that cover a range, in place of the block that ends where it does.
class BlockChain {
 public:
  explicit BlockChain(Text low) : low_(low) {}

  void Add(Transaction& transaction, Text pieces);
  void Finish(Transaction& transaction, Text high);

 private:
  std::string low_;
  std::string last_row_;
  std::string body_;  // It waits for the next piece, which decides where it ends.
};

}  // namespace tusk::table
