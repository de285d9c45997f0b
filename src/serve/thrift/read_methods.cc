#include <algorithm>

#include "serve/thrift/session.h"

namespace tusk::serve::thrift {
namespace {

// As in HBase, a read at a timestamp sees only what is older.
Scan Selecting(const Value& columns, const Value& timestamp) {
  Scan scan = {.max_timestamp = timestamp ? timestamp.number : INT64_MAX};
  for (const Value& column : columns.items) scan.columns.push_back(column.bytes);
  return scan;
}

void WriteCell(const Cell& cell, Reply& out) {
  out.Field(1, Type::kBytes).Bytes(cell.value).Field(2, Type::kI64).I64(cell.timestamp).EndStruct();
}

void WriteRow(const Row& row, bool as_list, Reply& out) {
  out.Field(1, Type::kBytes).Bytes(row.key);
  as_list ? out.Field(3, Type::kList).List(Type::kStruct, row.cells.size())
          : out.Field(2, Type::kMap).Map(Type::kBytes, Type::kStruct, row.cells.size());
  for (const Cell& cell : row.cells) {
    if (as_list) out.Field(1, Type::kBytes);
    out.Bytes(cell.family, ":", cell.qualifier);
    if (as_list) out.Field(2, Type::kStruct);
    WriteCell(cell, out);
    if (as_list) out.EndStruct();
  }
  out.EndStruct();
}

// Returns false at the end.
bool WriteNextRow(OpenScanner& open, Reply& out) {
  if (open.rest.empty()) {
    if (!open.scanner->Next(open.batch)) return false;
    open.rest = open.batch.rows;
  }
  const Row& row = open.rest.front();
  const size_t count = std::min(open.cells_per_result, row.cells.size() - open.cells_given);
  WriteRow({row.key, row.cells.subspan(open.cells_given, count)}, open.sorts_columns, out);
  open.cells_given = (open.cells_given + count) % row.cells.size();
  if (open.cells_given == 0) open.rest = open.rest.subspan(1);
  return true;
}

}  // namespace

void GetCells(Call& call) {
  Table& table = call.TakeTable();
  const Text row = call.Take().bytes;
  const std::string& column = call.Take().bytes;
  Scan what = Selecting({}, call.TakeIf("Ts"));
  what.columns = {column};
  if (call.Has("Ver"))
    what.versions = static_cast<uint32_t>(std::clamp<int64_t>(call.Take().number, 0, INT32_MAX));
  const RowBatch found = table.Get(row, what);
  call.Return(Type::kList).List(Type::kStruct, found.cells.size());
  for (const Cell& cell : found.cells) WriteCell(cell, call.reply);
}

void GetRows(Call& call) {
  Table& table = call.TakeTable();
  const Value& rows = call.Take();
  const Value& columns = call.TakeIf("Columns");
  const Scan what = Selecting(columns, call.TakeIf("Ts"));
  const size_t start = call.Return(Type::kList).List(Type::kStruct, 0).size();
  size_t count = 0;
  for (const Value& row : call.Has("Rows") ? rows.items : std::span(&rows, 1)) {
    const RowBatch found = table.Get(row.bytes, what);
    if (!found.rows.empty()) WriteRow(found.row(), /*as_list=*/false, call.reply);
    count += found.rows.size();
  }
  call.reply.SetCountBefore(start, count);
}

void OpenScan(Call& call) {
  Table& table = call.TakeTable();
  const Value& first = call.Take();
  OpenScanner open;
  Scan scan;
  if (call.Has("WithScan")) {
    scan = Selecting(first[4], first[3]);
    scan.start_row = first[1].bytes;
    scan.stop_row = first[2].bytes;
    scan.filter = first[6].bytes;
    scan.reversed = first[9].number != 0;
    if (first[7].number > 0) open.cells_per_result = first[7].number;
    open.sorts_columns = first[8].number != 0;
  } else {
    const Value& stop = call.TakeIf("Stop");
    const Value& columns = call.Take();
    scan = Selecting(columns, call.TakeIf("Ts"));
    (call.Has("Prefix") ? scan.prefix : scan.start_row) = first.bytes;
    scan.stop_row = stop.bytes;
  }
  scan.includes_stop =
      scan.start_row == scan.stop_row;  // HBase takes equal bounds for that one row.
  open.scanner = table.Read(scan);
  call.Return(Type::kI32).I32(call.session.Keep(std::move(open)));
}

void NextRows(Call& call) {
  const int64_t id = call.Take().number;
  const int64_t wanted = call.Has("List") ? call.Take().number : 1;
  OpenScanner& open = call.session.Find(id);
  const size_t start = call.Return(Type::kList).List(Type::kStruct, 0).size();
  int64_t count = 0;
  try {
    while (count < wanted && WriteNextRow(open, call.reply)) ++count;
  } catch (const Error&) {
    call.session.Close(id);  // Or the next call would leave out the rows that this one took.
    throw;
  }
  call.reply.SetCountBefore(start, count);
}

}  // namespace tusk::serve::thrift
