#pragma once

// HBase's encodings of cells, names and reads. Field numbers are those of hbase-protocol-shaded.

#include "base/proto.h"
#include "table/filter.h"
#include "table/selection.h"

namespace tusk::table::hbase {

// Reads what a server sent. Each method throws kCorrupt past the end.
class WireReader {
 public:
  explicit WireReader(Text bytes) : rest_(bytes) {}

  Text rest() const { return rest_; }
  Text Take(size_t size) {
    if (size > rest_.size()) Fail();
    const Text taken(rest_.data(), size);
    rest_.remove_prefix(size);
    return taken;
  }
  template <class Number>
  Number TakeNumber() {
    return FromBytes<Number>(Take(sizeof(Number)));
  }

  [[noreturn]] static void Fail();

 private:
  Text rest_;
};

// A stored message follows "PBUF".
Text AfterMark(Text bytes);

// Cells travel after a message, as KeyValues.
void AppendKeyValue(Text row, const Cell& cell, std::string& out);
// Returns its row.
Text TakeKeyValue(WireReader& in, Cell& cell);
// `owner` keeps the bytes alive.
RowBatch DecodeRows(Text key_values, std::shared_ptr<const void> owner);

ProtoWriter EncodeTableName(Text table);
std::string DecodeTableName(const ProtoReader& name);
ProtoWriter EncodeRegionName(Text region);
// HOST:PORT, from a ServerName.
std::string DecodeAddress(const ProtoReader& server);

ProtoWriter EncodeGet(Text row, const Scan& what);
// It takes its bounds from `range`, and its encoded filter, if any, from `filter`.
ProtoWriter EncodeScan(const Scan& scan, const RowRange& range, Text filter);

// Whether a server would give the cells that the filter means. If not, it must run here.
bool RunsOnServer(const FilterSyntax& syntax, bool reversed);
// The syntax must have passed MakeFilter.
ProtoWriter EncodeFilter(const FilterSyntax& syntax);
ProtoWriter EncodeComparator(Text kind, Text operand);

}  // namespace tusk::table::hbase
