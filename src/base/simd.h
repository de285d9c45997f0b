#pragma once

// The vector kernels, each built for several instruction sets. The best that the CPU has is used.

#include <cstddef>
#include <cstdint>
#include <span>

#include "tusk/text.h"

namespace tusk {

struct LineEnds {
  size_t count = 0;
  bool may_have_cr = false;
};

enum class Quoting : uint8_t {
  kNone,
  kPlain,    // Each quote is the first or the last byte of a field.
  kDoubled,  // Or is doubled within one.
  kOdd,      // Anything else. Nothing more is known of the row.
};

struct FieldEnds {
  uint32_t count = 0;
  Quoting quoting = Quoting::kNone;
};

struct SimdKernels {
  Text name;
  // Stores the offset of every LF and CR in data[begin, end). `data` is padded, and `offsets` has
  // room for one offset a byte, and padding.
  LineEnds (*find_line_ends)(const char* data, uint32_t begin, uint32_t end, uint32_t* offsets);
  // Counts the fields of a padded row, and stores where at least the first `needed` of them end.
  // `ends` has room for those and 64 more. The second passes over separators within quotes.
  using FindFieldEnds = FieldEnds (*)(Text row, char separator, uint32_t needed, uint32_t* ends);
  FindFieldEnds find_field_ends;
  FindFieldEnds find_quoted_field_ends;
  // In padded rows, the offset of the first line end within quotes, or of the first quote in an
  // unquoted field. Their size if there is neither.
  size_t (*find_odd_quoting)(Text rows, char separator);
  void (*sort)(uint64_t* keys, size_t count);
  // Sorts the big-endian integers in `slices` into `out`, and returns how many it wrote. `scratch`
  // is aligned for them, and has room for them all.
  using SortEncoded = size_t (*)(std::span<const Text> slices, bool drop_repeats, void* scratch,
                                 char* out);
  SortEncoded sort_encoded32;
  SortEncoded sort_encoded64;
};

// Those that this CPU can run, best first.
std::span<const SimdKernels> SupportedSimd();

namespace detail {
inline const SimdKernels* chosen_simd = &SupportedSimd().front();
}

inline const SimdKernels& Simd() { return *detail::chosen_simd; }

// Chooses one of SupportedSimd() for the whole process. Call it while no job is running.
inline void UseSimd(const SimdKernels& kernels) { detail::chosen_simd = &kernels; }

}  // namespace tusk
