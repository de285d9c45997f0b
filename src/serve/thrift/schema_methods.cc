#include "base/strings.h"
#include "serve/thrift/session.h"
#include "table/schema.h"
#include "tusk/numbers.h"

namespace tusk::serve::thrift {

void ListTables(Call& call) {
  const std::vector<std::string> names = call.session.store.Tables();
  call.Return(Type::kList).List(Type::kBytes, names.size());
  for (const Text name : names) call.reply.Bytes(name);
}

// What is left out has Thrift's default, which is not always HBase's.
void CreateTable(Call& call) {
  TableSchema schema = {.name = call.Take().bytes, .families = {}};
  for (const Value& family : call.Take().items) {
    const auto word = [&family](int16_t field) {
      return family[field] ? AsciiUppercase(family[field].bytes) : "NONE";
    };
    const auto flag = [&family](int16_t field) {
      return family[field].number != 0 ? "true" : "false";
    };
    schema.families[std::string(Cut(family[1].bytes, ':').head)] = {
        {"VERSIONS", Concat(family[2] ? family[2].number : 3)},
        {"COMPRESSION", word(3)},
        {"IN_MEMORY", flag(4)},
        {"BLOOMFILTER", word(5)},
        {"BLOCKCACHE", flag(8)},
        {"TTL", Concat(family[9].number > 0 ? family[9].number : table::kForever)}};
  }
  call.session.store.Create(schema);
}

void SetEnabled(Call& call) {
  const std::string& name = call.Take().bytes;
  const bool enables = call.Has("enable");
  if (call.session.store.Describe(name).enabled == enables) {
    throw Error(ErrorCode::kUsage, Concat("the table ", Quote(name), " is already ",
                                          enables ? "enabled" : "disabled"));
  }
  call.session.store.SetEnabled(name, enables);
}

void CheckAvailable(Call& call) {
  bool is_available = false;
  try {
    is_available = call.session.store.Describe(call.Take().bytes).enabled;
  } catch (const Error& error) {
    if (error.code() != ErrorCode::kNotFound) throw;
  }
  call.Return(Type::kBool).Bool(is_available);
}

void DescribeFamilies(Call& call) {
  TableSchema schema = call.session.store.Describe(call.Take().bytes);
  Reply& out = call.Return(Type::kMap).Map(Type::kBytes, Type::kStruct, schema.families.size());
  for (auto& [name, given] : schema.families) {
    TableAttributes& attributes = given;
    for (const auto& [key, usual] : table::kFamilyDefaults) attributes.emplace(key, usual);
    const auto number = [&](const char* key) {
      return static_cast<int32_t>(ParseInt(attributes[key]).value_or(0));
    };
    const auto flag = [&](const char* key) { return AsciiLowercase(attributes[key]) == "true"; };
    out.Bytes(name, ":").Field(1, Type::kBytes).Bytes(name, ":");
    out.Field(2, Type::kI32)
        .I32(number("VERSIONS"))
        .Field(3, Type::kBytes)
        .Bytes(attributes["COMPRESSION"]);
    out.Field(4, Type::kBool)
        .Bool(flag("IN_MEMORY"))
        .Field(5, Type::kBytes)
        .Bytes(attributes["BLOOMFILTER"]);
    out.Field(8, Type::kBool)
        .Bool(flag("BLOCKCACHE"))
        .Field(9, Type::kI32)
        .I32(number("TTL"))
        .EndStruct();
  }
}

// To its clients, this server has the whole table.
void DescribeRegions(Call& call) {
  const std::string name = call.session.store.Describe(call.Take().bytes).name;
  Reply& out = call.Return(Type::kList).List(Type::kStruct, 1);
  out.Field(1, Type::kBytes).Bytes("").Field(2, Type::kBytes).Bytes("").Field(3, Type::kI64).I64(1);
  out.Field(4, Type::kBytes)
      .Bytes(name, ",,1")
      .Field(6, Type::kBytes)
      .Bytes("localhost")
      .EndStruct();
}

}  // namespace tusk::serve::thrift
