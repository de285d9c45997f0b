#pragma once

#include <functional>

#include "table/filter.h"

namespace tusk::table {

using Test = std::function<bool(Text)>;

// The arguments of one filter. Each method throws kUsage, showing `form`, if they do not fit.
class FilterArguments {
 public:
  struct Compared {
    Comparison comparison;
    std::string kind;  // Such as "binary".
    std::string operand;
  };

  FilterArguments(const FilterSyntax& syntax, Text form) : syntax_(syntax), form_(form) {}

  size_t size() const { return syntax_.arguments.size(); }
  std::string Bytes(size_t index) const;
  int64_t Number(size_t index) const;
  bool Flag(size_t index, bool fallback) const;
  // Each reads an operator, and then a comparator such as 'binary:abc'.
  Compared Compare(size_t index) const;
  Test Comparator(size_t index) const;
  [[noreturn]] void Fail() const;

 private:
  const FilterSyntax::Argument& At(size_t index) const;

  const FilterSyntax& syntax_;
  Text form_;
};

}  // namespace tusk::table
