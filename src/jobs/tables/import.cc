#include <algorithm>

#include "base/strings.h"
#include "jobs/delimited_options.h"
#include "jobs/jobs.h"
#include "jobs/tables/column_spec.h"
#include "mr/formats.h"
#include "table/encoding.h"
#include "table/schema.h"
#include "text/delimited.h"
#include "tusk/table_job.h"

namespace tusk::jobs {
namespace {

using Use = ColumnSpec::Role;

// The places of the columns that make cells, in the order that a row stores them.
std::vector<size_t> CellOrder(const std::vector<ColumnSpec>& columns) {
  std::vector<size_t> order;
  for (size_t i = 0; i < columns.size(); ++i) {
    if (columns[i].role == Use::kCell) order.push_back(i);
  }
  std::ranges::sort(order, {}, [&](size_t i) { return table::ParseColumn(columns[i].column); });
  return order;
}

// A value is its row's origin, and then its cells.
class ParseRow : public mr::LineMapper<Text, Text> {
 public:
  static constexpr bool kStateless = true;

  void Setup(Context& context) override {
    columns_ = ParseColumns(context.config().Get(kColumnsProperty));
    key_ = std::ranges::find(columns_, Use::kKey, &ColumnSpec::role) - columns_.begin();
    order_ = CellOrder(columns_);
    decimal_comma_ = context.config().GetBool(kDecimalCommaProperty, false);
  }

  void Map(Line line, Context& context) {
    const Dialect& dialect = context.dialect();
    if (!fields_.Split(line.text, dialect)) return context.BadRecord(Fields::kBadQuote);
    const bool has_width = fields_.size() == dialect.width &&
                           (dialect.width == columns_.size() || fields_.AreBlank(columns_.size()));
    if ((!has_width || Trim(fields_[dialect.places[key_]]).empty()) && fields_.AreBlank()) return;
    if (!has_width) return context.BadRecord(DescribeWidth(dialect));

    char* const key =
        bytes_.Reserve<char>(line.text.size() + (columns_.size() + 2) * 3 * table::kLongestVarint);
    Text field;
    if (!Convert(key_, context, key, field)) return;
    if (field.empty() || field.size() > table::kLongestRow) {
      return context.BadRecord(
          Concat("the row key must have from 1 to ", table::kLongestRow, " bytes"));
    }
    char* const value = detail::CopyShort(key, field);
    const mr::Origin origin = context.origin();
    char* to = value;
    for (const uint64_t part : {origin.line, origin.piece, origin.split})
      to = table::PutVarint(to, part);
    for (size_t tag = 1; tag <= order_.size(); ++tag) {
      std::array<char, 8> number;
      if (!Convert(order_[tag - 1], context, number.data(), field)) return;
      if (field.size() > table::kLargestCell)
        return context.BadRecord("a cell may have at most 10 MiB");
      if (!field.empty()) to = table::PutText(table::PutVarint(to, tag), field);
    }
    context.WritePadded({key, value}, {value, to});
  }

 private:
  // Sets `bytes` to what is stored for the column, perhaps in `room`. Returns false if the row is
  // bad.
  [[gnu::always_inline]] bool Convert(size_t column, Context& context, char* room, Text& bytes) {
    const ValueType type = columns_[column].type;
    bytes = fields_[context.dialect().places[column]];
    if (type == ValueType::kText) return true;
    if (Trim(bytes).empty()) {
      bytes = {};
    } else if (EncodeValue(bytes, type, decimal_comma_, room)) {
      if (context.dialect().doubts_points && MayGroupThousands(bytes)) {
        context.BadRecord(Concat(Quote(bytes), " in ", columns_[column].name(), kDoubtfulPoint));
        return false;
      }
      bytes = {room, SizeOf(type)};
    } else {
      context.BadRecord(DescribeMisfit(columns_[column], bytes));
      return false;
    }
    return true;
  }

  std::string DescribeMisfit(const ColumnSpec& column, Text text) const {
    std::array<char, 8> unused;
    const bool is_other_style = EncodeValue(text, column.type, !decimal_comma_, unused.data());
    return Concat(Quote(text), " in ", column.name(), " does not fit the type ",
                  NameOf(column.type), is_other_style ? DecimalCommaAdvice(decimal_comma_) : "");
  }

  std::string DescribeWidth(const Dialect& dialect) const {
    if (fields_.size() == dialect.width)
      return Concat("the row has more than the ", columns_.size(), " fields of --columns");
    return Concat("the row has ", fields_.size(), " fields, and ",
                  dialect.width == columns_.size() ? "--columns has " : "the first has ",
                  dialect.width);
  }

  std::vector<ColumnSpec> columns_;
  size_t key_ = 0;
  std::vector<size_t> order_;
  bool decimal_comma_ = false;
  Fields fields_;
  detail::Buffer bytes_;
};

struct KeepFirst : mr::TableReducer<Text, Text> {
  static void Reduce(Text row, Values values, Context& context) {
    for (bool is_first = true; const Text value : values) {
      table::Unpacker in(value);
      const mr::Origin origin = {in.TakeVarint(), in.TakeVarint(), in.TakeVarint()};
      if (!std::exchange(is_first, false)) {
        context.BadRecord("an earlier row has the same key", origin);
      } else if (in.done()) {
        ++context.GetCounter("Import", "Rows with only a key, which store nothing");
      } else {
        context.Write(row, mr::Cells{in.rest()});
      }
    }
  }
};

struct Import {
  using Mapper = ParseRow;
  using Reducer = KeepFirst;
};

void RunImport(const mr::Arguments& arguments) {
  if (!mr::IsTable(arguments.output) || std::ranges::any_of(arguments.inputs, mr::IsTable)) {
    throw Error(ErrorCode::kUsage, "give files, and then table:NAME");
  }
  if (!arguments.config.Has(kColumnsProperty))
    throw Error(ErrorCode::kUsage, "give --columns, such as KEY,info:name,info:age:int");
  const std::vector<ColumnSpec> columns = ParseColumns(arguments.config.Get(kColumnsProperty));
  std::vector<std::string> names;
  for (const ColumnSpec& column : columns) names.push_back(column.column);
  std::vector<std::string> stored;
  for (const size_t place : CellOrder(columns)) stored.push_back(names[place]);
  if (std::ranges::count(columns, Use::kKey, &ColumnSpec::role) != 1 || stored.empty()) {
    throw Error(ErrorCode::kUsage, "--columns needs one KEY, and at least one FAMILY:QUALIFIER");
  }
  if (const auto twice = std::ranges::adjacent_find(stored); twice != stored.end()) {
    throw Error(ErrorCode::kUsage, Concat("--columns has ", Quote(*twice), " twice"));
  }

  mr::Job<Import> job(arguments.config);
  mr::SetList(job.config(), mr::property::kColumnNames, names);
  mr::SetList(job.config(), mr::property::kKnownColumns, stored);
  job.config()
      .Set(mr::property::kInputFormat, "DelimitedInputFormat")
      .Set(mr::property::kSortedRows, "true");
  job.config().SetInt(mr::property::kReducers, 1);
  job.AddInputs(arguments.inputs).Run(arguments.output);
}

}  // namespace

int ImportMain(int argc, char** argv) {
  return mr::Main(
      argc, argv, RunImport,
      {"Adds the rows of delimited files to OUT, which is table:NAME, all or none.",
       WithDelimitedOptions({{"--columns", std::string(kColumnsProperty),
                              "Each field's place, such as KEY,info:name,-,info:age:int", "SPEC"}}),
       Config().Set(mr::property::kRunner, "local")});
}

}  // namespace tusk::jobs
