#pragma once

// One target for each parser. `run` may throw Error. Anything else that goes wrong is a finding.

#include <cstdlib>
#include <string>
#include <vector>

#include "tusk/text.h"

namespace tusk::fuzz {

struct Target {
  Text name;
  void (*run)(Text input);
  // Valid inputs, and then each one that has found a fault.
  std::vector<std::string> (*seeds)();
};

extern const Target kLines, kDelimited, kFraming;              // text_targets.cc
extern const Target kGlobs, kClauses, kFilters, kStoreValues;  // language_targets.cc
extern const Target kMessages;                                 // network_targets.cc

inline void Require(bool holds) {
  if (!holds) std::abort();
}

// A byte that chooses among ways of reading the rest.
inline uint8_t TakeChoice(Text& input) {
  const auto choice = static_cast<uint8_t>(input.empty() ? 0 : input.front());
  input.remove_prefix(input.empty() ? 0 : 1);
  return choice;
}

}  // namespace tusk::fuzz
