// Filters as a RegionServer takes them: a Java class, and a message for its constructor.

#include "base/strings.h"
#include "table/filter_arguments.h"
#include "table/hbase/wire.h"
#include "tusk/numbers.h"

namespace tusk::table::hbase {
namespace {

ProtoWriter JavaObject(Text name, const ProtoWriter& fields) {
  return ProtoWriter().Bytes(1, Concat("org.apache.hadoop.hbase.filter.", name)).Message(2, fields);
}

// The operator goes in `field`, and the comparator in the next.
ProtoWriter WithComparison(ProtoWriter out, uint32_t field, const FilterArguments::Compared& by) {
  return out.Number(field, static_cast<uint8_t>(by.comparison))
      .Message(field + 1, EncodeComparator(by.kind, by.operand));
}

ProtoWriter ColumnTest(Text name, const FilterArguments& arguments) {
  ProtoWriter test =
      WithComparison(ProtoWriter().Bytes(1, arguments.Bytes(0)).Bytes(2, arguments.Bytes(1)), 3,
                     arguments.Compare(2));
  if (name == "ColumnValueFilter") return test;
  test.Flag(5, arguments.Flag(4, false)).Flag(6, arguments.Flag(5, true));
  return name == "SingleColumnValueFilter" ? test : ProtoWriter().Message(1, test);
}

ProtoWriter FieldsOf(Text name, const FilterArguments& arguments) {
  constexpr uint64_t kNoOperator = 6;
  const auto is_one_of = [name](Text names) { return ListHas(names, ' ', name); };
  if (is_one_of("FamilyFilter QualifierFilter RowFilter ValueFilter"))
    return ProtoWriter().Message(1, WithComparison({}, 1, arguments.Compare(0)));
  if (name.contains("ColumnValue")) return ColumnTest(name, arguments);
  ProtoWriter out;
  if (name == "KeyOnlyFilter") return out.Flag(1, arguments.Flag(0, false));
  if (name == "DependentColumnFilter") {
    out.Message(1, arguments.size() > 3 ? WithComparison({}, 1, arguments.Compare(3))
                                        : ProtoWriter().Number(1, kNoOperator));
    out.Bytes(2, arguments.Bytes(0)).Bytes(3, arguments.Bytes(1));
    return out.Flag(4, arguments.Flag(2, false));
  }
  if (name == "ColumnRangeFilter") {
    for (const uint32_t i : {0, 2}) {
      if (!arguments.Bytes(i).empty()) out.Bytes(i + 1, arguments.Bytes(i));
      out.Flag(i + 2, arguments.Flag(i + 1, true));
    }
    return out;
  }
  for (uint32_t i = 0; i < arguments.size(); ++i) {
    if (is_one_of("ColumnCountGetFilter ColumnPaginationFilter")) {
      out.Number(i + 1, std::min<int64_t>(arguments.Number(i), INT32_MAX / 2));
    } else if (is_one_of("PageFilter TimestampsFilter")) {
      out.Number(1, arguments.Number(i));
    } else {
      out.Bytes(1, arguments.Bytes(i));
    }
  }
  return out;
}

}  // namespace

ProtoWriter EncodeComparator(Text kind, Text operand) {
  constexpr uint64_t kDotMatchesAll = 32;
  const auto of_bytes = [](Text name, Text bytes) {
    return JavaObject(name, ProtoWriter().Message(1, ProtoWriter().Bytes(1, bytes)));
  };
  if (kind == "binary") return of_bytes("BinaryComparator", operand);
  if (kind == "binaryprefix") return of_bytes("BinaryPrefixComparator", operand);
  if (kind == "long") return of_bytes("LongComparator", ToBytes(ParseInt(operand).value()));
  ProtoWriter text = ProtoWriter().Bytes(1, operand);
  if (kind == "substring") return JavaObject("SubstringComparator", text);
  return JavaObject("RegexStringComparator", text.Number(2, kDotMatchesAll).Bytes(3, "UTF-8"));
}

// NOLINTBEGIN(misc-no-recursion): the parser bounds the depth.
bool RunsOnServer(const FilterSyntax& syntax, bool reversed) {
  constexpr Text kSeeking =
      "ColumnPaginationFilter ColumnPrefixFilter ColumnRangeFilter MultipleColumnPrefixFilter";
  // It would start afresh in each region, and after each failure.
  if (DependsOnEarlierRows(syntax)) return false;
  // It would see only about as many versions as are returned.
  if (ListHas("DependentColumnFilter SKIP", ' ', syntax.name) ||
      (syntax.name.starts_with("SingleColumn") && !FilterArguments(syntax, {}).Flag(5, true)))
    return false;
  // It would seek past cells that another operand wants.
  if (syntax.name == "OR" && reversed && Uses(syntax, kSeeking)) return false;
  // One that looks at a whole row would miss the cells that a later one seeks past.
  bool needs_whole_row = false;
  for (const FilterSyntax& operand : syntax.operands) {
    const bool seeks =
        Uses(operand, kSeeking) ||
        Uses(operand, "ColumnValueFilter FamilyFilter FirstKeyOnlyFilter QualifierFilter");
    if (!RunsOnServer(operand, reversed) || (needs_whole_row && seeks)) return false;
    needs_whole_row =
        needs_whole_row ||
        Uses(operand,
             "ColumnPaginationFilter SingleColumnValueExcludeFilter SingleColumnValueFilter");
  }
  return true;
}

ProtoWriter EncodeFilter(const FilterSyntax& syntax) {
  if (syntax.operands.empty())
    return JavaObject(syntax.name, FieldsOf(syntax.name, FilterArguments(syntax, {})));
  if (syntax.name == "SKIP" || syntax.name == "WHILE") {
    return JavaObject(syntax.name == "SKIP" ? "SkipFilter" : "WhileMatchFilter",
                      ProtoWriter().Message(1, EncodeFilter(syntax.operands.front())));
  }
  ProtoWriter list = ProtoWriter().Number(1, syntax.name == "AND" ? 1 : 2);
  for (const FilterSyntax& operand : syntax.operands) list.Message(2, EncodeFilter(operand));
  return JavaObject("FilterList", list);
}
// NOLINTEND(misc-no-recursion)

}  // namespace tusk::table::hbase
