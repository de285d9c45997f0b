#include <algorithm>

#include "base/strings.h"
#include "jobs/jobs.h"
#include "jobs/tables/column_spec.h"
#include "mr/formats.h"
#include "text/delimited.h"
#include "tusk/table.h"
#include "tusk/table_job.h"

namespace tusk::jobs {
namespace {

using Use = ColumnSpec::Role;

constexpr Text kQuotes = "tusk.export.quotes";

// Builds one line.
class RowPrinter {
 public:
  explicit RowPrinter(const Config& config)
      : separator_(config.Get(mr::property::kFieldSeparator).front()),
        has_quotes_(config.GetBool(kQuotes, false)),
        guards_(has_quotes_ && !config.GetBool(mr::property::kRawFields, false)),
        decimal_comma_(config.GetBool(kDecimalCommaProperty, false)) {
    for (const char byte : {separator_, '\n', '\r', has_quotes_ ? '"' : '\n'})
      is_special_[static_cast<uint8_t>(byte)] = true;
  }

  void Clear() { line_.Clear(); }
  // Without the separator after the last field.
  Text line() const { return line_.view().substr(0, line_.size() - 1); }

  // Returns false if the text cannot be a field, since there are no quotes.
  bool AddText(Text text, bool is_number = false) {
    // A space before a field may be taken for padding.
    const bool needs_quotes =
        (has_quotes_ && text.starts_with(' ')) || std::ranges::any_of(text, [this](char byte) {
          return is_special_[static_cast<uint8_t>(byte)];
        });
    if (needs_quotes && !has_quotes_) return false;
    if (needs_quotes) line_.Append('"');
    if (guards_ && !is_number && !text.empty() && text.front() <= '@' && NeedsApostrophe(text))
      line_.Append('\'');
    for (Halves halves; needs_quotes && (halves = Cut(text, '"')).found; text = halves.tail) {
      line_.Append(halves.head);
      line_.Append("\"\"");
    }
    line_.Append(text);
    if (needs_quotes) line_.Append('"');
    line_.Append(separator_);
    return true;
  }

  bool Add(Text bytes, ValueType type) {
    if (type == ValueType::kText) return AddText(bytes);
    if (!decimal_comma_) {
      PrintValue(bytes, type, line_);
      line_.Append(separator_);
      return true;
    }
    number_.Clear();
    PrintValue(bytes, type, number_);
    if (decimal_comma_) std::replace(number_.data(), number_.end(), '.', ',');
    return AddText(number_.view(), /*is_number=*/true);
  }

 private:
  char separator_;
  bool has_quotes_;
  bool guards_;
  bool decimal_comma_;
  std::array<bool, 256> is_special_{};
  detail::ByteBuilder line_;
  detail::ByteBuilder number_;
};

// It scans every column, since a scan of some would leave out the rows that have none of them.
class PrintRow : public mr::TableMapper<Text, mr::Null> {
 public:
  static constexpr bool kStateless = true;

  void Setup(Context& context) override {
    picker_.emplace(ParseColumns(context.config().Get(kColumnsProperty)));
    printer_.emplace(context.config());
  }

  void Map(const Row& row, Context& context) {
    printer_->Clear();
    for (size_t i = 0; i < picker_->columns().size(); ++i) {
      const ColumnSpec& column = picker_->columns()[i];
      std::optional<Text> value;
      if (!picker_->Pick(row, i, value))
        return context.BadRecord(picker_->DescribeMisfit(i, *value));
      if (!(value ? printer_->Add(*value, column.type) : printer_->AddText(""))) {
        return context.BadRecord(
            Concat(column.name(),
                   " holds the separator or a line end; export to a .csv file, which has quotes"));
      }
    }
    context.Write(printer_->line(), {});
  }

 private:
  std::optional<ColumnPicker> picker_;
  std::optional<RowPrinter> printer_;
};

struct Export {
  using Mapper = PrintRow;
};

void RunExport(const mr::Arguments& arguments) {
  if (arguments.inputs.size() != 1 || !mr::IsTable(arguments.inputs.front()) ||
      mr::IsTable(arguments.output)) {
    throw Error(ErrorCode::kUsage, "give table:NAME, and then a file or -");
  }
  mr::Job<Export> job(arguments.config);
  Config& config = job.config();
  const std::unique_ptr<Table> table =
      DefaultTableStore().Open(arguments.inputs.front().substr(mr::kTablePrefix.size()));
  if (!config.Has(kColumnsProperty)) config.Set(kColumnsProperty, FindColumns(*table));

  std::optional<char> separator;
  if (config.Has(mr::property::kFieldSeparator))
    separator = ParseSeparator(config.Get(mr::property::kFieldSeparator));
  if (arguments.output == mr::kStandardStream && !separator) separator = ',';
  const Dialect dialect = DialectOfFile(arguments.output, separator);
  config.Set(mr::property::kFieldSeparator, {&dialect.separator, 1})
      .Set(kQuotes, dialect.has_quotes ? "true" : "false");

  RowPrinter header(config);
  for (const ColumnSpec& column : ParseColumns(config.Get(kColumnsProperty))) {
    if (column.role == Use::kSkipped)
      throw Error(ErrorCode::kUsage, "an export's --columns cannot have -");
    // Finds an unknown family.
    if (column.role == Use::kCell) table->Read({.columns = {column.column}});
    if (!header.AddText(column.name()) && config.GetBool(mr::property::kHeader, false)) {
      throw Error(ErrorCode::kUsage,
                  Concat(Quote(column.name()), " cannot be in the header; export to a .csv file"));
    }
  }
  if (config.GetBool(mr::property::kHeader, false))
    config.Set(mr::property::kFirstLine, header.line());
  job.AddInputs(arguments.inputs).Run(arguments.output);
}

}  // namespace

int ExportMain(int argc, char** argv) {
  namespace property = mr::property;
  return mr::Main(
      argc, argv, RunExport,
      {"Writes the rows of IN, which is table:NAME, to one delimited file. - is CSV.",
       {{"--columns", std::string(kColumnsProperty),
         "Such as KEY,info:age:int (default: all, as text)", "SPEC"},
        {"--separator", std::string(property::kFieldSeparator),
         "What is between fields (default: by the file's name)", "CHAR"},
        {"--header", std::string(property::kHeader), "Start with the columns' names", ""},
        {"--decimal-comma", std::string(kDecimalCommaProperty), "Write one and a half as 1,5", ""},
        {"--raw", std::string(mr::property::kRawFields),
         "Put no apostrophe before text such as =A1", ""}},
       Config().Set(property::kOneFile, "true").Set(property::kRunner, "local")});
}

}  // namespace tusk::jobs
