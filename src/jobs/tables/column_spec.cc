#include "jobs/tables/column_spec.h"

#include <algorithm>
#include <array>
#include <bit>
#include <set>
#include <utility>

#include "base/strings.h"
#include "table/encoding.h"
#include "tusk/bytes.h"
#include "tusk/detail/print.h"
#include "tusk/error.h"
#include "tusk/table.h"

namespace tusk::jobs {
namespace {

struct TypeName {
  Text name;
  size_t size;
};

// In the order of ValueType.
constexpr std::array<TypeName, 7> kTypes = {{{"text", 0},
                                             {"short", 2},
                                             {"int", 4},
                                             {"long", 8},
                                             {"float", 4},
                                             {"double", 8},
                                             {"boolean", 1}}};

ColumnSpec ParseColumn(Text item) {
  item = TrimLines(item);
  if (item == "-") return {.role = ColumnSpec::Role::kSkipped};
  const auto [family, rest, has_colon] = Cut(item, ':');
  const bool is_key = family == "KEY" || family == "HBASE_ROW_KEY";
  const Halves halves =
      is_key ? Halves{.head = {}, .tail = rest, .found = has_colon} : Cut(rest, ':');
  const auto* const type =
      halves.found ? std::ranges::find(kTypes, halves.tail, &TypeName::name) : kTypes.begin();
  if (family.empty() || (!is_key && !has_colon) || type == kTypes.end()) {
    throw Error(ErrorCode::kUsage,
                Concat(Quote(item),
                       " must be KEY[:TYPE], FAMILY:QUALIFIER[:TYPE] or -, where TYPE is "
                       "text, short, int, long, float, double or boolean"));
  }
  return {
      .role = is_key ? ColumnSpec::Role::kKey : ColumnSpec::Role::kCell,
      .column = is_key ? "" : Concat(FromStringBinary(family), ":", FromStringBinary(halves.head)),
      .type = static_cast<ValueType>(type - kTypes.begin())};
}

template <class Number>
bool Store(std::optional<Number> number, char* to) {
  if (number)
    detail::Store(to,
                  std::byteswap(std::bit_cast<detail::UnsignedOfSize<sizeof(Number)>>(*number)));
  return number.has_value();
}

template <class Integer>
bool StoreInteger(Text text, char* to) {
  std::optional<int64_t> number = ParseInt(text);
  if (!number) {
    // Some programs write 7 as 7.0. But 7.000 may be seven thousand.
    const auto [whole, zeros, has_point] = Cut(Trim(text), '.');
    if (zeros.size() != 3 && zeros.find_first_not_of('0') == Text::npos) number = ParseInt(whole);
  }
  return number && std::in_range<Integer>(*number) &&
         Store<Integer>(static_cast<Integer>(*number), to);
}

}  // namespace

std::vector<ColumnSpec> ParseColumns(Text spec) {
  std::vector<ColumnSpec> columns;
  for (Halves rest = {.head = {}, .tail = spec, .found = true}; rest.found;) {
    rest = Cut(rest.tail, ',');
    columns.push_back(ParseColumn(rest.head));
  }
  return columns;
}

std::string ColumnSpec::Item() const {
  const auto escaped = [](Text name) {
    std::string text;
    for (const char byte : name) text += Concat("\\x", HexByte(byte));
    return text;
  };
  const table::Column parts = table::ParseColumn(column);
  return Concat(
      role == Role::kKey ? "KEY" : Concat(escaped(parts.family), ":", escaped(parts.qualifier)),
      type == ValueType::kText ? "" : Concat(":", NameOf(type)));
}

std::string FindColumns(Table& table) {
  constexpr size_t kMostColumns = 16'384;  // As in a spreadsheet.
  std::set<std::pair<std::string, std::string>> columns;
  const std::unique_ptr<Scanner> scanner = table.Read();
  for (RowBatch batch; scanner->Next(batch);) {
    std::span<const Cell> last;
    for (const Row& row : batch.rows) {
      if (table::HaveIdenticalColumns(std::exchange(last, row.cells), row.cells)) continue;
      for (const Cell& cell : row.cells) columns.emplace(cell.family, cell.qualifier);
    }
    if (columns.size() > kMostColumns) {
      throw Error(ErrorCode::kLimit, Concat("the table has more than ", kMostColumns,
                                            " columns; name those that you need"));
    }
  }
  std::string spec = "KEY";
  for (const auto& [family, qualifier] : columns)
    spec += Concat(",", ColumnSpec{.column = Concat(family, ":", qualifier)}.Item());
  return spec;
}

ColumnPicker::ColumnPicker(std::vector<ColumnSpec> columns) : columns_(std::move(columns)) {
  for (const ColumnSpec& column : columns_) searches_.push_back({.colon = column.column.find(':')});
}

bool ColumnPicker::Pick(const Row& row, size_t index, std::optional<Text>& value) {
  const ColumnSpec& column = columns_[index];
  value = row.key;
  if (column.role == ColumnSpec::Role::kCell) {
    Search& search = searches_[index];
    const Text name = column.column;
    const table::Column wanted = {name.substr(0, search.colon), name.substr(search.colon + 1)};
    const auto is_found = [&] {
      return search.place < row.cells.size() && table::ColumnOf(row.cells[search.place]) == wanted;
    };
    if (!is_found()) {
      search.place =
          std::ranges::lower_bound(row.cells, wanted, {}, table::ColumnOf) - row.cells.begin();
      if (!is_found()) value.reset();
    }
    if (value) value = row.cells[search.place].value;
  }
  return !value || column.type == ValueType::kText || value->size() == SizeOf(column.type);
}

std::string ColumnPicker::DescribeMisfit(size_t index, Text value) const {
  const ColumnSpec& column = columns_[index];
  return Concat(column.name(), " has ", value.size(), " bytes, and the type ", NameOf(column.type),
                " has ", SizeOf(column.type));
}

Text NameOf(ValueType type) { return kTypes[std::to_underlying(type)].name; }
size_t SizeOf(ValueType type) { return kTypes[std::to_underlying(type)].size; }

bool EncodeValue(Text text, ValueType type, bool decimal_comma, char* to) {
  if (type == ValueType::kInt) return StoreInteger<int32_t>(text, to);
  if (type == ValueType::kLong) return StoreInteger<int64_t>(text, to);
  if (type == ValueType::kShort) return StoreInteger<int16_t>(text, to);
  std::string copy;
  if (type == ValueType::kBoolean) {
    copy = AsciiLowercase(Trim(text));
    *to = copy == "true" || copy == "1" ? '\xff' : '\0';
    return *to != 0 || copy == "false" || copy == "0";
  }
  if (decimal_comma) {
    // A point may be between thousands.
    if (text.contains('.')) return false;
    std::ranges::replace(copy.assign(text), ',', '.');
    text = copy;
  }
  return type == ValueType::kFloat ? Store(ParseFloat(text), to) : Store(ParseDouble(text), to);
}

void PrintValue(Text bytes, ValueType type, detail::ByteBuilder& out) {
  const auto print = [&out](auto value) { detail::Print(value, {}, out); };
  switch (type) {
    case ValueType::kText:
      return out.Append(bytes);
    case ValueType::kShort:
      return print(FromBytes<int16_t>(bytes));
    case ValueType::kInt:
      return print(FromBytes<int32_t>(bytes));
    case ValueType::kLong:
      return print(FromBytes<int64_t>(bytes));
    case ValueType::kFloat:
      return print(FromBytes<float>(bytes));
    case ValueType::kDouble:
      return print(FromBytes<double>(bytes));
    case ValueType::kBoolean:
      return print(FromBytes<bool>(bytes));
  }
}

}  // namespace tusk::jobs
