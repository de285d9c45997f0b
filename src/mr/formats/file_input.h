#pragma once

#include "mr/formats/file_split.h"

namespace tusk::mr {

// What the formats that read files share: finding the files, and choosing the size of splits.
class FileInput : public InputFormat {
 public:
  std::vector<Split> Splits(const std::vector<detail::JobInput>& inputs) const final;
  std::string Locate(const Split& split, uint64_t record) const override;
  std::vector<Split> Spool(const Split& split, const std::string& path) const final;

 protected:
  explicit FileInput(const Config& config) : config_(config), settings_(config) {}

  // Adds the splits of a file, of about `size` bytes each if it can be cut.
  virtual void CutFile(Split whole, uint64_t size, std::vector<Split>& splits) const = 0;
  static void CheckSplitCount(const Split& whole, uint64_t count);
  static void CutEvenly(const Split& whole, uint64_t size, std::vector<Split>& splits,
                        uint64_t begin = 0);
  // For a file that cannot be cut.
  static void AddWhole(Split whole, std::vector<Split>& splits);

  const Config& config() const { return config_; }
  const Settings& settings() const { return settings_; }

 private:
  std::vector<FileStatus> Find(const Location& input) const;
  uint64_t SplitSize(uint64_t block_size, uint64_t total_size) const;

  Config config_;
  Settings settings_;
};

// Lines and SequenceFiles. `name` is one of Hadoop's classes. Null if it is none for those.
std::unique_ptr<InputFormat> NewLineInput(const Config& config, Text name);
// Files from an earlier job are read as plain lines.
std::unique_ptr<InputFormat> NewDelimitedInput(const Config& config);
// In lower case, the fields of what would be the header of the input's first file. Nothing if that
// can be read only once.
std::optional<std::vector<std::string>> PeekAtHeader(const Config& config,
                                                     const std::string& input);
// Records of 100 bytes, as teragen writes them.
std::unique_ptr<InputFormat> NewTeraInput(const Config& config);
// The job's input is a count of rows. Each is an empty line, whose offset is its number.
std::unique_ptr<InputFormat> NewRowInput(const Config& config);

}  // namespace tusk::mr
