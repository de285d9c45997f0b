#pragma once

// HBase's filter language. docs/tables.md lists the filters.

#include <memory>
#include <string>
#include <vector>

#include "tusk/table.h"

namespace tusk::table {

// A filter as it was written: a call such as PrefixFilter('a'), or AND, OR, SKIP or WHILE.
struct FilterSyntax {
  struct Argument {
    std::string text;
    bool is_quoted = false;
  };

  std::string name;
  std::vector<Argument> arguments;
  std::vector<FilterSyntax> operands;
};

// Throws kUsage, and says where the mistake is.
FilterSyntax ParseFilter(Text text);

// Whether it or any part of it has one of the names, which have spaces between.
bool Uses(const FilterSyntax& syntax, Text names);

// Whether what it does to a row depends on the rows before, so that a scan cannot be cut up.
inline bool DependsOnEarlierRows(const FilterSyntax& syntax) {
  return Uses(syntax, "WHILE PageFilter");
}

// Serves one scan, whose rows it sees in order.
class Filter {
 public:
  virtual ~Filter() = default;

  // Removes the cells that do not pass.
  virtual void Apply(Text row, std::vector<Cell>& cells) = 0;
  // Whether no later row can pass.
  virtual bool exhausted() const { return false; }
};

// Throws kUsage for an unknown filter, or the wrong arguments.
std::unique_ptr<Filter> MakeFilter(const FilterSyntax& syntax, bool reversed);

// Whether a result of Text::compare satisfies `comparison`.
bool Satisfies(int order, Comparison comparison);

}  // namespace tusk::table
