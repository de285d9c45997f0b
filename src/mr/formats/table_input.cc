#include <algorithm>
#include <deque>
#include <map>
#include <mutex>

#include "base/strings.h"
#include "mr/formats/table_formats.h"
#include "table/selection.h"

namespace tusk::mr {
namespace {

constexpr uint64_t kSplitSize = uint64_t{32} << 20;

// What a block's rows are views of.
struct Batches {
  std::deque<RowBatch> batches;
  std::vector<Row> rows;
  detail::ByteBuilder lines;
};

using Held = std::shared_ptr<Batches>;

class TableRecordReader final : public RecordReader {
 public:
  TableRecordReader(TableReader& table, const Scan& scan, bool as_lines)
      : scanner_(table.Read(scan)), as_lines_(as_lines) {
    const auto is_column = [](Text name) { return name.contains(':'); };
    if (std::ranges::all_of(scan.columns, is_column)) columns_ = scan.columns;
  }

  bool Read(size_t size, InputBlock& block) override {
    if (block.attachment.type() != typeid(Held)) block.attachment = std::make_shared<Batches>();
    Batches& held = *std::any_cast<Held&>(block.attachment);
    held.rows.clear();
    size_t used = 0;
    for (size_t weight = 0; weight < size; ++used) {
      RowBatch& batch =
          used < held.batches.size() ? held.batches[used] : held.batches.emplace_back();
      if (!scanner_->Next(batch)) break;
      held.rows.append_range(batch.rows);
      weight += batch.cells.size() * (sizeof(Cell) + batch.cells.front().value.size());
    }
    held.batches.resize(used);
    block.records = {.data = {}, .rows = held.rows.data(), .count = held.rows.size()};
    if (as_lines_) PrintLines(held, block);
    return !held.rows.empty();
  }

 private:
  // The key, and then the values of the scan's columns, or else of all that the row has.
  void PrintLines(Batches& held, InputBlock& block) {
    detail::ByteBuilder& lines = held.lines;
    lines.Clear();
    auto* const bounds = block.begins.Reserve<uint32_t>(held.rows.size() + 1);
    auto* const key_sizes = block.key_sizes.Reserve<uint32_t>(held.rows.size());
    bounds[0] = 0;
    const auto add = [&lines](Text value) {
      lines.Append('\t');
      lines.Append(value);
    };
    for (size_t i = 0; const Row& row : held.rows) {
      lines.Append(row.key);
      for (const std::string& column : columns_) add(row.Get(column).value_or(""));
      for (const Cell& cell : row.cells.first(columns_.empty() ? row.cells.size() : 0))
        add(cell.value);
      key_sizes[i] = static_cast<uint32_t>(row.key.size());
      bounds[++i] = static_cast<uint32_t>(lines.size());
    }
    detail::InputRecords& records = block.records;
    records.data = lines.view();
    records.begins = bounds;
    records.ends = bounds + 1;
    records.key_sizes = key_sizes;
    records.offset = std::exchange(printed_, printed_ + lines.size());
  }

  std::unique_ptr<Scanner> scanner_;
  bool as_lines_;
  std::vector<std::string> columns_;
  uint64_t printed_ = 0;
};

class MixedInput final : public InputFormat {
 public:
  MixedInput(std::unique_ptr<InputFormat> files, Config config, const detail::JobKernels& kernels)
      : files_(std::move(files)), config_(std::move(config)), kernels_(kernels) {}

  std::vector<Split> Splits(const std::vector<detail::JobInput>& inputs) const override {
    const auto is_table = [](const detail::JobInput& input) { return IsTable(input.path); };
    for (const detail::JobInput& input : inputs) {
      if (is_table(input) || kernels_.mappers[input.mapper].scan == nullptr) continue;
      throw Error(ErrorCode::kUsage, "read", input.path,
                  "the job's mapper reads a table; write table:NAME");
    }
    if (std::ranges::none_of(inputs, is_table)) return files_->Splits(inputs);
    std::vector<Split> splits;
    for (const detail::JobInput& input : inputs) {
      std::ranges::move(is_table(input) ? SplitTable(input) : files_->Splits({input}),
                        std::back_inserter(splits));
    }
    for (uint64_t task = 0; Split& split : splits) split.task = task++;
    return splits;
  }

  std::unique_ptr<RecordReader> Open(const Split& split) const override {
    if (!IsTable(split.source)) return files_->Open(split);
    Scan scan = ScanFor(split.mapper);
    if (table::Unpacker range(split.version); !range.done()) {
      scan.start_row = range.TakeText();
      scan.stop_row = range.TakeText();
      scan.includes_start = true;
      scan.includes_stop = false;
    }
    return std::make_unique<TableRecordReader>(Frozen(split.source), scan,
                                               kernels_.mappers[split.mapper].scan == nullptr);
  }

  std::string Locate(const Split& split, uint64_t record) const override {
    if (!IsTable(split.source)) return files_->Locate(split, record);
    const std::unique_ptr<RecordReader> reader = Open(split);
    for (InputBlock block; reader->Read(1, block); record -= block.records.count) {
      if (record >= block.records.count) continue;
      return Concat(Escape(split.source), ", row '",
                    ToStringBinary(block.records.rows[record].key.substr(0, 200)), "'");
    }
    return Escape(split.source);
  }

  std::vector<Split> Spool(const Split& split, const std::string& path) const override {
    return files_->Spool(split, path);
  }

 private:
  // The mapper's own scan, as far as the properties do not override it.
  Scan ScanFor(size_t mapper) const {
    Scan scan;
    if (kernels_.mappers[mapper].scan != nullptr) kernels_.mappers[mapper].scan(config_, scan);
    if (config_.Has(property::kScanColumns))
      scan.columns = GetList(config_, property::kScanColumns);
    if (config_.Has(property::kScanStart))
      scan.start_row = FromStringBinary(config_.Get(property::kScanStart));
    if (config_.Has(property::kScanStop))
      scan.stop_row = FromStringBinary(config_.Get(property::kScanStop));
    if (const std::string filter = config_.Get(property::kScanFilter); !filter.empty()) {
      table::ParseFilter(filter);
      scan.filter = scan.filter.empty() ? filter : Concat("(", filter, ") AND (", scan.filter, ")");
    }
    return scan;
  }

  std::vector<Split> SplitTable(const detail::JobInput& input) const {
    const Scan scan = ScanFor(input.mapper);
    TableReader& table = Frozen(input.path);
    Scan no_rows = scan;
    no_rows.limit = 0;
    table.Read(no_rows);  // Finds a mistake before work starts.
    const std::vector<std::string> starts =
        table.RangeStarts(std::min(config_.GetSize(property::kMaxSplit, kSplitSize), kSplitSize));
    const Split whole = {
        .source = input.path, .version = {}, .weight = kSplitSize, .mapper = input.mapper};
    const bool is_one_piece =
        scan.reversed || scan.limit != UINT64_MAX ||
        (!scan.filter.empty() && table::DependsOnEarlierRows(table::ParseFilter(scan.filter)));
    std::vector<Split> splits;
    for (size_t i = 0; i < starts.size() && !is_one_piece; ++i) {
      table::RowRange range = table::RowRange::Of(scan);
      range.Narrow({starts[i], i + 1 < starts.size() ? starts[i + 1] : ""});
      if (range.empty()) continue;
      table::AppendText(splits.emplace_back(whole).version, range.begin);
      table::AppendText(splits.back().version, range.end);
    }
    return splits.empty() ? std::vector{whole} : splits;
  }

  // All of this process's tasks read one state of a table.
  TableReader& Frozen(const std::string& source) const {
    const std::scoped_lock lock(mutex_);
    std::unique_ptr<TableReader>& table = tables_[source];
    if (!table)
      table = DefaultTableStore().Open(Text(source).substr(kTablePrefix.size()))->Freeze();
    return *table;
  }

  std::unique_ptr<InputFormat> files_;
  Config config_;
  const detail::JobKernels& kernels_;
  mutable std::mutex mutex_;  // Guards the one below.
  mutable std::map<std::string, std::unique_ptr<TableReader>> tables_;
};

}  // namespace

std::unique_ptr<InputFormat> WithTableInput(std::unique_ptr<InputFormat> files,
                                            const Config& config,
                                            const detail::JobKernels& kernels) {
  return std::make_unique<MixedInput>(std::move(files), config, kernels);
}

}  // namespace tusk::mr
