#pragma once

#include <cstdint>
#include <map>
#include <string>

#include "tusk/text.h"

namespace tusk {

// Named settings, as given by `-D name=value`. Safe to read from many threads.
// A getter returns `fallback` for a name that is not set, and throws for a malformed value.
// A deprecated name of Hadoop's, such as mapred.reduce.tasks, stands for its successor.
class Config {
 public:
  using Entries = std::map<std::string, std::string, std::less<>>;

  Config& Set(Text name, Text value);
  Config& SetInt(Text name, int64_t value);
  Config& SetDouble(Text name, double value);

  bool Has(Text name) const;
  std::string Get(Text name, Text fallback = {}) const;
  int64_t GetInt(Text name, int64_t fallback) const;
  double GetDouble(Text name, double fallback) const;
  bool GetBool(Text name, bool fallback) const;
  // A count of bytes, which may end in K, M, G or T (powers of 1024).
  uint64_t GetSize(Text name, uint64_t fallback) const;

  const Entries& entries() const { return entries_; }

 private:
  Entries entries_;
};

}  // namespace tusk
