#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <initializer_list>
#include <random>
#include <string>
#include <vector>

#include "tusk/error.h"
#include "tusk/file_system.h"
#include "tusk/stream.h"

namespace tusk::test {

// The same seed gives the same values with any standard library.
class Random {
 public:
  explicit Random(uint64_t seed) : engine_(seed) {}

  uint64_t Bits() { return engine_(); }
  size_t Below(size_t limit) { return engine_() % limit; }
  bool OneIn(size_t chances) { return Below(chances) == 0; }

  template <class T>
  T Pick(std::initializer_list<T> choices) {
    return choices.begin()[Below(choices.size())];
  }

  std::string String(size_t size, Text alphabet) {
    std::string text;
    while (text.size() < size) text += alphabet[Below(alphabet.size())];
    return text;
  }

  // Of any magnitude, and often at an extreme.
  int64_t Integer() {
    if (OneIn(20)) return Pick<int64_t>({INT64_MIN, INT64_MAX, 0, -1, INT32_MIN, UINT32_MAX});
    const auto bits = static_cast<int64_t>(Bits());
    return bits >> Below(64);
  }

 private:
  std::mt19937_64 engine_;
};

class TemporaryFolder {
 public:
  TemporaryFolder() : path_(::testing::TempDir() + "tusk-test-XXXXXX") {
    if (mkdtemp(path_.data()) == nullptr) throw Error::FromErrno(errno, "make", path_);
  }
  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;
  ~TemporaryFolder() {
    std::error_code ignored;
    std::filesystem::remove_all(path_, ignored);
  }

  std::string Path(Text name) const { return path_ + "/" + std::string(name); }

  std::string Write(Text name, Text bytes) const {
    std::string path = Path(name);
    std::filesystem::create_directories(std::filesystem::path(path).parent_path());
    std::ofstream(path, std::ios::binary) << bytes;
    return path;
  }

  // The contents of each part of a job's output.
  std::vector<std::string> Parts(Text output) const {
    std::vector<std::string> parts;
    for (const auto& entry : std::filesystem::directory_iterator(Path(output))) {
      if (entry.path().filename() != "_SUCCESS") parts.push_back(entry.path());
    }
    std::ranges::sort(parts);
    for (std::string& part : parts) part = ReadWholeFile(part);
    return parts;
  }

 private:
  std::string path_;
};

// Returns at most `most` bytes from each read, as a pipe may.
class TrickleStream final : public InputStream {
 public:
  TrickleStream(Text bytes, size_t most) : bytes_(bytes), most_(most) {}

  size_t Read(char* to, size_t size) override {
    size = bytes_.copy(to, std::min(size, most_));
    bytes_.remove_prefix(size);
    return size;
  }

 private:
  Text bytes_;
  size_t most_;
};

class StringStream final : public OutputStream {
 public:
  explicit StringStream(std::string& text) : text_(text) {}

  void Write(Text bytes) override { text_ += bytes; }
  void Close() override {}

 private:
  std::string& text_;
};

inline std::string ReadAll(InputStream& stream, size_t step = 4096) {
  std::string all;
  std::string buffer(step, '\0');
  while (const size_t size = stream.Read(buffer.data(), step)) all.append(buffer, 0, size);
  return all;
}

// Matches a function that throws an Error with `part` in its message.
inline auto FailsWith(const std::string& part) {
  return ::testing::ThrowsMessage<Error>(::testing::HasSubstr(part));
}

}  // namespace tusk::test
