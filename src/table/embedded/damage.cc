#include "table/embedded/damage.h"

#include <isa-l/crc.h>

#include <array>
#include <csignal>

#include "tusk/detail/bits.h"
#include "tusk/error.h"

namespace tusk::table {
namespace {

constexpr std::array kFaults = {SIGBUS, SIGSEGV, SIGFPE};
std::array<struct sigaction, kFaults.size()> earlier_actions;
thread_local FaultTrap* current_trap = nullptr;

void OnFault(int signal) {
  FaultTrap::Spring();
  // It is not ours, and will happen again for whoever had it before.
  for (size_t i = 0; i < kFaults.size(); ++i) {
    if (kFaults[i] == signal) sigaction(signal, &earlier_actions[i], nullptr);
  }
}

bool CatchFaults() {
  struct sigaction action{};
  action.sa_handler = OnFault;
  action.sa_flags = SA_NODEFER;  // Since the jump does not restore the mask.
  for (size_t i = 0; i < kFaults.size(); ++i) sigaction(kFaults[i], &action, &earlier_actions[i]);
  return true;
}

uint32_t Checksum(Text sealed) {
  auto* const bytes = reinterpret_cast<uint8_t*>(const_cast<char*>(sealed.data()));
  return crc32_iscsi(bytes + kSealSize, static_cast<int>(sealed.size() - kSealSize), UINT32_MAX);
}

}  // namespace

void ThrowDamaged(Text folder) {
  throw Error(ErrorCode::kCorrupt, "read", folder,
              "the table's data is damaged; restore it from a snapshot or a copy");
}

void Seal(char* bytes, size_t size) { detail::Store(bytes, Checksum({bytes, size})); }

bool IsSealed(Text bytes) {
  return bytes.size() >= kSealSize && bytes.size() <= INT32_MAX &&
         detail::Load<uint32_t>(bytes.data()) == Checksum(bytes);
}

FaultTrap::FaultTrap() {
  [[maybe_unused]] static const bool is_caught = CatchFaults();
  current_trap = this;
}

FaultTrap::~FaultTrap() { current_trap = nullptr; }

void FaultTrap::Spring() {
  if (current_trap != nullptr) siglongjmp(current_trap->landing, 1);
}

}  // namespace tusk::table
