// HBase's ImportTsv and RowCounter.

#include <algorithm>

#include "base/strings.h"
#include "jobs/jobs.h"
#include "mr/formats.h"
#include "table/schema.h"
#include "tusk/fields.h"
#include "tusk/table_job.h"

namespace tusk::jobs {
namespace {

constexpr Text kColumns = "importtsv.columns";
constexpr Text kSeparator = "importtsv.separator";
constexpr Text kRowKey = "HBASE_ROW_KEY";
constexpr Text kTimestampKey = "HBASE_TS_KEY";

std::vector<std::string> TsvColumns(const Config& config) {
  std::vector<std::string> columns = mr::GetList(config, kColumns);
  for (std::string& column : columns) column = std::string(Trim(column));
  return columns;
}

class ParseTsv : public mr::LineMapper<Text, mr::Cells> {
 public:
  static constexpr bool kStateless = true;

  void Setup(Context& context) override {
    const Config& config = context.config();
    columns_ = TsvColumns(config);
    key_ = std::ranges::find(columns_, kRowKey) - columns_.begin();
    time_ = std::ranges::find(columns_, kTimestampKey) - columns_.begin();
    dialect_.separator = config.Get(kSeparator, "\t").front();
    timestamp_ = config.GetInt("importtsv.timestamp", kNow);
    skips_empty_ = config.GetBool("importtsv.skip.empty.columns", false);
    bad_lines_ = context.GetCounter("ImportTsv", "Bad Lines");
  }

  void Map(Line line, Context& context) {
    if (Trim(line.text).empty()) return;
    fields_.Split(line.text, dialect_);
    const auto refuse = [&](Text cause) {
      ++bad_lines_;
      context.BadRecord(cause);
    };
    if (fields_.size() == 1) return refuse("No delimiter");
    if (fields_.size() > columns_.size()) return refuse("Excessive columns");
    if (fields_.size() <= key_) return refuse("No row key");
    if (fields_[key_].empty()) return refuse("Empty value for row key");
    if (fields_[key_].size() > table::kLongestRow) return refuse("Row key is too long");
    int64_t timestamp = timestamp_;
    if (time_ < columns_.size())
      timestamp = time_ < fields_.size() ? ParseInt(fields_[time_]).value_or(-1) : -1;
    if (timestamp < 0) return refuse("Invalid timestamp");

    Mutation mutation(fields_[key_]);
    for (size_t i = 0; i < fields_.size(); ++i) {
      if (i != key_ && i != time_ && !(skips_empty_ && fields_[i].empty()))
        mutation.Put(columns_[i], fields_[i], timestamp);
    }
    if (!mutation.encoded_cells().empty()) context.Write(mutation);
  }

 private:
  std::vector<std::string> columns_;
  size_t key_ = 0;
  size_t time_ = 0;
  Dialect dialect_;
  int64_t timestamp_ = kNow;
  bool skips_empty_ = false;
  mr::Counter bad_lines_;
  Fields fields_;
};

struct ImportTsvJob {
  using Mapper = ParseTsv;
};

class CountRow : public mr::TableMapper<mr::Null, mr::Null> {
 public:
  static constexpr bool kStateless = true;

  static Scan Reads(const Config& config) {
    return {.min_timestamp = config.GetInt("hbase.mapreduce.scan.timerange.start", 0),
            .max_timestamp = config.GetInt("hbase.mapreduce.scan.timerange.end", INT64_MAX)};
  }

  void Setup(Context& context) override {
    rows_ = context.GetCounter(
        "org.apache.hadoop.hbase.mapreduce.RowCounter$RowCounterMapper$Counters", "ROWS");
  }
  void Map(const Row& /*row*/, Context& /*context*/) { ++rows_; }

 private:
  mr::Counter rows_;
};

struct CountRowsJob {
  using Mapper = CountRow;
};

}  // namespace

void ImportTsv(const mr::Arguments& arguments) {
  mr::Job<ImportTsvJob> job(arguments.config);
  Config& config = job.config();
  for (const Text name : {"importtsv.bulk.output", "importtsv.mapper.class", "importtsv.dry.run"}) {
    if (config.Get(name, "false") != "false")
      throw Error(ErrorCode::kUsage, Concat("tusk cannot honour ", name));
  }
  if (config.Get(kSeparator, "\t").size() != 1)
    throw Error(ErrorCode::kUsage, "TsvParser only supports single-byte separators");
  const std::vector<std::string> columns = TsvColumns(config);
  if (columns.empty())
    throw Error(ErrorCode::kUsage,
                Concat("No columns specified. Please specify with -D", kColumns, "=..."));
  if (std::ranges::count(columns, kRowKey) != 1)
    throw Error(ErrorCode::kUsage, Concat("Must specify exactly one column as ", kRowKey));
  const table::TableRules rules(
      DefaultTableStore().Describe(Text(arguments.output).substr(mr::kTablePrefix.size())));
  for (const Text column : columns) {
    if (column != kRowKey && column != kTimestampKey) rules.Family(Cut(column, ':').head);
  }
  if (config.GetBool("importtsv.skip.bad.lines", false)) config.Set(mr::property::kSkipBad, "true");
  job.AddInputs(arguments.inputs).Run(arguments.output);
}

void CountRows(const mr::Arguments& arguments) { mr::RunOnce<CountRowsJob>(arguments); }

}  // namespace tusk::jobs
