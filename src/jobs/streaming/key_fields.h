#pragma once

// Hadoop's KeyFieldBasedPartitioner and KeyFieldBasedComparator, which take options as sort(1)
// does.

#include <string>
#include <vector>

#include "tusk/config.h"

namespace tusk::streaming {

class KeyFields {
 public:
  // Each throws kUsage for malformed options.
  static KeyFields OfPartitioner(const Config& config);
  static KeyFields OfComparator(const Config& config);

  uint32_t Hash(Text key) const;
  // Replaces `order` with bytes that sort as the comparator sorts `key`.
  void Order(Text key, std::string& order) const;

 private:
  struct Position {
    size_t field = 0;      // From 1. As an end, zero is the end of the key.
    size_t character = 0;  // From 1. Zero is the field's own start or end.
  };

  struct Spec {
    Position begin = {.field = 1};
    Position end;
    bool numeric = false;
    bool reverse = false;
  };

  KeyFields(const Config& config, Text name, Text options);

  static bool ParseSpec(Text text, Spec& spec);
  size_t FieldStart(Text key, size_t field) const;
  // Its data is null if the key is too short to have it.
  Text Select(Text key, const Spec& spec) const;

  std::string separator_;
  std::vector<Spec> specs_;
};

}  // namespace tusk::streaming
