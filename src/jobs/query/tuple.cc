#include "jobs/query/tuple.h"

#include <algorithm>

#include "base/strings.h"
#include "text/delimited.h"
#include "tusk/cells.h"
#include "tusk/error.h"

namespace tusk::jobs::query {
namespace {

[[gnu::noinline]] std::string DescribeBadNumber(Text label, Text text, Parsed parsed, char point) {
  const std::string what = Concat(Quote(text), " in ", label);
  if (parsed == Parsed::kNumberOrEmpty) return Concat(what, kDoubtfulPoint);
  if (parsed == Parsed::kTooLong)
    return Concat(what, " has more than ", Decimal::kMostDigits, " digits, or 3 in its exponent");
  Decimal other;
  const bool is_other_style =
      ParseDecimal(text, point == '.' ? ',' : '.', other) == Parsed::kNumberOrEmpty;
  return Concat(what, " is not a number", is_other_style ? DecimalCommaAdvice(point == ',') : "");
}

}  // namespace

std::vector<std::string> SourcesOf(const Query& query, size_t side) {
  std::vector<std::string> sources;
  for (const Column& column : query.columns) {
    if (column.side == side) sources.push_back(column.source);
  }
  return sources;
}

Tuple::Tuple(const Plan& plan, size_t side)
    : cells(plan.query.columns.size()),
      numbers(cells.size()),
      plan_(plan),
      side_(side),
      unescaped_(cells.size()) {
  const std::vector<Column>& columns = plan.query.columns;
  for (size_t i = 0; i < columns.size(); ++i) {
    if (columns[i].side != side) continue;
    columns_.push_back(i);
    if (columns[i].is_number) number_columns_.push_back(i);
  }
  for (const Selection& selection : plan.query.selections) {
    if (columns[selection.column].side == side) selections_.push_back(selection);
  }
}

Tuple::Verdict Tuple::Read(Text line, const Dialect& dialect) {
  if (!fields_.Split(line, dialect, dialect.needed)) return Refuse(std::string(Fields::kBadQuote));
  const size_t size = fields_.size();
  const bool fits = size == dialect.width && dialect.needed <= dialect.columns;
  const auto first = static_cast<uint8_t>(line.data()[line.data()[0] == '"' ? 1 : 0]);
  const bool may_be_blank =
      first <= '"' || first == static_cast<uint8_t>(dialect.separator) || line.empty();
  if (!fits || may_be_blank) [[unlikely]] {
    if (fields_.Split(line, dialect) && fields_.AreBlank()) return Verdict::kDropped;
    if (!fits) return RefuseShape(dialect, size);
  }
  doubts_points_ = dialect.doubts_points;
  const size_t* place = dialect.places.data();
  for (const size_t column : columns_) cells[column] = fields_[*place++];
  return Finish();
}

Tuple::Verdict Tuple::RefuseShape(const Dialect& dialect, size_t size) {
  const size_t columns = size == dialect.width ? dialect.columns : size;
  for (size_t i = 0; i < columns_.size(); ++i) {
    if (dialect.places[i] < columns) continue;
    return Refuse(Concat(plan_.query.columns[columns_[i]].label,
                         " is past the end of the row, whose last column is ", kSideNames[side_],
                         columns - 1));
  }
  return Refuse(
      Concat("the row has ", size, " fields, and the file's others have ", dialect.width));
}

Tuple::Verdict Tuple::Read(const Row& row) {
  if (columns_.empty()) return Verdict::kKept;
  if (!picker_) picker_.emplace(ParseColumns(Join(SourcesOf(plan_.query, side_), ",")));
  copies_.Clear();
  for (size_t i = 0; i < columns_.size(); ++i) {
    std::optional<Text> value;
    if (!picker_->Pick(row, i, value)) return Refuse(picker_->DescribeMisfit(i, *value));
    const size_t begin = copies_.size();
    const ValueType type = picker_->columns()[i].type;
    if (value) PrintValue(*value, type, copies_);
    if (type != ValueType::kText)
      std::replace(copies_.data() + begin, copies_.end(), '.', plan_.query.point);
    cells[columns_[i]] = copies_.view().substr(begin);
  }
  const char* copy = copies_.data();  // They may have moved.
  for (const size_t column : columns_) {
    cells[column] = {copy, cells[column].size()};
    copy += cells[column].size();
  }
  return Finish();
}

[[gnu::always_inline]] inline bool Tuple::ReadNumber(size_t column, Decimal& number) {
  const char point = plan_.query.point;
  const Parsed parsed = ParsePaddedDecimal(cells[column], point, number);
  if (parsed == Parsed::kNumberOrEmpty && !(doubts_points_ && MayGroupThousands(cells[column])))
      [[likely]] {
    return true;
  }
  Refuse(DescribeBadNumber(plan_.query.columns[column].label, cells[column], parsed, point));
  return false;
}

[[gnu::always_inline]] inline Tuple::Verdict Tuple::Finish() {
  for (const Selection& selection : selections_) {
    int order = 0;
    if (selection.number.empty()) {
      order = std::clamp(cells[selection.column].compare(selection.text), -1, 1);
    } else {
      Decimal& number = numbers[selection.column];
      if (!ReadNumber(selection.column, number)) return Verdict::kBad;
      if (number.empty()) return Verdict::kDropped;
      order = Compare(number, selection.number);
    }
    if (!selection.passes[order + 1]) return Verdict::kDropped;
  }
  for (const size_t column : number_columns_) {
    if (!ReadNumber(column, numbers[column])) return Verdict::kBad;
  }
  return Verdict::kKept;
}

Tuple::Verdict Tuple::Refuse(std::string fault) {
  fault_ = std::move(fault);
  return Verdict::kBad;
}

void Tuple::ThrowTooFar() {
  throw Error(ErrorCode::kLimit, "min and max need files under 1 TiB, and under 8 million splits");
}

void Tuple::PackPosition(mr::TextBuilder& out) const {
  out.Append('\t');
  out.set_end(detail::WriteUnsigned(out.Reserve(detail::kMaxNumberSize), positions[side_]));
}

void Tuple::UnpackCarried(size_t side, Text& packed) {
  for (const size_t column : plan_.carried[side]) {
    cells[column] = Unescape(TakeField(packed), unescaped_[column]);
    if (plan_.query.columns[column].is_number)
      ParsePaddedDecimal(cells[column], plan_.query.point, numbers[column]);
  }
  if (plan_.needs_position[side]) positions[side] = ParseInt(TakeField(packed)).value_or(0);
}

}  // namespace tusk::jobs::query
