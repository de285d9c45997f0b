#include "table/schema.h"

#include <algorithm>
#include <cctype>

#include "base/strings.h"
#include "tusk/numbers.h"

namespace tusk::table {
namespace {

[[noreturn]] void Refuse(Text cause) { throw Error(ErrorCode::kUsage, cause); }

int64_t NumberOf(const TableAttributes& attributes, Text name, int64_t least, int64_t fallback) {
  const auto found = attributes.find(name);
  if (found == attributes.end()) return fallback;
  const int64_t number = ParseInt(found->second).value_or(-1);
  if (number < least || number > INT32_MAX) {
    Refuse(Concat(name, " must be a whole number from ", least, " to ", INT32_MAX, ", not ",
                  Quote(found->second)));
  }
  return number;
}

bool IsOn(const TableAttributes& attributes, Text name) {
  const auto found = attributes.find(name);
  return found != attributes.end() && ListHas("true ttl", ' ', AsciiLowercase(found->second));
}

void CheckName(Text name, Text kind, Text punctuation) {
  const auto is_allowed = [&](unsigned char byte) {
    return byte >= 0x80 || std::isalnum(byte) != 0 || byte == '_' ||
           punctuation.contains(static_cast<char>(byte));
  };
  if (!name.empty() && std::ranges::all_of(name, is_allowed) && !punctuation.contains(name.front()))
    return;
  Refuse(Concat("Illegal ", kind, " name ", Quote(name),
                ": it must be made of letters, digits and _",
                punctuation.empty() ? "" : ", with . or - after the first"));
}

}  // namespace

FamilyRules::FamilyRules(Text name, const TableAttributes& attributes)
    : name(name),
      versions(static_cast<uint32_t>(NumberOf(attributes, "VERSIONS", 1, 1))),
      min_versions(static_cast<uint32_t>(NumberOf(attributes, "MIN_VERSIONS", 0, 0))),
      ttl_ms(NumberOf(attributes, "TTL", 1, kForever) % kForever * 1000),
      keeps_deleted(IsOn(attributes, "KEEP_DELETED_CELLS")),
      deletes_at_once(IsOn(attributes, "NEW_VERSION_BEHAVIOR")) {
  CheckFamilyName(name);
  if (min_versions > versions) Refuse("MIN_VERSIONS cannot be more than VERSIONS");
}

TableRules::TableRules(TableSchema schema) : schema_(std::move(schema)) {
  schema_.name = CheckTableName(schema_.name);
  if (schema_.families.empty()) Refuse("Table must have at least one column family");
  for (const auto& [name, attributes] : schema_.families) {
    has_ttl_ = families_.emplace_back(name, attributes).ttl_ms > 0 || has_ttl_;
  }
}

const FamilyRules& TableRules::Family(Text name) const {
  for (const FamilyRules& family : families_) {
    if (family.name == name) return family;
  }
  std::vector<std::string> known;
  for (const FamilyRules& family : families_) known.push_back(Escape(family.name) + ":*");
  throw Error(ErrorCode::kNotFound,
              Concat("Unknown column family ", Quote(name), " in table ", schema_.name,
                     "! Valid column names: ", Join(known, ", ")));
}

void TableRules::CheckEnabled() const {
  if (!schema_.enabled) RefuseDisabledTable(schema_.name);
}

void TableRules::CheckDisabled() const {
  if (schema_.enabled) {
    throw Error(ErrorCode::kUnsupported,
                Concat("Table ", schema_.name, " is enabled. Disable it first."));
  }
}

void TableRules::CheckWritable() const {
  CheckEnabled();
  if (IsOn(schema_.attributes, "READONLY")) {
    throw Error(ErrorCode::kUnsupported, Concat("Table ", schema_.name, " is read only"));
  }
}

std::vector<Cell> TableRules::Spread(std::span<const Cell> cells) const {
  std::vector<Cell> spread;
  spread.reserve(cells.size());
  for (const Cell& cell : cells) {
    const bool is_for_all = IsForFamily(cell) && cell.family.empty();
    for (const FamilyRules& family : is_for_all ? families_ : std::span(&Family(cell.family), 1))
      spread.emplace_back(cell).family = family.name;
  }
  return spread;
}

std::string CheckTableName(Text name) {
  const auto [first, second, has_namespace] = Cut(name, ':');
  if (has_namespace) CheckNamespaceName(first);
  CheckName(has_namespace ? second : first, "table", ".-");
  return std::string(has_namespace && first == kDefaultNamespace ? second : name);
}

void CheckNamespaceName(Text name) { CheckName(name, "namespace", ""); }
void CheckSnapshotName(Text name) { CheckName(name, "snapshot", ".-"); }

void CheckFamilyName(Text name) {
  const auto is_banned = [](unsigned char byte) {
    return std::iscntrl(byte) != 0 || byte == ':' || byte == '/' || byte == '\\';
  };
  if (name.empty() || name.size() > INT8_MAX || name.front() == '.' ||
      std::ranges::any_of(name, is_banned)) {
    Refuse(Concat("Illegal column family name ", Quote(name),
                  ": it must have 1 to 127 bytes, no leading dot, and no :, / or \\"));
  }
}

Text NamespaceOf(Text table) {
  const Halves halves = Cut(table, ':');
  return halves.found ? halves.head : kDefaultNamespace;
}

void SortAsListed(std::vector<std::string>& tables) {
  std::ranges::sort(tables, {}, [](Text name) {
    return std::pair(NamespaceOf(name) != kDefaultNamespace, name);
  });
}

std::set<Text> CheckSplits(std::span<const std::string> splits) {
  const std::set<Text> rows(splits.begin(), splits.end());
  if (rows.size() < splits.size()) Refuse("All split keys must be unique");
  std::ranges::for_each(rows, CheckRowKey);
  return rows;
}

TableSchema SchemaForLoad(const std::string& name,
                          const std::set<std::string, std::less<>>& families) {
  if (families.empty()) {
    throw Error(ErrorCode::kUsage, "create the table", name,
                "there are no cells to name its families; create it first");
  }
  TableSchema schema = {.name = name, .families = {}};
  for (const std::string& family : families) schema.families[family];
  return schema;
}

void RefuseUnknown(Text kind, Text name) {
  throw Error(ErrorCode::kNotFound, Concat("Unknown ", kind, " ", Escape(name), "!"));
}

void RefuseExistingTable(Text name) {
  throw Error(ErrorCode::kExists, Concat("Table already exists: ", name, "!"));
}

void RefuseDisabledTable(Text name) {
  throw Error(ErrorCode::kUnsupported, Concat("Table ", name, " is disabled!"));
}

void RefuseOverflow() { throw Error(ErrorCode::kLimit, "the counter would overflow"); }

std::vector<Cell> CheckedCells(const Mutation& mutation) {
  CheckRowKey(mutation.row());
  std::vector<Cell> cells = mutation.cells();
  if (cells.empty()) Refuse("a mutation has no cells");
  for (const Cell& cell : cells) {
    CheckCell(mutation.row(), cell);
    if (IsForFamily(cell) && !cell.qualifier.empty())
      Refuse("a family is named without a qualifier");
  }
  return cells;
}

std::string NameOfTarget(const Cell& marker) {
  return IsForFamily(marker) ? std::string(marker.family)
                             : Concat(marker.family, ":", marker.qualifier);
}

void CheckRowKey(Text row) {
  if (row.empty() || row.size() > kLongestRow) {
    throw Error(ErrorCode::kLimit,
                Concat("Row length is ", row.size(), ", and must be from 1 to ", kLongestRow));
  }
}

void RefuseCell(Text row, const Cell& cell) {
  if (cell.timestamp < 0 || cell.ttl_ms < 0) Refuse("Timestamp and TTL cannot be negative");
  if (cell.qualifier.size() > kLongestQualifier) {
    throw Error(ErrorCode::kLimit,
                Concat("a qualifier may have at most ", kLongestQualifier, " bytes"));
  }
  throw Error(ErrorCode::kLimit,
              Concat("a cell of row ", Quote(row), " is larger than ", FormatBytes(kLargestCell)));
}

}  // namespace tusk::table
