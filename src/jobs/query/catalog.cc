#include "jobs/query/catalog.h"

#include <algorithm>

#include "mr/formats/file_input.h"
#include "text/unicode.h"
#include "tusk/table.h"

namespace tusk::jobs::query {
namespace {

std::string InLowerCase(Text text) {
  std::string lower;
  Lowercase(text, lower);
  return lower;
}

std::unique_ptr<Table> OpenTable(Text input) {
  return DefaultTableStore().Open(input.substr(mr::kTablePrefix.size()));
}

}  // namespace

Column Catalog::Resolve(const Reference& reference) {
  const auto refuse = [](Text cause) { return Error(ErrorCode::kUsage, cause); };
  if (inputs_[kS].empty() && (reference.side == kS || reference.likelier_side == kS))
    throw refuse("there is no S; give it as S=IN");
  if (reference.side || inputs_[kS].empty()) {
    const size_t side = reference.side.value_or(kR);
    if (const auto source = Find(side, reference, /*looks=*/false)) return {side, *source};
    throw refuse(Concat("no row of ", Escape(inputs_[side].front()), " has this column"));
  }
  const size_t first = reference.likelier_side.value_or(kR);
  const auto source = Find(first, reference, /*looks=*/true);
  if (source && reference.likelier_side) return {first, *source};
  const auto other = Find(1 - first, reference, /*looks=*/true);
  if (source.has_value() != other.has_value())
    return source ? Column{first, *source} : Column{1 - first, *other};
  throw refuse(source ? Concat("this may be in either input; write R.", Escape(reference.name),
                               " or S.", Escape(reference.name))
                      : "neither input has a column of this name");
}

std::optional<std::string> Catalog::Find(size_t side, const Reference& reference, bool looks) {
  if (IsTable(side)) return FindInTable(side, reference);
  if (reference.place) return Concat("#", *reference.place);
  const std::string name = InLowerCase(Trim(reference.name));
  const auto header = looks ? mr::PeekAtHeader(config_, inputs_[side].front()) : std::nullopt;
  if (header && std::ranges::count(*header, name) == 0) return std::nullopt;
  return Concat("=", name);
}

std::optional<std::string> Catalog::FindInTable(size_t side, const Reference& reference) {
  const std::unique_ptr<Table> table = OpenTable(inputs_[side].front());
  const auto has_row = [&table](std::vector<std::string> columns) {
    RowBatch batch;
    return table->Read({.limit = 1, .columns = std::move(columns)})->Next(batch);
  };
  if (!has_row({})) return "KEY";  // Any column will do for no rows.
  if (reference.place == 0U) return "KEY";
  if (reference.place) {
    const std::vector<ColumnSpec>& columns = TableColumns(side);
    if (*reference.place >= columns.size()) return std::nullopt;
    return columns[*reference.place].Item();
  }
  const Text family = Cut(reference.name, ':').head;
  if (family == "KEY" || (family != reference.name && table->Schema().families.contains(family))) {
    const ColumnSpec column = ParseColumns(reference.name).front();
    if (column.role == ColumnSpec::Role::kCell && !has_row({column.column})) return std::nullopt;
    return column.Item();
  }
  // A qualifier alone, perhaps with a type.
  const Halves name = Cut(reference.name, ':');
  std::optional<std::string> found;
  for (const ColumnSpec& column : TableColumns(side)) {
    if (InLowerCase(Cut(column.column, ':').tail) != InLowerCase(name.head)) continue;
    if (found)
      throw Error(ErrorCode::kUsage, "several columns have this name; write FAMILY:QUALIFIER");
    found = ParseColumns(Concat(column.Item(), name.found ? ":" : "", name.tail)).front().Item();
  }
  return found;
}

const std::vector<ColumnSpec>& Catalog::TableColumns(size_t side) {
  std::optional<std::vector<ColumnSpec>>& columns = table_columns_[side];
  return columns ? *columns
                 : columns.emplace(ParseColumns(FindColumns(*OpenTable(inputs_[side].front()))));
}

uint64_t Catalog::SizeOf(size_t side) const {
  constexpr uint64_t kRangeSize = uint64_t{1} << 20;
  if (IsTable(side))
    return OpenTable(inputs_[side].front())->RangeStarts(kRangeSize).size() * kRangeSize;
  uint64_t size = 0;
  for (const std::string& input : inputs_[side]) {
    for (const mr::Split& split : mr::NewInputFormat(config_)->Splits({{input, 0}}))
      size += split.weight;
  }
  return size;
}

}  // namespace tusk::jobs::query
