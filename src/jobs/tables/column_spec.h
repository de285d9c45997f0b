#pragma once

// The --columns of import and export, such as "KEY:int,info:name,-,info:pay:float".

#include <optional>
#include <string>
#include <vector>

#include "tusk/detail/records.h"

namespace tusk {
struct Row;
class Table;
}  // namespace tusk

namespace tusk::jobs {

inline constexpr Text kColumnsProperty = "tusk.columns";
inline constexpr Text kDecimalCommaProperty = "tusk.fields.decimal-comma";

enum class ValueType : uint8_t { kText, kShort, kInt, kLong, kFloat, kDouble, kBoolean };

struct ColumnSpec {
  enum class Role : uint8_t { kCell, kKey, kSkipped };

  Role role = Role::kCell;
  std::string column{};  // As "family:qualifier".
  ValueType type = ValueType::kText;

  std::string name() const { return role == Role::kKey ? "KEY" : column; }
  // As ParseColumns takes it.
  std::string Item() const;
};

// Throws kUsage.
std::vector<ColumnSpec> ParseColumns(Text spec);

// The key, and then every column that any row has, as text. It reads the whole table.
std::string FindColumns(Table& table);

// Finds columns in one row after another.
class ColumnPicker {
 public:
  explicit ColumnPicker(std::vector<ColumnSpec> columns);

  const std::vector<ColumnSpec>& columns() const { return columns_; }

  // Sets `value` to that of columns()[index], if the row has one. Returns false if its size does
  // not fit the column's type.
  bool Pick(const Row& row, size_t index, std::optional<Text>& value);
  std::string DescribeMisfit(size_t index, Text value) const;

 private:
  struct Search {
    size_t colon = 0;
    size_t place = 0;  // A column is most often where it was in the last row.
  };

  std::vector<ColumnSpec> columns_;
  std::vector<Search> searches_;
};

// For the end of a message about a number that has the other decimal mark.
inline Text DecimalCommaAdvice(bool decimal_comma) {
  return decimal_comma ? ", with --decimal-comma"
                       : "; if its comma is a decimal mark, give --decimal-comma";
}

Text NameOf(ValueType type);
// Zero for text.
size_t SizeOf(ValueType type);

// Writes SizeOf(type) bytes, as HBase's Bytes class would. Returns false if the text does not fit.
bool EncodeValue(Text text, ValueType type, bool decimal_comma, char* to);
// `bytes` has the type's size. A float is printed in its shortest form that reads back the same.
void PrintValue(Text bytes, ValueType type, detail::ByteBuilder& out);

}  // namespace tusk::jobs
