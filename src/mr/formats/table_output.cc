// A job's rows reach a table all at once. If they come sorted, they go straight to a loader.
// Otherwise they are staged as SequenceFiles, and at the commit a second job sorts them.

#include "base/streams.h"
#include "base/strings.h"
#include "mr/formats/table_formats.h"
#include "table/encoding.h"
#include "table/schema.h"
#include "text/sequence_file.h"
#include "tusk/file_system.h"
#include "tusk/table.h"
#include "tusk/table_job.h"

namespace tusk::mr {
namespace {

// Starts a staged value if it was made from a job's plain output, and so must be its row's only
// one.
constexpr char kOnlyValue = '1';
constexpr char kSomeCells = '*';

struct ReadStaged : LineMapper<Text, Text> {
  static void Map(Line line, Context& context) {
    const size_t size = context.key_size().value();
    context.WritePadded(line.text.substr(0, size), line.text.substr(size + 1));
  }
};

struct JoinCells : TableReducer<Text, Text> {
  static constexpr bool kStateless = true;

  void Reduce(Text row, Values values, Context& context) {
    cells.clear();
    for (const Text value : values) {
      if (value.front() == kOnlyValue && !cells.empty()) {
        throw Error(ErrorCode::kBadValue, "the job wrote it twice, and a cell holds one value");
      }
      cells += value.substr(1);
    }
    context.Write(row, Cells{cells});
  }

  std::string cells;
};

struct SortStaged {
  using Mapper = ReadStaged;
  using Reducer = JoinCells;
};

class TableOutput : public OutputFormat {
 public:
  void Check(const std::vector<std::string>& /*inputs*/) const final {
    if (const std::optional<TableSchema> schema = Existing()) {
      if (must_create()) {
        throw Error(
            ErrorCode::kExists, "write", Concat(kTablePrefix, name),
            "it already exists; choose another table, or replace its rows with --overwrite");
      }
      const table::TableRules rules(*schema);
      for (const Text column : GetList(config, property::kKnownColumns))
        rules.Family(table::ParseColumn(column).family);
      return rules.CheckWritable();
    }
    if (!DefaultTableStore().Namespaces().contains(std::string(table::NamespaceOf(name))))
      table::RefuseUnknown("namespace", table::NamespaceOf(name));
  }

 protected:
  TableOutput(Config config, Text name)
      : config(std::move(config)), name(table::CheckTableName(name)) {}

  std::optional<TableSchema> Existing() const {
    try {
      return DefaultTableStore().Describe(name);
    } catch (const Error& error) {
      if (error.code() != ErrorCode::kNotFound) throw;
      return std::nullopt;
    }
  }

  bool must_create() const {
    return config.GetBool(property::kNeedsNewTable, false) &&
           !config.GetBool(property::kOverwrite, false);
  }

  const Config config;
  const std::string name;
};

class SortedTableOutput final : public TableOutput {
 public:
  SortedTableOutput(const Config& config, Text name)
      : TableOutput(config, name), column_names_(GetList(config, property::kKnownColumns)) {
    for (const Text column : column_names_) columns_.push_back(table::ParseColumn(column));
  }

  std::unique_ptr<PendingOutput> Begin() const override {
    struct Pending final : PendingOutput {
      std::string workspace() const override { return {}; }
      void Commit() override { loader->Commit(); }

      std::unique_ptr<TableLoader> loader;
    };
    LoadOptions options = {.creates = true,
                           .must_create = must_create(),
                           .replaces = config.GetBool(property::kOverwrite, false),
                           .memory = Settings(config).memory / 2,
                           .scratch = Settings(config).scratch};
    for (const table::Column& column : columns_) options.families.emplace_back(column.family);
    auto pending = std::make_unique<Pending>();
    pending->loader = DefaultTableStore().Load(name, options);
    loader_ = pending->loader.get();
    return pending;
  }

  void Encode(const detail::JobKernels& /*kernels*/, const detail::Records& records,
              detail::ByteBuilder& out) const override {
    thread_local RowBatch batch;
    thread_local std::vector<size_t> ends;
    batch.cells.clear();
    batch.rows.clear();
    ends.clear();
    for (size_t i = 0; i < records.count; ++i) {
      table::DecodeCells(records.values[i], columns_, batch.cells);
      ends.push_back(batch.cells.size());
    }
    for (size_t i = 0, begin = 0; i < records.count; begin = ends[i++]) {
      batch.rows.push_back(
          {records.keys[i], std::span(batch.cells).subspan(begin, ends[i] - begin)});
    }
    loader_->Encode(batch.rows, out);
  }

  std::unique_ptr<OutputStream> OpenPart(const std::string& /*workspace*/, Part /*part*/,
                                         size_t /*threads*/) const override {
    return std::make_unique<ForwardingStream>([this](Text bytes) { loader_->Write(bytes); });
  }

  bool sequential() const override { return true; }

 private:
  std::vector<std::string> column_names_;
  std::vector<table::Column> columns_;
  mutable TableLoader* loader_ = nullptr;
};

class PendingStage final : public PendingOutput {
 public:
  PendingStage(const Config& config, Text name)
      : scratch_(config), output_(Concat(kTablePrefix, name)) {
    for (const Text kept :
         {property::kThreads, property::kMemory, property::kScratch, property::kOverwrite,
          property::kNeedsNewTable, property::kKnownColumns}) {
      if (config.Has(kept)) config_.Set(kept, config.Get(kept));
    }
    config_.Set(property::kRunner, "local")
        .Set(property::kQuiet, "true")
        .Set(property::kSortedRows, "true");
    // There may be no parts, and a job needs some input.
    const Location none = Resolve(scratch_.Path("none"));
    none.file_system->Create(none.path, {.in_place = true})->Close();
  }

  std::string workspace() const override { return scratch_.Path(""); }
  void Commit() override { Job<SortStaged>(config_).AddInput(workspace()).Run(output_); }

 private:
  ScratchFolder scratch_;
  std::string output_;
  Config config_;
};

class StagedTableOutput final : public TableOutput {
 public:
  StagedTableOutput(const Config& config, Text name)
      : TableOutput(config, name),
        separator_(config.Get(property::kSeparator, "\t")),
        column_(config.Get(property::kOutputColumn)) {
    if (!column_.empty()) return;
    const TableSchema schema =
        Existing().value_or(TableSchema{.name = {}, .families = {{"f", {}}}});
    if (schema.families.size() == 1) column_ = schema.families.begin()->first + ":value";
  }

  std::unique_ptr<PendingOutput> Begin() const override {
    return std::make_unique<PendingStage>(config, name);
  }

  void Encode(const detail::JobKernels& kernels, const detail::Records& records,
              detail::ByteBuilder& out) const override {
    detail::ByteBuilder value;
    for (size_t i = 0; i < records.count; ++i) {
      const size_t begin = BeginSequenceRecord(out);
      kernels.writes_cells ? out.Append(records.keys[i])
                           : kernels.print_output_key(records.keys[i], separator_, out);
      const size_t key_end = out.size();
      out.Append(kernels.writes_cells ? kSomeCells : kOnlyValue);
      if (kernels.writes_cells) {
        out.Append(records.values[i]);
      } else {
        value.Clear();
        kernels.print_output_value(records.values[i], separator_, value);
        out.Append(Mutation("").Put(Column(), value.view()).encoded_cells());
      }
      EndSequenceRecord(begin, key_end, out);
    }
  }

  std::unique_ptr<OutputStream> OpenPart(const std::string& workspace, Part part,
                                         size_t /*threads*/) const override {
    const Location file =
        Resolve(JoinPath(workspace, Concat("part-", PadLeft(Concat(part.index), 10, '0'))));
    return WriteSequenceFile(file.file_system->Create(file.path, {.in_place = true}), {});
  }

  bool sequential() const override { return false; }

 private:
  const std::string& Column() const {
    if (!column_.empty()) return column_;
    throw Error(ErrorCode::kUsage,
                Concat("the table ", name, " has several families; choose a column with -D ",
                       property::kOutputColumn, "=FAMILY:QUALIFIER"));
  }

  std::string separator_;
  std::string column_;
};

}  // namespace

std::unique_ptr<OutputFormat> NewTableOutput(const Config& config, Text table) {
  if (config.GetBool(property::kSortedRows, false))
    return std::make_unique<SortedTableOutput>(config, table);
  return std::make_unique<StagedTableOutput>(config, table);
}

}  // namespace tusk::mr
