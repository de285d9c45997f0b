#include <algorithm>

#include "base/strings.h"
#include "fs/find_files.h"
#include "fs/local/pipes.h"
#include "mr/formats.h"
#include "mr/scratch_folder.h"
#include "text/compression.h"
#include "text/text_stream.h"
#include "tusk/error.h"

namespace tusk::mr {
namespace {

constexpr uint64_t kWholeSource = UINT64_MAX;
constexpr uint64_t kBlockSize = uint64_t{32} << 20;  // Hadoop's, for local files.
constexpr uint64_t kLongestLine = uint64_t{256} << 20;
// A smaller file is not worth opening early to see whether it could be divided.
constexpr uint64_t kWorthDividing = uint64_t{256} << 10;
constexpr uint64_t kUsualCompression = 4;
constexpr uint64_t kPipeWeight = uint64_t{256} << 20;

// A split's `version` is one of these, followed by the path to open.
struct Listing {
  uint64_t type = 0;
  uint64_t size = 0;
  int64_t modified_ns = 0;
  uint64_t id = 0;
  uint64_t from_earlier_job = 0;
};

std::string ToVersion(const FileStatus& file, bool from_earlier_job) {
  std::string version(sizeof(Listing), '\0');
  detail::Store(version.data(), Listing{static_cast<uint64_t>(file.type), file.size,
                                        file.modified_ns, file.id, from_earlier_job ? 1U : 0U});
  return version + file.path;
}

FileStatus FromVersion(const std::string& version) {
  const auto listing = detail::Load<Listing>(version.data());
  return {.path = version.substr(sizeof listing),
          .type = static_cast<FileType>(listing.type),
          .size = listing.size,
          .modified_ns = listing.modified_ns,
          .id = listing.id};
}

bool IsFromEarlierJob(const Split& split) {
  return !split.version.empty() &&
         detail::Load<Listing>(split.version.data()).from_earlier_job != 0;
}

std::string DisplayName(const Split& split) {
  return split.source == kStandardStream ? "standard input" : split.source;
}

std::unique_ptr<InputStream> OpenBytes(const Split& split, uint64_t offset) {
  if (split.version.empty()) return ReadStandardInput();
  FileStatus file = FromVersion(split.version);
  const Location location = Resolve(file.path);
  file.path = location.path;
  return location.file_system->Open(file, offset);
}

class TextInput final : public InputFormat {
 public:
  TextInput(const Config& config, const Settings& settings)
      : delimiter_(config.Get(property::kDelimiter)),
        encoding_(config.Get(property::kEncoding)),
        split_size_(
            std::max({uint64_t{1}, config.GetSize(property::kMinSplit, 1),
                      std::min(config.GetSize(property::kMaxSplit, kBlockSize), kBlockSize)})),
        memory_(settings.memory),
        // A record is copied several times on its way, by each thread.
        longest_line_(std::clamp(memory_ / 16, uint64_t{1} << 20, kLongestLine)) {
    if (!encoding_.empty()) CheckEncoding(encoding_);
  }

  std::vector<Split> Splits(const std::string& input) const override {
    if (input == kStandardStream) {
      return {{.source = input,
               .version = {},
               .end = kWholeSource,
               .weight = kPipeWeight,
               .read_once = true}};
    }
    std::vector<Split> splits;
    const Location location = Resolve(input);
    for (FileStatus& file : FindInputFiles(location)) {
      file.path = location.file_system->Name(file.path);
      AddSplits(file, file.path, splits);
    }
    return splits;
  }

  std::unique_ptr<RecordReader> Open(const Split& split) const override {
    const LineReader::Options options = {.delimiter = Delimiter(split),
                                         .begin = split.begin,
                                         .end = split.end,
                                         .longest_line = longest_line_};
    auto stream = split.divisible ? OpenBytes(split, LineReader::FirstOffset(options))
                                  : OpenFromStart(split).stream;
    return std::make_unique<Reader>(*this, split, LineReader(std::move(stream), options));
  }

  std::string Locate(const Split& split, uint64_t record) const override {
    if (split.begin > 0) {
      Split before = split;
      before.begin = 0;
      before.end = split.begin;
      const std::unique_ptr<RecordReader> reader = Open(before);
      for (InputBlock block; reader->Read(kWorthDividing, block);) record += block.records.count;
    }
    return Concat(Escape(DisplayName(split)), ":", record + 1);
  }

  std::vector<Split> Spool(const Split& split, const std::string& path) const override {
    FileSystem& file_system = *Resolve(path).file_system;
    const std::unique_ptr<InputStream> from = OpenBytes(split, 0);
    const std::unique_ptr<OutputStream> to = file_system.Create(path, {.in_place = true});
    const detail::Buffer buffer(kWorthDividing);
    while (const size_t size = from->Fill(buffer.data(), kWorthDividing)) {
      to->Write({buffer.data(), size});
    }
    to->Close();
    std::vector<Split> splits;
    AddSplits(FindInputFiles({&file_system, path}).front(), split.source, splits);
    return splits;
  }

 private:
  class Reader final : public RecordReader {
   public:
    Reader(const TextInput& format, Split split, LineReader lines)
        : format_(format), split_(std::move(split)), lines_(std::move(lines)) {}

    bool Read(size_t size, InputBlock& block) override {
      try {
        if (!lines_.Read(size, block)) return false;
      } catch (const LineTooLong&) {
        const bool can_raise = format_.longest_line_ < kLongestLine;
        throw Error(ErrorCode::kLimit,
                    Concat(format_.Locate(split_, records_), ": the line is longer than ",
                           FormatBytes(format_.longest_line_),
                           can_raise ? ", the most that --memory allows; raise it, or " : "; ",
                           "set -D ", property::kDelimiter, " to what ends a record"));
      }
      records_ += block.records.count;
      return true;
    }

   private:
    const TextInput& format_;
    Split split_;
    LineReader lines_;
    uint64_t records_ = 0;
  };

  TextStream OpenFromStart(const Split& split) const {
    return OpenText(OpenBytes(split, 0), DisplayName(split),
                    IsFromEarlierJob(split) ? "" : encoding_, memory_);
  }

  std::string Delimiter(const Split& split) const {
    return IsFromEarlierJob(split) ? "" : delimiter_;
  }

  void AddSplits(const FileStatus& file, const std::string& source,
                 std::vector<Split>& splits) const {
    Split split = {.source = source,
                   .version = ToVersion(file, IsInScratchFolder(source)),
                   .end = kWholeSource,
                   .weight = file.size,
                   .read_once = file.type == FileType::kStream};
    if (split.read_once) {
      split.weight = kPipeWeight;
    } else if (CompressionOfFile(source) != nullptr) {
      split.weight *= kUsualCompression;
    } else if (file.size > std::min(split_size_, kWorthDividing)) {
      split.divisible = LineReader::CanSplit(Delimiter(split)) && OpenFromStart(split).verbatim;
    }
    if (!split.divisible) return splits.push_back(std::move(split));
    for (; split.begin < file.size; split.begin = split.end) {
      // As in Hadoop, the last split may be a tenth larger.
      const uint64_t left = file.size - split.begin;
      split.weight = left <= split_size_ + split_size_ / 10 ? left : split_size_;
      split.end = split.begin + split.weight;
      splits.push_back(split);
    }
  }

  std::string delimiter_;
  std::string encoding_;
  uint64_t split_size_;
  uint64_t memory_;
  uint64_t longest_line_;
};

}  // namespace

std::unique_ptr<InputFormat> NewTextInput(const Config& config, const Settings& settings) {
  return std::make_unique<TextInput>(config, settings);
}

}  // namespace tusk::mr
