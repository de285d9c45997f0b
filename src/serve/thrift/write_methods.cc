#include "base/strings.h"
#include "serve/thrift/session.h"

namespace tusk::serve::thrift {
namespace {

int64_t TimeOf(const Value& timestamp) { return timestamp ? timestamp.number : kNow; }

void Delete(Text column, int64_t timestamp, Mutation& mutation) {
  if (column.empty()) throw Error(ErrorCode::kUsage, "a delete names no column");
  column.contains(':') ? mutation.DeleteColumn(column, timestamp)
                       : mutation.DeleteFamily(column, timestamp);
}

// HBase's gateway refuses a put to a bare family in a batch, and drops one that comes alone.
void Put(Text column, Text value, int64_t timestamp, Mutation& mutation) {
  if (!column.contains(':'))
    throw Error(ErrorCode::kUsage, Concat("a put needs FAMILY:QUALIFIER, and not ", Quote(column)));
  mutation.Put(column, value, timestamp);
}

}  // namespace

void MutateRows(Call& call) {
  Table& table = call.TakeTable();
  const Value& first = call.Take();
  const Value& changes = call.Has("Rows") ? first : call.Take();
  const int64_t timestamp = TimeOf(call.TakeIf("Ts"));
  std::vector<Mutation> batch;
  const auto add = [&](const Value& row, const Value& list) {
    if (list.items.empty()) return;
    Mutation& mutation = batch.emplace_back(row.bytes);
    for (const Value& change : list.items) {
      if (change[1].number != 0) Delete(change[2].bytes, timestamp, mutation);
      if (change[1].number == 0) Put(change[2].bytes, change[3].bytes, timestamp, mutation);
    }
  };
  if (call.Has("Rows")) {
    for (const Value& row : first.items) add(row[1], row[2]);
  } else {
    add(first, changes);
  }
  if (!batch.empty()) table.Apply(batch);
}

void DeleteAll(Call& call) {
  Table& table = call.TakeTable();
  Mutation mutation(call.Take().bytes);
  if (call.Has("Row")) return table.Apply(mutation.DeleteRow(TimeOf(call.TakeIf("Ts"))));
  const Text column = call.Take().bytes;
  Delete(column, TimeOf(call.TakeIf("Ts")), mutation);
  table.Apply(mutation);
}

void IncrementOne(Call& call) {
  Table& table = call.TakeTable();
  const Text row = call.Take().bytes;
  const Text column = call.Take().bytes;
  call.Return(Type::kI64).I64(table.Increment(row, column, call.Take().number));
}

void IncrementMany(Call& call) {
  const Value& given = call.Take();
  for (const Value& each : call.Has("Rows") ? given.items : std::span(&given, 1))
    call.session.TableNamed(each[1].bytes).Increment(each[2].bytes, each[3].bytes, each[4].number);
}

void AppendCells(Call& call) {
  const Value& append = call.Take();
  // The stores append to one column at a time, so more would not be atomic.
  if (append[3].items.size() != 1 || append[4].items.size() != 1)
    throw Error(ErrorCode::kUnsupported, "tusk appends to one column in each call");
  Table& table = call.session.TableNamed(append[1].bytes);
  const std::string& column = append[3].items.front().bytes;
  const std::string value = table.Append(append[2].bytes, column, append[4].items.front().bytes);
  const RowBatch stored = table.Get(append[2].bytes, {.columns = {column}});
  call.Return(Type::kList).List(Type::kStruct, 1).Field(1, Type::kBytes).Bytes(value);
  call.reply.Field(2, Type::kI64)
      .I64(stored.cells.empty() ? 0 : stored.cells.front().timestamp)
      .EndStruct();
}

void CheckAndPut(Call& call) {
  Table& table = call.TakeTable();
  Mutation mutation(call.Take().bytes);
  Condition condition = {.column = call.Take().bytes};
  call.Take();  // There is no fourth.
  condition.value = call.Take().bytes;
  const Value& put = call.Take();
  Put(put[2].bytes, put[3].bytes, kNow, mutation);
  call.Return(Type::kBool).Bool(table.ApplyIf(condition, mutation));
}

}  // namespace tusk::serve::thrift
