#pragma once

// What the master says of tables, in tusk's terms.

#include "base/proto.h"
#include "fs/cluster/failover.h"
#include "tusk/table.h"

namespace tusk::table::hbase {

ProtoWriter EncodeSchema(const TableSchema& schema);
TableSchema DecodeSchema(const ProtoReader& message);

// As a repeated field of names and values.
void AddAttributes(uint32_t field, const TableAttributes& attributes, ProtoWriter& out);
TableAttributes AttributesIn(const ProtoReader& message, std::initializer_list<uint32_t> fields);

// As the embedded store would say it, where that has such an error.
[[noreturn]] void Rethrow(const ServerError& error);

}  // namespace tusk::table::hbase
