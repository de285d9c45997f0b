#include "mr/formats/file_input.h"

#include <algorithm>
#include <numeric>

#include "base/streams.h"
#include "base/strings.h"
#include "fs/find_files.h"
#include "fs/local/local_file_system.h"
#include "fs/paths.h"
#include "text/compression.h"

namespace tusk::mr {
namespace {

constexpr uint64_t kLocalBlockSize = uint64_t{32} << 20;  // As in Hadoop.

// Hadoop numbers the largest split first.
void NumberTasks(std::vector<Split>& splits, Rules rules) {
  std::vector<size_t> order(splits.size());
  std::ranges::iota(order, 0);
  if (rules != Rules::kTusk) {
    std::ranges::stable_sort(order, std::greater(),
                             [&](size_t i) { return splits[i].task_length; });
  }
  for (size_t task = 0; task < order.size(); ++task) splits[order[task]].task = task;
}

}  // namespace

std::vector<Split> FileInput::Splits(const std::vector<detail::JobInput>& inputs) const {
  const bool is_hadoop = settings_.rules != Rules::kTusk;
  std::vector<std::pair<Split, uint64_t>> files;  // With their block sizes.
  uint64_t total_size = 0;
  for (const auto& [path, mapper] : inputs) {
    if (path == kStandardStream) {
      files.emplace_back(SplitOfStandardInput(), kLocalBlockSize).first.mapper = mapper;
      continue;
    }
    const Location input = Resolve(path);
    const bool has_blocks = is_hadoop && input.file_system != &LocalFileSystem();
    for (FileStatus& file : Find(input)) {
      const std::string qualified = is_hadoop ? QualifiedName({input.file_system, file.path}) : "";
      file.path = input.file_system->Name(file.path);
      Split whole = SplitOfFile(file, is_hadoop ? qualified : file.path);
      whole.mapper = mapper;
      files.emplace_back(std::move(whole),
                         has_blocks ? file.attributes.block_size : kLocalBlockSize);
      total_size += file.size;
    }
  }
  std::vector<Split> splits;
  for (auto& [whole, block_size] : files) {
    if (whole.read_once) {
      splits.push_back(std::move(whole));
    } else {
      CutFile(std::move(whole), SplitSize(block_size, total_size), splits);
    }
  }
  NumberTasks(splits, settings_.rules);
  return splits;
}

std::vector<FileStatus> FileInput::Find(const Location& input) const {
  if (settings_.rules == Rules::kTusk) return FindInputFiles(input);
  if (config_.GetBool(property::kRecursive, false)) {
    return FindHadoopInputFiles(input, Subfolders::kRead);
  }
  const bool skips = config_.GetBool(property::kIgnoresFolders, false);
  return FindHadoopInputFiles(input, skips ? Subfolders::kSkip : Subfolders::kRefuse);
}

uint64_t FileInput::SplitSize(uint64_t block_size, uint64_t total_size) const {
  const uint64_t goal = settings_.rules == Rules::kMapred
                            ? total_size / std::max<int64_t>(config_.GetInt(property::kMaps, 1), 1)
                            : config_.GetSize(property::kMaxSplit, block_size);
  return std::max(
      {uint64_t{1}, config_.GetSize(property::kMinSplit, 1), std::min(goal, block_size)});
}

void FileInput::CheckSplitCount(const Split& whole, uint64_t count) {
  constexpr uint64_t kMostSplits = 1'000'000;
  if (count <= kMostSplits) return;
  throw Error(ErrorCode::kLimit, "split", whole.source,
              Concat("there would be more than ", kMostSplits, " splits; make them larger"));
}

void FileInput::CutEvenly(const Split& whole, uint64_t size, std::vector<Split>& splits,
                          uint64_t begin) {
  CheckSplitCount(whole, whole.task_length / size);
  for (; begin < whole.task_length; begin = splits.back().end) {
    // As in Hadoop, the last split may be a tenth larger.
    const uint64_t left = whole.task_length - begin;
    splits.push_back(SplitOfRange(whole, begin, begin + (left <= size + size / 10 ? left : size)));
  }
}

void FileInput::AddWhole(Split whole, std::vector<Split>& splits) {
  constexpr uint64_t kUsualCompression = 4;
  if (CompressionOfFile(whole.source) != nullptr) whole.weight *= kUsualCompression;
  splits.push_back(std::move(whole));
}

std::string FileInput::Locate(const Split& split, uint64_t record) const {
  if (split.begin > 0) {
    constexpr size_t kReadSize = size_t{256} << 10;
    const std::unique_ptr<RecordReader> reader = Open(SplitOfRange(split, 0, split.begin));
    for (InputBlock block; reader->Read(kReadSize, block);) record += block.records.count;
  }
  return Concat(Escape(DisplayName(split)), ":", record + 1);
}

std::vector<Split> FileInput::Spool(const Split& split, const std::string& path) const {
  FileSystem& file_system = *Resolve(path).file_system;
  const std::unique_ptr<OutputStream> copy = file_system.Create(path, {.in_place = true});
  Pump(*OpenBytes(split, 0), *copy);
  copy->Close();
  const FileStatus file = file_system.Stat(path).value();
  std::vector<Split> splits;
  Split whole = SplitOfFile(file, split.source);
  whole.mapper = split.mapper;
  CutFile(std::move(whole), SplitSize(kLocalBlockSize, file.size), splits);
  return splits;
}

std::unique_ptr<InputFormat> NewInputFormat(const Config& config) {
  const std::string name = config.Get(property::kInputFormat, "TextInputFormat");
  if (name == "DelimitedInputFormat") return NewDelimitedInput(config);
  if (StockClass(name) == "TeraInputFormat") return NewTeraInput(config);
  if (StockClass(name) == "TeraGen$RangeInputFormat") return NewRowInput(config);
  if (auto format = NewLineInput(config, StockClass(name))) return format;
  throw Error(ErrorCode::kUsage,
              Concat("tusk does not run Java, and has no input format ", Quote(name, 200)));
}

}  // namespace tusk::mr
