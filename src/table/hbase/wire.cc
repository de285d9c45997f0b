// A KeyValue, with big-endian integers:
//
//   size of the rest (32) | key's size (32) | value's size (32) | key | value
//   key: row's size (16) | row | family's size (8) | family | qualifier | timestamp (64) | kind (8)

#include "table/hbase/wire.h"

#include <algorithm>
#include <bit>
#include <set>

#include "base/strings.h"

namespace tusk::table::hbase {
namespace {

constexpr size_t kKeyEnding = sizeof(int64_t) + sizeof(CellKind);

// A Get and a Scan have the same fields, with other numbers.
struct ReadFields {
  uint32_t column;
  uint32_t attribute;
  uint32_t filter;
  uint32_t time_range;
  uint32_t versions;
};

void AddSelection(const Scan& scan, Text filter, ReadFields fields, ProtoWriter& out) {
  std::map<Text, std::set<Text>> qualifiers;
  for (const Text name : scan.columns)
    qualifiers[ParseColumn(name).family].insert(ParseColumn(name).qualifier);
  for (auto& [family, names] : qualifiers) {
    if (std::ranges::count(scan.columns, family) > 0) names.clear();
    ProtoWriter column = ProtoWriter().Bytes(1, family);
    for (const Text name : names) column.Bytes(2, name);
    out.Message(fields.column, column);
  }
  if (scan.raw)
    out.Message(fields.attribute, ProtoWriter().Bytes(1, "_raw_").Bytes(2, ToBytes(true)));
  if (!filter.empty()) out.Bytes(fields.filter, filter);
  out.Message(fields.time_range,
              ProtoWriter().Number(1, scan.min_timestamp).Number(2, scan.max_timestamp));
  out.Number(fields.versions, std::min<uint32_t>(scan.versions, INT32_MAX));
}

}  // namespace

void WireReader::Fail() { throw Error(ErrorCode::kCorrupt, "an answer from HBase is malformed"); }

Text AfterMark(Text bytes) {
  constexpr Text kMark = "PBUF";
  if (!bytes.starts_with(kMark)) WireReader::Fail();
  return bytes.substr(kMark.size());
}

void AppendKeyValue(Text row, const Cell& cell, std::string& out) {
  const size_t key = sizeof(uint16_t) + row.size() + sizeof(uint8_t) + cell.family.size() +
                     cell.qualifier.size() + kKeyEnding;
  const size_t rest = 2 * sizeof(uint32_t) + key + cell.value.size();
  out.resize(out.size() + sizeof(uint32_t) + rest);
  char* to = out.data() + out.size() - rest - sizeof(uint32_t);
  const auto put = [&to](Text text) { to = std::ranges::copy(text, to).out; };
  const auto put_number = [&to](auto number) {
    detail::Store(to, std::byteswap(number));
    to += sizeof number;
  };
  for (const size_t size : {rest, key, cell.value.size()}) put_number(static_cast<uint32_t>(size));
  put_number(static_cast<uint16_t>(row.size()));
  put(row);
  *to++ = static_cast<char>(cell.family.size());
  put(cell.family);
  put(cell.qualifier);
  put_number(static_cast<uint64_t>(cell.timestamp));
  *to++ = static_cast<char>(cell.kind);
  put(cell.value);
}

Text TakeKeyValue(WireReader& in, Cell& cell) {
  WireReader whole(in.Take(in.TakeNumber<uint32_t>()));
  const auto key_size = whole.TakeNumber<uint32_t>();
  const auto value_size = whole.TakeNumber<uint32_t>();
  WireReader key(whole.Take(key_size));
  cell.value = whole.Take(value_size);
  const Text row = key.Take(key.TakeNumber<uint16_t>());
  cell.family = key.Take(key.TakeNumber<uint8_t>());
  cell.qualifier = key.Take(key.rest().size() - kKeyEnding);
  cell.timestamp = key.TakeNumber<int64_t>();
  cell.kind = static_cast<CellKind>(key.TakeNumber<uint8_t>());
  return row;
}

RowBatch DecodeRows(Text key_values, std::shared_ptr<const void> owner) {
  size_t count = 0;
  for (WireReader in(key_values); !in.rest().empty(); ++count) in.Take(in.TakeNumber<uint32_t>());
  RowBatch batch = {.rows = {}, .cells = std::vector<Cell>(count), .owner = std::move(owner)};
  for (WireReader in(key_values); Cell& cell : batch.cells) {
    const Text key = TakeKeyValue(in, cell);
    if (batch.rows.empty() || batch.rows.back().key != key) batch.rows.push_back({key, {&cell, 0}});
    std::span<const Cell>& cells = batch.rows.back().cells;
    cells = {cells.data(), cells.size() + 1};
  }
  return batch;
}

ProtoWriter EncodeTableName(Text table) {
  return ProtoWriter().Bytes(1, NamespaceOf(table)).Bytes(2, table.substr(table.find(':') + 1));
}

std::string DecodeTableName(const ProtoReader& name) {
  return name.Bytes(1) == kDefaultNamespace ? std::string(name.Bytes(2))
                                            : Concat(name.Bytes(1), ":", name.Bytes(2));
}

ProtoWriter EncodeRegionName(Text region) { return ProtoWriter().Number(1, 1).Bytes(2, region); }

std::string DecodeAddress(const ProtoReader& server) {
  return Concat(server.Bytes(1), ":", server.Number(2));
}

ProtoWriter EncodeGet(Text row, const Scan& what) {
  const std::optional<FilterSyntax> filter = CheckScan(what);
  ProtoWriter get = ProtoWriter().Bytes(1, row);
  AddSelection(what, filter ? EncodeFilter(*filter).bytes() : "", {2, 3, 4, 5, 6}, get);
  return get;
}

ProtoWriter EncodeScan(const Scan& scan, const RowRange& range, Text filter) {
  constexpr uint64_t kReplySize = uint64_t{2} << 20;
  ProtoWriter out;
  AddSelection(scan, filter, {1, 2, 5, 6, 7}, out);
  // HBase refuses a bound longer than any row. No row lies between it and its longest prefix.
  const auto add_bound = [&out](bool is_start, Text row, bool includes) {
    out.Bytes(is_start ? 3 : 4, row.substr(0, kLongestRow));
    out.Flag(is_start ? 21 : 22, row.empty() ? is_start : includes == (row.size() <= kLongestRow));
  };
  add_bound(!scan.reversed, range.begin, /*includes=*/true);
  add_bound(scan.reversed, range.end, /*includes=*/false);
  if (scan.reversed) out.Flag(13, false);  // It cannot leave a family unread until it is needed.
  return out.Number(10, kReplySize).Flag(15, scan.reversed);
}

}  // namespace tusk::table::hbase
