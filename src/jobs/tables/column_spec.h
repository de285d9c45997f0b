#pragma once

// The --columns of import and export, such as "KEY:int,info:name,-,info:pay:float".

#include <string>
#include <vector>

#include "tusk/detail/records.h"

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
};

// Throws kUsage.
std::vector<ColumnSpec> ParseColumns(Text spec);

Text NameOf(ValueType type);
// Zero for text.
size_t SizeOf(ValueType type);

// Writes SizeOf(type) bytes, as HBase's Bytes class would. Returns false if the text does not fit.
bool EncodeValue(Text text, ValueType type, bool decimal_comma, char* to);
// `bytes` has the type's size. A float is printed in its shortest form that reads back the same.
void PrintValue(Text bytes, ValueType type, detail::ByteBuilder& out);

}  // namespace tusk::jobs
