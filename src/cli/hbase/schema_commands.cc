// The commands that take or show attributes.

#include <algorithm>
#include <array>

#include "base/strings.h"
#include "cli/hbase/commands.h"
#include "cli/hbase/splits.h"
#include "table/hbase/hbase.h"
#include "table/schema.h"
#include "tusk/numbers.h"

namespace tusk::cli::hbase {
namespace {

constexpr Text kOtherFamilyAttributes =
    "CACHE_BLOOMS_ON_WRITE CACHE_DATA_IN_L1 CACHE_DATA_ON_WRITE CACHE_INDEX_ON_WRITE "
    "COMPRESSION_COMPACT "
    "COMPRESSION_COMPACT_MAJOR COMPRESSION_COMPACT_MINOR COMPRESS_TAGS DFS_REPLICATION ENCRYPTION "
    "EVICT_BLOCKS_ON_CLOSE IN_MEMORY_COMPACTION IS_MOB MOB_COMPACT_PARTITION_POLICY MOB_THRESHOLD "
    "NEW_VERSION_BEHAVIOR PREFETCH_BLOCKS_ON_OPEN STORAGE_POLICY";
constexpr Text kTableAttributes =
    "COMPACTION_ENABLED COPROCESSOR DURABILITY ERASURE_CODING_POLICY FLUSH_POLICY MAX_FILESIZE "
    "MEMSTORE_FLUSHSIZE "
    "MERGE_ENABLED NORMALIZATION_ENABLED NORMALIZER_TARGET_REGION_COUNT "
    "NORMALIZER_TARGET_REGION_SIZE "
    "NORMALIZER_TARGET_REGION_SIZE_MB OWNER PRIORITY READONLY "
    "REGION_MEMSTORE_REPLICATION "
    "REGION_REPLICATION SPLIT_ENABLED SPLIT_POLICY coprocessor";
constexpr Text kInCapitals =
    "BLOOMFILTER COMPRESSION DATA_BLOCK_ENCODING DURABILITY KEEP_DELETED_CELLS";
constexpr std::array<std::pair<Text, int64_t>, 4> kTimeUnits = {
    {{"DAY", 86'400}, {"HOUR", 3600}, {"MINUTE", 60}, {"SECOND", 1}}};

bool IsFamilyAttribute(Text name) {
  return ListHas(kOtherFamilyAttributes, ' ', name) ||
         std::ranges::count(table::kFamilyDefaults, name, &std::pair<Text, Text>::first) > 0;
}

bool IsTableAttribute(Text name) { return ListHas(kTableAttributes, ' ', name); }

// Seconds, from a number, FOREVER, or words such as "1 DAY 2 HOURS". Anything else is left to be
// refused.
std::string ParseTtl(const std::string& text) {
  const std::string upper = AsciiUppercase(Cut(text, '(').head);
  if (upper == "FOREVER") return std::to_string(table::kForever);
  const std::vector<Text> words = SplitList(upper, ' ');
  int64_t seconds = 0;
  for (size_t i = 0; i < words.size(); i += 2) {
    const int64_t amount = ParseInt(words[i]).value_or(-1);
    const auto* const unit = std::ranges::find_if(kTimeUnits, [&](const auto& u) {
      return i + 1 < words.size() && words[i + 1].starts_with(u.first);
    });
    if (amount < 0 || amount > INT32_MAX || unit == kTimeUnits.end()) return text;
    seconds += amount * unit->second;
  }
  return std::to_string(seconds);
}

std::string ShowTtl(Text text) {
  const int64_t seconds = ParseInt(text).value();
  if (seconds == table::kForever) return "FOREVER";
  const auto amount = [](int64_t count, Text unit) {
    return Concat(count, " ", unit, count == 1 ? "" : "S");
  };
  std::vector<std::string> parts;
  for (int64_t left = seconds; const auto& [unit, size] : kTimeUnits) {
    if (left >= size) parts.push_back(amount(left / size, unit));
    left %= size;
  }
  return Concat(amount(seconds, "SECOND"), seconds < 60 ? "" : Concat(" (", Join(parts, " "), ")"));
}

std::string ShowSize(Text text) {
  constexpr std::array<Text, 5> kUnits = {"B", "KB", "MB", "GB", "TB"};
  int64_t left = ParseInt(text).value_or(0);
  if (left < 1024) return Concat(text, " B");
  std::vector<std::string> parts;
  for (size_t unit = kUnits.size(); unit-- > 0; left %= int64_t{1} << (10 * unit)) {
    if (left >> (10 * unit) > 0) parts.push_back(Concat(left >> (10 * unit), kUnits.at(unit)));
  }
  return Concat(text, " B (", Join(parts, " "), ")");
}

std::string Pair(Text name, Text value) {
  return Concat(name, " => '", ToStringBinary(value), "'");
}

std::string KnownPair(Text name, Text value) {
  if (name == "TTL") return Pair(name, ShowTtl(value));
  return Pair(name, ListHas("BLOCKSIZE MAX_FILESIZE MEMSTORE_FLUSHSIZE", ' ', name)
                        ? ShowSize(value)
                        : value);
}

// Those that HBase knows, and then the others as metadata. `shown` have been shown already.
std::vector<std::string> ShowAttributes(const TableAttributes& attributes, bool (*is_known)(Text),
                                        Text shown = {}) {
  std::vector<std::string> pairs;
  std::vector<std::string> metadata;
  for (const auto& [name, value] : attributes) {
    if (ListHas(shown, ' ', name)) continue;
    is_known(name) ? pairs.push_back(KnownPair(name, value))
                   : metadata.push_back(Pair(Concat("'", ToStringBinary(name), "'"), value));
  }
  if (!metadata.empty()) pairs.push_back(Concat("METADATA => {", Join(metadata, ", "), "}"));
  return pairs;
}

std::string ShowFamily(Text name, const TableAttributes& attributes) {
  std::vector<std::string> pairs = {Pair("NAME", name)};
  std::string shown;
  for (const auto& [key, usual] : table::kFamilyDefaults) {
    const std::string value(attributes.contains(key) ? attributes.find(key)->second : usual);
    pairs.push_back(KnownPair(key, value));
    shown += Concat(key, " ");
  }
  std::ranges::move(ShowAttributes(attributes, IsFamilyAttribute, shown),
                    std::back_inserter(pairs));
  return Concat("{", Join(pairs, ", "), "}");
}

void SetAttributes(Call& call, const Value& hash, bool (*is_known)(Text),
                   TableAttributes& attributes) {
  for (const std::string& key : hash.keys) {
    const Value& value = hash[key];
    if (key == "CONFIGURATION" || key == "METADATA" || key == "CONFIG") {
      for (const std::string& name : value.keys) attributes[name] = value[name].AsText();
    } else if (is_known(key)) {
      const std::string& text = value.AsText();
      attributes[key] = key == "TTL"                     ? ParseTtl(text)
                        : ListHas(kInCapitals, ' ', key) ? AsciiUppercase(text)
                                                         : text;
      if ((key == "ENCRYPTION" && !table::HbaseIsConfigured()) ||
          AsciiUppercase(key) == "COPROCESSOR")
        call.console.Line(Concat("tusk remembers ", key, ", but does not act on it"));
    } else if (key != "NAME" && key != "METHOD" && !ListHas(kSplitOptions, ' ', key)) {
      call.console.Line(Concat("Unknown argument ignored: ", Escape(key)));
    }
  }
}

// A family's name, a family's attributes, or the table's.
void ApplyArgument(Call& call, const Value& argument, TableSchema& schema) {
  if (!argument.is_hash()) {
    schema.families[argument.AsText()];
  } else if (argument["NAME"].is_nil() || argument["METHOD"].text == "table_att") {
    SetAttributes(call, argument, IsTableAttribute, schema.attributes);
  } else {
    SetAttributes(call, argument, IsFamilyAttribute, schema.families[argument["NAME"].AsText()]);
  }
}

template <class Map>
void EraseEach(const Value& names, Map& map, Text kind) {
  if (names.is_nil()) throw Error(ErrorCode::kUsage, "NAME parameter missing");
  for (const Value& name : names.AsList()) {
    if (map.erase(name.AsText()) == 0)
      throw Error(ErrorCode::kNotFound, Concat("Could not find ", kind, ": ", Escape(name.text)));
  }
}

}  // namespace

Value Create(Call& call) {
  TableSchema schema = {.name = call.name(), .families = {}};
  std::vector<std::string> splits;
  for (const Value& argument : call.arguments.subspan(1)) {
    for (const Value& item : argument.AsList()) {
      ApplyArgument(call, item, schema);
      std::ranges::move(SplitsIn(item), std::back_inserter(splits));
    }
  }
  Call::store().Create(schema, splits);
  call.console.Line("Created table " + schema.name);
  return {Value::Kind::kTable, schema.name};
}

Value Alter(Call& call) {
  TableSchema schema = Call::store().Describe(call.name());
  for (const Value& argument : call.arguments.subspan(1)) {
    const std::string& method = argument["METHOD"].AsText();
    if (method == "delete" || !argument["delete"].is_nil()) {
      EraseEach(argument[method == "delete" ? "NAME" : "delete"], schema.families, "column family");
    } else if (method == "table_att_unset" || method == "table_conf_unset") {
      EraseEach(argument["NAME"], schema.attributes, "attribute");
    } else if (method.empty() || method == "table_att") {
      ApplyArgument(call, argument, schema);
    } else {
      throw Error(ErrorCode::kUsage, Concat("Unknown method: ", Escape(method)));
    }
  }
  Call::store().Alter(schema);
  call.console.Line("Updating all regions with the new schema...\n1/1 regions updated.\nDone.");
  return {};
}

Value Describe(Call& call) {
  TableSchema schema = Call::store().Describe(call.name());
  schema.attributes.emplace("hbase.store.file-tracker.impl", "DEFAULT");
  const std::string attributes = Join(ShowAttributes(schema.attributes, IsTableAttribute), ", ");
  call.console.Line(Concat("Table ", schema.name, " is ", schema.enabled ? "ENABLED" : "DISABLED"));
  call.console.Line(Concat(schema.name, ", {TABLE_ATTRIBUTES => {", attributes, "}}"));
  call.console.Line("COLUMN FAMILIES DESCRIPTION");
  for (const auto& [name, family] : schema.families)
    call.console.Line(ShowFamily(name, family) + "\n");
  call.console.Footer(schema.families.size());
  call.console.Line("Quota is disabled");
  return {};
}

namespace {

TableAttributes AttributesOfNamespace(const std::string& name) {
  const auto namespaces = Call::store().Namespaces();
  if (!namespaces.contains(name)) table::RefuseUnknown("namespace", name);
  return namespaces.at(name);
}

void SetProperties(const Value& hash, TableAttributes& attributes) {
  if (!hash.is_hash()) hash.CheckKeys("");
  for (const std::string& key : hash.keys) {
    if (key != "METHOD") attributes[key] = hash[key].AsText();
  }
}

}  // namespace

Value CreateNamespace(Call& call) {
  TableAttributes attributes;
  SetProperties(call[1], attributes);
  Call::store().CreateNamespace(call.name(), attributes);
  return {};
}

Value AlterNamespace(Call& call) {
  TableAttributes attributes = AttributesOfNamespace(call.name());
  for (const Value& change : call.arguments.subspan(1)) {
    change["METHOD"].text == "unset" ? EraseEach(change["NAME"], attributes, "property")
                                     : SetProperties(change, attributes);
  }
  Call::store().AlterNamespace(call.name(), attributes);
  return {};
}

Value DescribeNamespace(Call& call) {
  std::vector<std::string> pairs = {Pair("NAME", call.name())};
  for (const auto& [name, value] : AttributesOfNamespace(call.name()))
    pairs.push_back(Pair(ToStringBinary(name), value));
  call.console.Line(Concat("DESCRIPTION\n{", Join(pairs, ", "), "}\nQuota is disabled"));
  return {};
}

}  // namespace tusk::cli::hbase
