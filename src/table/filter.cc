#include "table/filter.h"

#include <algorithm>
#include <array>
#include <set>

#include "base/strings.h"
#include "table/encoding.h"
#include "table/filter_arguments.h"

namespace tusk::table {
namespace {

using Cells = std::vector<Cell>;
using Made = std::unique_ptr<Filter>;

// `action` takes a row and its cells, and returns false once no later row can pass.
template <class Action>
Made FromAction(Action action) {
  class Simple final : public Filter {
   public:
    explicit Simple(Action action) : action_(std::move(action)) {}

    void Apply(Text row, Cells& cells) override {
      if (exhausted_) return cells.clear();
      exhausted_ = !action_(row, cells);
    }
    bool exhausted() const override { return exhausted_; }

   private:
    Action action_;
    bool exhausted_ = false;
  };
  return std::make_unique<Simple>(std::move(action));
}

template <class Edit>
Made Editing(Edit edit) {
  return FromAction([edit = std::move(edit)](Text row, Cells& cells) mutable {
    edit(row, cells);
    return true;
  });
}

template <class Predicate>
Made CellsWhere(Predicate passes) {
  return Editing([passes](Text /*row*/, Cells& cells) {
    std::erase_if(cells, [&](const Cell& cell) { return !passes(cell); });
  });
}

template <Text Cell::* kField>
Made FieldFilter(const FilterArguments& arguments, bool /*reversed*/) {
  return CellsWhere(
      [test = arguments.Comparator(0)](const Cell& cell) { return test(cell.*kField); });
}

// Keeps the rows that pass, and ends the scan at one that `is_past` them.
Made RowsWhere(const Test& passes, const Test& is_past) {
  return FromAction([=](Text row, Cells& cells) {
    if (!passes(row)) cells.clear();
    return !is_past(row);
  });
}

Made RowFilter(const FilterArguments& arguments, bool /*reversed*/) {
  return RowsWhere(arguments.Comparator(0), [](Text /*row*/) { return false; });
}

Made PrefixFilter(const FilterArguments& arguments, bool reversed) {
  const std::string prefix = arguments.Bytes(0);
  return RowsWhere(
      [=](Text row) { return row.starts_with(prefix); },
      [=](Text row) { return reversed ? row < prefix : row.substr(0, prefix.size()) > prefix; });
}

Made InclusiveStopFilter(const FilterArguments& arguments, bool reversed) {
  const auto is_past = [reversed, last = arguments.Bytes(0)](Text row) {
    return reversed ? row < last : row > last;
  };
  return RowsWhere(std::not_fn(is_past), is_past);
}

Made PageFilter(const FilterArguments& arguments, bool /*reversed*/) {
  return FromAction([left = arguments.Number(0)](Text /*row*/, Cells& cells) mutable {
    if (left == 0) cells.clear();
    return (left -= cells.empty() ? 0 : 1) > 0;
  });
}

Made KeyOnlyFilter(const FilterArguments& arguments, bool /*reversed*/) {
  // The values are views, so the lengths need a home that outlasts the rows.
  return Editing([gives_length = arguments.Flag(0, false),
                  lengths = std::make_shared<std::set<std::string>>()](Text /*row*/, Cells& cells) {
    for (Cell& cell : cells) {
      cell.value =
          gives_length
              ? Text(*lengths->insert(ToBytes(static_cast<int32_t>(cell.value.size()))).first)
              : "";
    }
  });
}

Made FirstCells(int64_t count) {
  return Editing(
      [count](Text /*row*/, Cells& cells) { cells.resize(std::min<size_t>(cells.size(), count)); });
}

Made ColumnPaginationFilter(const FilterArguments& arguments, bool /*reversed*/) {
  return Editing(
      [limit = arguments.Number(0), offset = arguments.Number(1)](Text /*row*/, Cells& cells) {
        cells.erase(std::ranges::unique(cells, {}, ColumnOf).begin(), cells.end());
        cells.erase(cells.begin(), cells.begin() + std::min(offset, std::ssize(cells)));
        cells.resize(std::min<size_t>(cells.size(), limit));
      });
}

Made ColumnPrefixFilter(const FilterArguments& arguments, bool /*reversed*/) {
  std::vector<std::string> prefixes;
  while (prefixes.size() < arguments.size()) prefixes.push_back(arguments.Bytes(prefixes.size()));
  return CellsWhere([prefixes](const Cell& cell) {
    return std::ranges::any_of(prefixes,
                               [&](Text prefix) { return cell.qualifier.starts_with(prefix); });
  });
}

Made ColumnRangeFilter(const FilterArguments& arguments, bool /*reversed*/) {
  return CellsWhere([least = arguments.Bytes(0), with_least = arguments.Flag(1, true),
                     most = arguments.Bytes(2),
                     with_most = arguments.Flag(3, true)](const Cell& cell) {
    const Text name = cell.qualifier;
    return (least.empty() || name > least || (with_least && name == least)) &&
           (most.empty() || name < most || (with_most && name == most));
  });
}

Made TimestampsFilter(const FilterArguments& arguments, bool /*reversed*/) {
  std::set<int64_t> times;
  for (size_t i = 0; i < arguments.size(); ++i) times.insert(arguments.Number(i));
  return CellsWhere([times](const Cell& cell) { return times.contains(cell.timestamp); });
}

auto IsInColumn(const FilterArguments& arguments) {
  return [family = arguments.Bytes(0), qualifier = arguments.Bytes(1)](const Cell& cell) {
    return cell.qualifier == qualifier && cell.family == family;
  };
}

Made ColumnValueFilter(const FilterArguments& arguments, bool /*reversed*/) {
  return CellsWhere([is_in_column = IsInColumn(arguments), test = arguments.Comparator(2)](
                        const Cell& cell) { return is_in_column(cell) && test(cell.value); });
}

template <bool kExcludes>
Made SingleColumnValueFilter(const FilterArguments& arguments, bool /*reversed*/) {
  return Editing([is_in_column = IsInColumn(arguments), test = arguments.Comparator(2),
                  needs_column = arguments.Flag(4, false),
                  newest_only = arguments.Flag(5, true)](Text /*row*/, Cells& cells) {
    const auto first = std::ranges::find_if(cells, is_in_column);
    const auto end = std::find_if_not(first, cells.end(), is_in_column);
    const bool passes = first == end
                            ? !needs_column
                            : std::any_of(first, newest_only ? first + 1 : end,
                                          [&](const Cell& cell) { return test(cell.value); });
    if (kExcludes) cells.erase(first, end);
    if (!passes) cells.clear();
  });
}

Made DependentColumnFilter(const FilterArguments& arguments, bool /*reversed*/) {
  const Test test =
      arguments.size() > 3 ? arguments.Comparator(3) : [](Text /*value*/) { return true; };
  return Editing([test, is_in_column = IsInColumn(arguments), drops = arguments.Flag(2, false)](
                     Text /*row*/, Cells& cells) {
    std::set<int64_t> times;
    for (const Cell& cell : cells) {
      if (is_in_column(cell) && test(cell.value)) times.insert(cell.timestamp);
    }
    std::erase_if(cells, [&](const Cell& cell) {
      return !times.contains(cell.timestamp) || (drops && is_in_column(cell));
    });
  });
}

struct Kind {
  Text name;
  Made (*make)(const FilterArguments& arguments, bool reversed);
  size_t least;
  size_t most;
  Text form;
};

constexpr Text kCompared = "=, 'binary:bytes'";
constexpr Text kOneColumn =
    "'family', 'qualifier', =, 'binary:value'[, filterIfMissing, latestVersionOnly]";
constexpr std::array kKinds = {
    Kind{"ColumnCountGetFilter",
         [](const FilterArguments& arguments, bool /*reversed*/) {
           return FirstCells(arguments.Number(0));
         },
         1, 1, "count"},
    Kind{"ColumnPaginationFilter", ColumnPaginationFilter, 2, 2, "limit, offset"},
    Kind{"ColumnPrefixFilter", ColumnPrefixFilter, 1, 1, "'prefix'"},
    Kind{"ColumnRangeFilter", ColumnRangeFilter, 4, 4, "'least', inclusive, 'greatest', inclusive"},
    Kind{"ColumnValueFilter", ColumnValueFilter, 4, 4, "'family', 'qualifier', =, 'binary:value'"},
    Kind{"DependentColumnFilter", DependentColumnFilter, 2, 5,
         "'family', 'qualifier'[, drop[, =, 'binary:value']]"},
    Kind{"FamilyFilter", FieldFilter<&Cell::family>, 2, 2, kCompared},
    Kind{"FirstKeyOnlyFilter",
         [](const FilterArguments& /*arguments*/, bool /*reversed*/) { return FirstCells(1); }, 0,
         0, ""},
    Kind{"InclusiveStopFilter", InclusiveStopFilter, 1, 1, "'row'"},
    Kind{"KeyOnlyFilter", KeyOnlyFilter, 0, 1, "[lengthAsValue]"},
    Kind{"MultipleColumnPrefixFilter", ColumnPrefixFilter, 1, SIZE_MAX, "'prefix', ..."},
    Kind{"PageFilter", PageFilter, 1, 1, "rows"},
    Kind{"PrefixFilter", PrefixFilter, 1, 1, "'prefix'"},
    Kind{"QualifierFilter", FieldFilter<&Cell::qualifier>, 2, 2, kCompared},
    Kind{"RowFilter", RowFilter, 2, 2, kCompared},
    Kind{"SingleColumnValueExcludeFilter", SingleColumnValueFilter<true>, 4, 6, kOneColumn},
    Kind{"SingleColumnValueFilter", SingleColumnValueFilter<false>, 4, 6, kOneColumn},
    Kind{"TimestampsFilter", TimestampsFilter, 0, SIZE_MAX, "timestamp, ..."},
    Kind{"ValueFilter", FieldFilter<&Cell::value>, 2, 2, kCompared},
};

using Operands = std::vector<std::shared_ptr<Filter>>;

Made All(const Operands& operands) {
  return FromAction([operands](Text row, Cells& cells) {
    for (const auto& operand : operands) operand->Apply(row, cells);
    return std::ranges::none_of(operands, &Filter::exhausted);
  });
}

Made Any(const Operands& operands) {
  return FromAction([operands](Text row, Cells& cells) {
    Cells passed;
    for (const auto& operand : operands) {
      Cells own = cells;
      operand->Apply(row, own);
      Cells both;
      std::ranges::set_union(passed, own, std::back_inserter(both), CellBefore);
      passed = std::move(both);
    }
    cells = std::move(passed);
    return !std::ranges::all_of(operands, &Filter::exhausted);
  });
}

// At the first cell that fails, SKIP drops its row, and WHILE drops the rest of the scan.
Made UntilAFailure(const std::shared_ptr<Filter>& operand, bool ends_scan) {
  return FromAction([=](Text row, Cells& cells) {
    const Cells all = cells;
    operand->Apply(row, cells);
    if (cells.size() == all.size()) return !operand->exhausted();
    const auto is_same = [](const Cell& kept, const Cell& original) {
      return !CellBefore(original, kept);
    };
    cells.erase(ends_scan ? std::ranges::mismatch(cells, all, is_same).in1 : cells.begin(),
                cells.end());
    return !ends_scan;
  });
}

}  // namespace

// NOLINTNEXTLINE(misc-no-recursion): the parser bounds the depth.
std::unique_ptr<Filter> MakeFilter(const FilterSyntax& syntax, bool reversed) {
  Operands operands;
  for (const FilterSyntax& operand : syntax.operands)
    operands.push_back(MakeFilter(operand, reversed));
  if (operands.size() == 1) return UntilAFailure(operands.front(), syntax.name == "WHILE");
  if (!operands.empty()) return syntax.name == "AND" ? All(operands) : Any(operands);

  const auto* const kind = std::ranges::find(kKinds, syntax.name, &Kind::name);
  if (kind == kKinds.end())
    throw Error(ErrorCode::kUsage, Concat("Filter Name ", Quote(syntax.name), " not supported"));
  const FilterArguments arguments(syntax, kind->form);
  if (arguments.size() < kind->least || arguments.size() > kind->most) arguments.Fail();
  return kind->make(arguments, reversed);
}  // NOLINT(clang-analyzer-cplusplus.NewDeleteLeaks): it loses track of a converted unique_ptr.

}  // namespace tusk::table
