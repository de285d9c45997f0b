#pragma once

// What a query asks for. docs/query.md states the clauses.

#include <array>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "jobs/query/decimal.h"

namespace tusk::jobs::query {

// The inputs.
inline constexpr size_t kR = 0;
inline constexpr size_t kS = 1;
inline constexpr Text kSideNames = "RS";

// A column as a clause writes it: by its place, or else by its name.
struct Reference {
  std::optional<size_t> side{};
  std::optional<size_t> likelier_side{};  // If both have the name.
  std::optional<uint32_t> place{};
  std::string name{};
};

struct Column {
  size_t side = kR;
  // In a file, as DelimitedOptions has it. In a table, an item of --columns.
  std::string source;
  std::string label{};     // As first written.
  bool is_number = false;  // It is summed, or its least or greatest is found.
};

// Places in Query::columns.
using Columns = std::vector<size_t>;

struct Selection {
  size_t column = 0;
  std::array<bool, 3> passes{};  // If the field is less than the constant, equal, or greater.
  std::string text{};
  Decimal number{};  // Empty if the constant is text.
};

enum class Function : uint8_t { kNone, kCountRows, kCount, kSum, kAverage, kLeast, kGreatest };

struct Result {
  Function function = Function::kNone;
  size_t column = 0;  // Unused in counting rows.
  std::string label{};
};

struct Query {
  enum class Shape : uint8_t { kRows, kGroups, kDistinct };

  Shape shape = Shape::kRows;
  std::vector<Column> columns;
  std::vector<Selection> selections;
  std::array<Columns, 2> join_keys;
  bool keeps_unmatched = false;
  Columns group_keys;
  std::vector<Result> results;  // Of res or distinct.
  char point = '.';

  bool joins() const { return !join_keys[kR].empty(); }
  // How many fields of an output line come before its results.
  size_t key_size() const {
    return shape == Shape::kRows ? join_keys[kR].size() : group_keys.size();
  }
  // The columns of the results that are not aggregates.
  Columns Listed() const;
};

// Throws kUsage if the inputs have no such column.
using Resolver = std::function<Column(const Reference& reference)>;

// Throws kUsage, with a mark under the mistake.
Query ParseQuery(const std::vector<std::string>& clauses, char point, const Resolver& resolve);

}  // namespace tusk::jobs::query
