#include "table/hbase/schemas.h"

#include "base/strings.h"
#include "table/hbase/wire.h"

namespace tusk::table::hbase {

void AddAttributes(uint32_t field, const TableAttributes& attributes, ProtoWriter& out) {
  for (const auto& [name, value] : attributes)
    out.Message(field, ProtoWriter().Bytes(1, name).Bytes(2, value));
}

TableAttributes AttributesIn(const ProtoReader& message, std::initializer_list<uint32_t> fields) {
  TableAttributes attributes;
  for (const uint32_t field : fields) {
    for (const Text pair : message.AllBytes(field))
      attributes.emplace(ProtoReader(pair).Bytes(1), ProtoReader(pair).Bytes(2));
  }
  return attributes;
}

// A server reads settings from attributes too, so those of a CONFIGURATION go back as attributes.
ProtoWriter EncodeSchema(const TableSchema& schema) {
  ProtoWriter out = ProtoWriter().Message(1, EncodeTableName(schema.name));
  AddAttributes(2, schema.attributes, out);
  for (const auto& [name, attributes] : schema.families) {
    ProtoWriter family = ProtoWriter().Bytes(1, name);
    AddAttributes(2, attributes, family);
    out.Message(3, family);
  }
  return out;
}

TableSchema DecodeSchema(const ProtoReader& message) {
  TableSchema schema = {.name = DecodeTableName(message.Message(1)),
                        .families = {},
                        .attributes = AttributesIn(message, {2, 4})};
  for (const Text each : message.AllBytes(3)) {
    const ProtoReader family(each);
    TableAttributes attributes = AttributesIn(family, {2, 3});
    std::erase_if(attributes, [](std::pair<Text, Text> attribute) {
      return std::ranges::count(kFamilyDefaults, attribute) > 0;
    });
    schema.families.emplace(family.Bytes(1), std::move(attributes));
  }
  // The master adds these, as it does a family's defaults, whenever they are left out.
  std::erase_if(schema.attributes, [](const auto& attribute) {
    return ListHas("hbase.store.file-tracker.impl=DEFAULT IS_META=false", ' ',
                   Concat(attribute.first, "=", attribute.second));
  });
  return schema;
}

void Rethrow(const ServerError& error) {
  using enum ErrorCode;
  const std::string& cause = error.cause();
  if (error.Is("TableNotFoundException")) RefuseUnknown("table", cause);
  if (error.Is("NamespaceNotFoundException")) RefuseUnknown("namespace", cause);
  if (error.Is("TableExistsException")) RefuseExistingTable(cause);
  if (error.Is("NamespaceExistException") || error.Is("SnapshotExistsException"))
    throw Error(kExists, cause);
  throw Error(cause.starts_with("Field is not a long") ? kBadValue : kIo, cause);
}

}  // namespace tusk::table::hbase
