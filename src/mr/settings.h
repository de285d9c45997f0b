#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "tusk/config.h"

namespace tusk::mr {

// The properties that tusk reads. docs/options.md describes each.
namespace property {
inline constexpr Text kThreads = "tusk.threads";
inline constexpr Text kMemory = "tusk.memory";
inline constexpr Text kOverwrite = "tusk.overwrite";
inline constexpr Text kSkipBad = "tusk.skip-bad";
inline constexpr Text kEncoding = "tusk.encoding";
inline constexpr Text kScratch = "tusk.scratch";
inline constexpr Text kQuiet = "tusk.quiet";
inline constexpr Text kReducers = "mapreduce.job.reduces";
inline constexpr Text kRunner = "mapreduce.framework.name";
inline constexpr Text kDelimiter = "textinputformat.record.delimiter";
inline constexpr Text kMinSplit = "mapreduce.input.fileinputformat.split.minsize";
inline constexpr Text kMaxSplit = "mapreduce.input.fileinputformat.split.maxsize";
inline constexpr Text kSeparator = "mapreduce.output.textoutputformat.separator";
inline constexpr Text kCompress = "mapreduce.output.fileoutputformat.compress";
inline constexpr Text kCodec = "mapreduce.output.fileoutputformat.compress.codec";
inline constexpr Text kCompressionType = "mapreduce.output.fileoutputformat.compress.type";
inline constexpr Text kInputFormat = "mapreduce.job.inputformat.class";
inline constexpr Text kOutputFormat = "mapreduce.job.outputformat.class";
inline constexpr Text kLinesPerMap = "mapreduce.input.lineinputformat.linespermap";
inline constexpr Text kMarksSuccess = "mapreduce.fileoutputcommitter.marksuccessfuljobs";
inline constexpr Text kPartPrefix = "mapreduce.output.basename";
inline constexpr Text kLazyOutput = "tusk.output.lazy";

// For delimited files.
inline constexpr Text kFieldSeparator = "tusk.fields.separator";
inline constexpr Text kHeader = "tusk.fields.header";
inline constexpr Text kNoHeader = "tusk.fields.no-header";
inline constexpr Text kDecimalPoint = "tusk.fields.decimal-point";
inline constexpr Text kRawFields = "tusk.fields.raw";
inline constexpr Text kColumnNames = "tusk.fields.names";  // A list of all that a row has.
// With a mapper's number after it: a list of only those that it needs, as in DelimitedOptions.
inline constexpr Text kWantedColumns = "tusk.fields.wanted.";

// For tables.
inline constexpr Text kScanColumns = "tusk.scan.columns";  // A list.
inline constexpr Text kScanStart = "tusk.scan.start";
inline constexpr Text kScanStop = "tusk.scan.stop";
inline constexpr Text kScanFilter = "tusk.scan.filter";
inline constexpr Text kOutputColumn = "tusk.output.column";
inline constexpr Text kNeedsNewTable = "tusk.output.needs-new-table";  // Unless it overwrites.
inline constexpr Text kKnownColumns =
    "tusk.output.known-columns";  // A list, for the tags of cells.
inline constexpr Text kSortedRows =
    "tusk.output.sorted-rows";  // Each row comes once, and in order.

// For an output that is one file, and not a folder of parts.
inline constexpr Text kOneFile = "tusk.output.one-file";
inline constexpr Text kFirstLine = "tusk.output.first-line";

// For Hadoop's commands.
inline constexpr Text kRules = "tusk.rules";
inline constexpr Text kMaps = "mapreduce.job.maps";
inline constexpr Text kRecursive = "mapreduce.input.fileinputformat.input.dir.recursive";
inline constexpr Text kIgnoresFolders =
    "mapreduce.input.fileinputformat.input.dir.nonrecursive.ignore.subdirs";
inline constexpr Text kNeedsTextKeys = "tusk.input.needs-text-keys";

// A private local folder for the tasks' own. In it, kShippedFolder holds files for them.
inline constexpr Text kJobFolder = "tusk.stream.job-folder";

// The engine sets these, for tasks to read.
inline constexpr Text kJobId = "mapreduce.job.id";
inline constexpr Text kWorkspace = "mapreduce.task.output.dir";
}  // namespace property

inline constexpr Text kShippedFolder = "shipped";

// Whose conventions a job follows in finding and splitting files, naming parts, and logging.
enum class Rules : uint8_t {
  kTusk,
  kMapred,     // Hadoop's older API, which Streaming uses. It also takes any bytes for text.
  kMapreduce,  // Hadoop's newer one.
};

// A list has commas between its items, and each may have escapes such as \x2C.
std::vector<std::string> GetList(const Config& config, Text name);
void SetList(Config& config, Text name, const std::vector<std::string>& items);

// "TextInputFormat" for that class in any of Hadoop's own packages. Any other name is left whole.
Text StockClass(Text name);

// Such as "local". A cluster's configuration decides, unless the job's does.
std::string RunnerName(const Config& config);

// The options that every job takes, checked and with their defaults filled in.
struct Settings {
  explicit Settings(const Config& config);

  static constexpr uint64_t kLongestLine = uint64_t{256} << 20;
  static constexpr uint64_t kJavaMemory = uint64_t{512} << 20;  // Of each container on YARN.

  bool is_on_yarn;
  uint64_t memory;
  size_t threads;
  uint32_t reducers;
  bool skip_bad;
  bool quiet;
  std::string scratch;
  Rules rules;
  uint64_t longest_line;
};

}  // namespace tusk::mr
