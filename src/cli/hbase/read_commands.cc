#include <algorithm>

#include "base/machine.h"
#include "base/strings.h"
#include "cli/hbase/commands.h"
#include "text/writable.h"

namespace tusk::cli::hbase {
namespace {

// The last line is of those that only tune a cluster.
constexpr Text kGetKeys =
    "COLUMN COLUMNS FILTER FORMATTER FORMATTER_CLASS MAXLENGTH TIMERANGE TIMESTAMP VERSIONS "
    "ATTRIBUTES CONSISTENCY REGION_REPLICA_ID ";
constexpr Text kScanKeys =
    "INTERVAL LIMIT RAW REVERSED ROWPREFIXFILTER STARTROW STOPROW "
    "ALLOW_PARTIAL_RESULTS ALL_METRICS BATCH CACHE CACHE_BLOCKS ISOLATION_LEVEL MAX_RESULT_SIZE "
    "METRICS READ_TYPE";
constexpr Text kBytesClass = "org.apache.hadoop.hbase.util.Bytes";

using Formatter = std::string (*)(Text bytes);

Formatter FormatterNamed(Text name) {
  if (const std::string prefix = Concat("c(", kBytesClass, ")."); name.starts_with(prefix))
    name.remove_prefix(prefix.size());
  if (name.empty() || name == "toStringBinary") return ToStringBinary;
  if (name == "toString") return [](Text bytes) { return std::string(bytes); };
  if (name == "toShort")
    return [](Text bytes) { return std::to_string(FromBytes<int16_t>(bytes)); };
  if (name == "toInt") return [](Text bytes) { return std::to_string(FromBytes<int32_t>(bytes)); };
  if (name == "toLong") return [](Text bytes) { return std::to_string(FromBytes<int64_t>(bytes)); };
  if (name == "toFloat") return [](Text bytes) { return JavaNumber(FromBytes<float>(bytes)); };
  if (name == "toDouble") return [](Text bytes) { return JavaNumber(FromBytes<double>(bytes)); };
  if (name == "toBoolean")
    return [](Text bytes) { return Value::Boolean(FromBytes<bool>(bytes)).text; };
  if (name == "toHex") return Hex;
  throw Error(
      ErrorCode::kUsage,
      Concat("tusk has no formatter ", Quote(name, 200),
             "; use toString, toInt, toLong, toShort, toFloat, toDouble, toBoolean or toHex"));
}

// As Java prints a local time: without the seconds, or their fraction, if they are zero.
std::string ShowTime(int64_t ms) {
  constexpr int64_t kLatest = INT64_MAX / 1'000'000;  // In the year 2262.
  if (ms > kLatest) return std::to_string(ms);
  const std::string text =
      FormatTime(ms * 1'000'000, ms % 60'000 == 0 ? "%FT%R" : "%FT%T", /*utc=*/false);
  return ms % 1000 == 0 ? text : Concat(text, ".", PadLeft(Concat(ms % 1000), 3, '0'));
}

Text NameOf(CellKind kind) {
  if (kind == CellKind::kDeleteVersion) return "Delete";
  if (kind == CellKind::kDeleteColumn) return "DeleteColumn";
  return kind == CellKind::kDeleteFamily ? "DeleteFamily" : "DeleteFamilyVersion";
}

// A read's options: what to ask the table for, and how to show it.
class Request {
 public:
  Request(const Value& options, Text keys)
      : formatter_(FormatterNamed(options["FORMATTER"].AsText())) {
    options.CheckKeys(keys);
    if (const Value& name = options["FORMATTER_CLASS"];
        !name.is_nil() && name.AsText() != kBytesClass) {
      throw Error(ErrorCode::kUnsupported,
                  Concat("tusk does not run Java, and has no class ", Quote(name.text, 200)));
    }
    const auto number = [&options](Text key, int64_t fallback) {
      return options[key].is_nil() ? fallback : options[key].AsInteger();
    };
    for (const Text key : {"COLUMN", "COLUMNS"}) AddColumns(options[key]);
    scan.start_row = options["STARTROW"].AsText();
    scan.stop_row = options["STOPROW"].AsText();
    // HBase takes equal bounds for that one row.
    scan.includes_stop = scan.start_row == scan.stop_row;
    scan.prefix = options["ROWPREFIXFILTER"].AsText();
    scan.reversed = options["REVERSED"].AsBoolean();
    scan.raw = options["RAW"].AsBoolean();
    scan.filter = options["FILTER"].AsText();
    scan.versions = static_cast<uint32_t>(std::clamp<int64_t>(number("VERSIONS", 1), 0, INT32_MAX));
    if (number("LIMIT", 0) > 0) scan.limit = number("LIMIT", 0);
    if (!options["TIMESTAMP"].is_nil()) {
      scan.min_timestamp = std::min(number("TIMESTAMP", 0), kNow - 1);
      scan.max_timestamp = scan.min_timestamp + 1;
    }
    if (const std::span<const Value> range = options["TIMERANGE"].AsList(); !range.empty()) {
      if (range.size() != 2) throw Error(ErrorCode::kUsage, "TIMERANGE is [start, end]");
      scan.min_timestamp = range[0].AsInteger();
      scan.max_timestamp = range[1].AsInteger();
    }
    longest_ = static_cast<size_t>(number("MAXLENGTH", -1));
  }

  void AddColumns(const Value& columns) {
    for (const Value& column : columns.AsList()) {
      const std::string& name = scan.columns.emplace_back(ColumnName(column));
      if (name.size() < column.text.size())
        formatters_[name] = FormatterNamed(Text(column.text).substr(name.size() + 1));
    }
  }

  // A formatter for numbers would fail on most names.
  std::string ShowName(Text name) const {
    return formatter_ == FormatterNamed("toString") ? std::string(name) : ToStringBinary(name);
  }
  std::string ShowColumn(const Cell& cell) const {
    return Concat(ShowName(cell.family), ":", ShowName(cell.qualifier));
  }

  std::string ShowCell(const Cell& cell) const {
    const auto own = formatters_.empty()
                         ? formatters_.end()
                         : formatters_.find(Concat(cell.family, ":", cell.qualifier));
    const Formatter formatter = own == formatters_.end() ? formatter_ : own->second;
    return Concat("timestamp=", ShowTime(cell.timestamp),
                  cell.kind == CellKind::kPut ? ", value=" + formatter(cell.value)
                                              : Concat(", type=", NameOf(cell.kind)))
        .substr(0, longest_);
  }

  Scan scan;

 private:
  Formatter formatter_;
  std::map<std::string, Formatter> formatters_;
  size_t longest_ = Text::npos;
};

uint64_t ForEachRow(Call& call, const Scan& scan,
                    const std::function<void(const Row& row, uint64_t number)>& visit) {
  const std::unique_ptr<Scanner> scanner = call.OpenTable().Read(scan);
  uint64_t count = 0;
  for (RowBatch batch; scanner->Next(batch);) {
    for (const Row& row : batch.rows) visit(row, ++count);
  }
  return count;
}

}  // namespace

Value Get(Call& call) {
  Request request(call[2].is_hash() ? call[2] : Value(), kGetKeys);
  for (size_t i = call[2].is_hash() ? 3 : 2; i < call.arguments.size(); ++i)
    request.AddColumns(call[i]);
  call.console.Header("COLUMN", "CELL");
  const RowBatch found = call.OpenTable().Get(call[1].AsText(), request.scan);
  for (const Cell& cell : found.cells)
    call.console.Row(request.ShowColumn(cell), request.ShowCell(cell));
  call.console.Footer(found.rows.size());
  return {};
}

Value ScanRows(Call& call) {
  const Request request(call[1], Concat(kGetKeys, kScanKeys));
  call.console.Header("ROW", "COLUMN+CELL");
  call.console.Footer(ForEachRow(call, request.scan, [&](const Row& row, uint64_t /*number*/) {
    const std::string key = request.ShowName(row.key);
    for (const Cell& cell : row.cells) {
      call.console.Row(key,
                       Concat("column=", request.ShowColumn(cell), ", ", request.ShowCell(cell)));
    }
  }));
  return {};
}

Value Count(Call& call) {
  const Value& given = call[1].is_hash() ? call[1]["INTERVAL"] : call[1];
  const uint64_t interval = given.is_nil() ? 1000 : std::max<int64_t>(given.AsInteger(), 1);
  const Request request(call[1].is_hash() ? call[1] : Value(), Concat(kGetKeys, kScanKeys));
  const uint64_t count = ForEachRow(call, request.scan, [&](const Row& row, uint64_t number) {
    if (number % interval == 0)
      call.console.Line(Concat("Current count: ", number, ", row: ", ToStringBinary(row.key)));
  });
  call.console.Footer(count);
  return Value::Integer(static_cast<int64_t>(count));
}

Value GetCounter(Call& call) {
  const std::string column = ColumnName(call[2]);
  const RowBatch found = call.OpenTable().Get(call[1].AsText(), {.columns = {column}});
  const std::optional<int64_t> value = found.row().Get<int64_t>(column);
  call.console.Line(value ? Concat("COUNTER VALUE = ", *value)
                          : "No counter found at specified coordinates");
  return {};
}

}  // namespace tusk::cli::hbase
