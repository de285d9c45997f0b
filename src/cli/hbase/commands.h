#pragma once

// The commands of `hbase shell`.

#include <functional>
#include <optional>

#include "cli/hbase/console.h"
#include "cli/hbase/value.h"
#include "tusk/table.h"

namespace tusk::cli::hbase {

// The release of HBase whose behaviour the shell follows.
inline constexpr Text kHbaseVersion = "2.6";

// One use of a command.
struct Call {
  // Nil past the last.
  const Value& operator[](size_t index) const;
  const std::string& name() const { return (*this)[0].AsText(); }
  static TableStore& store() { return DefaultTableStore(); }
  Table& OpenTable() { return *(table = store().Open(name())); }

  std::span<const Value> arguments;
  Console& console;
  std::function<std::optional<std::string>()> read_answer;  // To a question.
  std::unique_ptr<Table> table{};
};

struct Command {
  Text name;
  Value (*run)(Call& call);
  size_t least;
  size_t most;
  Text examples;  // For help, a line for each.
};

std::span<const Command> Commands();

Value Create(Call& call);
Value Alter(Call& call);
Value Describe(Call& call);
Value CreateNamespace(Call& call);
Value AlterNamespace(Call& call);
Value DescribeNamespace(Call& call);

Value Put(Call& call);
Value Delete(Call& call);
Value DeleteAll(Call& call);
Value Increment(Call& call);
Value Append(Call& call);

Value Get(Call& call);
Value ScanRows(Call& call);
Value Count(Call& call);
Value GetCounter(Call& call);

// "family:qualifier" or "family", without any formatter after a second colon.
std::string ColumnName(const Value& column);

}  // namespace tusk::cli::hbase
