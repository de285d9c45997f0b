#pragma once

// LMDB trusts its file, so a damaged one can make it fault. These turn all damage into an Error.

#include <csetjmp>
#include <string>

#include "tusk/text.h"

namespace tusk::table {

[[noreturn]] void ThrowDamaged(Text folder);

// Puts a checksum in the first four bytes, which were left for it.
inline constexpr size_t kSealSize = 4;
void Seal(char* bytes, size_t size);
bool IsSealed(Text bytes);

// While one exists, a fault on its thread jumps to `landing`.
class FaultTrap {
 public:
  FaultTrap();
  FaultTrap(const FaultTrap&) = delete;
  FaultTrap& operator=(const FaultTrap&) = delete;
  ~FaultTrap();

  // Jumps, if this thread has a trap.
  static void Spring();

  sigjmp_buf landing;
};

// `action` reads mapped pages, and holds nothing that has a destructor.
template <class Action>
auto Guarded(const std::string& folder, const Action& action) {
  FaultTrap trap;
  if (sigsetjmp(trap.landing, /*savemask=*/0) != 0) ThrowDamaged(folder);
  return action();
}

}  // namespace tusk::table
