// The sort benchmark's three programs. Its records have 100 bytes, and sort by the first 10.

#include <isa-l/crc.h>

#include <algorithm>

#include "base/strings.h"
#include "jobs/jobs.h"
#include "text/writable.h"
#include "tusk/file_system.h"
#include "tusk/job.h"

namespace tusk::jobs {
namespace {

using Wide = __uint128_t;

constexpr size_t kKeySize = 10;
constexpr size_t kRecordSize = 100;
constexpr Text kInputFormat = "mapreduce.job.inputformat.class";
constexpr Text kOutputFormat = "mapreduce.job.outputformat.class";

uint32_t Checksum(Text record) {
  return crc32_gzip_refl(0, reinterpret_cast<const uint8_t*>(record.data()), record.size());
}

// The benchmark's random numbers: each is the last times `factor`, plus `addend`.
struct Step {
  Wide factor = Wide{0x2360ed051fc65da4} << 64 | 0x4385df649fccf645;
  Wide addend = Wide{0x4a696d4772617952} << 64 | 0x4950202020202001;

  Wide operator()(Wide number) const { return number * factor + addend; }
};

Wide NumberAfter(uint64_t steps) {
  Wide number = 0;
  for (Step step; steps > 0; steps /= 2, step = {step.factor * step.factor, step(step.addend)}) {
    if (steps % 2 == 1) number = step(number);
  }
  return number;
}

class Generate : public mr::LineMapper<Text, mr::Null> {
 public:
  static constexpr bool kStateless = true;

  void Setup(Context& context) override {
    checksum_ =
        context.GetCounter("org.apache.hadoop.examples.terasort.TeraGen$Counters", "CHECKSUM");
    record_.replace(kKeySize, 2, {'\0', '\x11'})
        .replace(44, 4, "\x88\x99\xaa\xbb")
        .replace(96, 4, "\xcc\xdd\xee\xff");
  }

  void Map(Line line, Context& context) {
    constexpr Text kHex = "0123456789ABCDEF";
    const uint64_t row = line.offset;
    number_ = Step()(row == next_row_ ? number_ : NumberAfter(row));
    next_row_ = row + 1;
    char* const record = record_.data();
    for (size_t i = 0; i < kKeySize; ++i) record[i] = static_cast<char>(number_ >> (120 - 8 * i));
    for (size_t i = 0; i < 16; ++i) record[43 - i] = kHex[row >> 4 * i & 15];
    const auto low = static_cast<uint64_t>(number_);
    for (size_t i = 0; i < 12; ++i) std::fill_n(record + 92 - 4 * i, 4, kHex[low >> 4 * i & 15]);
    checksum_ += Checksum(record_);
    context.Write(record_, {});
  }

 private:
  std::string record_ = std::string(kRecordSize, '0');
  mr::Counter checksum_;
  uint64_t next_row_ = 0;
  Wide number_ = 0;
};

struct GenerateJob {
  using Mapper = Generate;
};

struct PassRecord : mr::LineMapper<Text, mr::Null> {
  static void Map(Line line, Context& context) { context.Write(line.text, {}); }
};

struct SortJob {
  using Mapper = PassRecord;
  using Partitioner = mr::TotalOrder;
  using Reducer = mr::IdentityReducer<Text, mr::Null>;
};

constexpr Text kError = "error";
constexpr Text kChecksum = "checksum";

// Sees a whole file.
class CheckFile : public mr::LineMapper<Text, Text> {
 public:
  void Map(Line line, Context& context) {
    const Text key = line.text.substr(0, kKeySize);
    if (last_.empty()) {
      name_ = BaseName(context.input_path());
      context.Write(name_ + ":begin", key);
    } else if (key < last_) {
      context.Write(kError, Concat("misorder in ", name_, " between ", SpacedHex(last_), " and ",
                                   SpacedHex(key)));
    }
    last_ = key;
    total_ += Checksum(line.text);
  }

  void Cleanup(Context& context) override {
    if (last_.empty()) return;
    context.Write(name_ + ":end", last_);
    context.Write(kChecksum, {reinterpret_cast<const char*>(&total_), sizeof total_});
  }

 private:
  std::string name_;
  std::string last_;
  Wide total_ = 0;
};

class CheckAcrossFiles : public mr::Reducer<Text, Text> {
 public:
  void Reduce(Text name, Values values, Context& context) {
    if (name == kError) {
      for (const Text error : values) context.Write(kError, error);
    } else if (name == kChecksum) {
      Wide total = 0;
      for (const Text part : values) total += detail::Load<Wide>(part.data());
      std::string hex;
      for (; total > 0 || hex.empty(); total /= 16)
        hex.insert(0, 1, "0123456789abcdef"[total % 16]);
      context.Write(kChecksum, hex);
    } else {
      const Text key = *values.begin();
      if (key < last_key_) {
        context.Write(kError,
                      Concat("bad key partitioning:\n  file ", last_name_, " key ",
                             SpacedHex(last_key_), "\n  file ", name, " key ", SpacedHex(key)));
      }
      last_name_ = name;
      last_key_ = key;
    }
  }

 private:
  std::string last_name_;
  std::string last_key_;
};

struct ValidateJob {
  using Mapper = CheckFile;
  using Reducer = CheckAcrossFiles;
};

template <class Definition>
void RunWith(mr::Arguments arguments, std::initializer_list<std::pair<Text, Text>> properties) {
  for (const auto& [name, value] : properties) arguments.config.Set(name, value);
  mr::RunOnce<Definition>(arguments);
}

}  // namespace

void TeraGen(const mr::Arguments& arguments) {
  RunWith<GenerateJob>(
      arguments, {{kInputFormat, "TeraGen$RangeInputFormat"}, {kOutputFormat, "TeraOutputFormat"}});
}

void TeraSort(const mr::Arguments& arguments) {
  RunWith<SortJob>(arguments,
                   {{kInputFormat, "TeraInputFormat"}, {kOutputFormat, "TeraOutputFormat"}});
}

void TeraValidate(const mr::Arguments& arguments) {
  RunWith<ValidateJob>(arguments, {{kInputFormat, "TeraInputFormat"},
                                   {"mapreduce.job.reduces", "1"},
                                   {"mapreduce.input.fileinputformat.split.minsize", "1000000T"}});
}

}  // namespace tusk::jobs
