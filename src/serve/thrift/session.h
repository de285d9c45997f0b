#pragma once

// HBase's Thrift 1 service. The numbers of fields are those of Hbase.thrift.

#include <chrono>
#include <map>

#include "serve/thrift/protocol.h"
#include "tusk/table.h"

namespace tusk::serve::thrift {

struct OpenScanner {
  std::unique_ptr<Scanner> scanner;
  size_t cells_per_result = SIZE_MAX;
  bool sorts_columns = false;
  std::chrono::steady_clock::time_point used{};
  RowBatch batch{};
  std::span<const Row> rest{};  // Of the batch.
  size_t cells_given = 0;       // Of the first of those.
};

// What one connection has open.
class Session {
 public:
  Session(TableStore& store, std::chrono::seconds idle_limit)
      : store(store), idle_limit_(idle_limit) {}

  Reply Answer(const Message& request);

  Table& TableNamed(const std::string& name);
  int32_t Keep(OpenScanner scanner);
  // Each throws kUsage if it has been closed, or has expired.
  OpenScanner& Find(int64_t id);
  void Close(int64_t id);

  TableStore& store;

 private:
  std::chrono::seconds idle_limit_;
  std::string table_name_;
  std::unique_ptr<Table> table_;
  std::map<int64_t, OpenScanner> scanners_;
  int32_t opened_ = 0;
};

// The service's methods come in families, whose names say which arguments they have.
class Call {
 public:
  Call(Session& session, const Message& request, Reply& reply)
      : session(session), reply(reply), request_(request) {}

  bool Has(Text part) const { return request_.name.contains(part); }
  // The next argument.
  const Value& Take() { return request_.arguments[next_++]; }
  // An absent one, unless the name has that part.
  const Value& TakeIf(Text part) { return Has(part) ? Take() : request_.arguments[-1]; }
  Table& TakeTable() { return session.TableNamed(Take().bytes); }
  Reply& Return(Type type) const { return reply.Field(0, type); }

  Session& session;
  Reply& reply;

 private:
  const Message& request_;
  int16_t next_ = 1;
};

void GetCells(Call& call);
void GetRows(Call& call);
void OpenScan(Call& call);
void NextRows(Call& call);

void MutateRows(Call& call);
void DeleteAll(Call& call);
void IncrementOne(Call& call);
void IncrementMany(Call& call);
void AppendCells(Call& call);
void CheckAndPut(Call& call);

void ListTables(Call& call);
void CreateTable(Call& call);
void SetEnabled(Call& call);
void CheckAvailable(Call& call);
void DescribeFamilies(Call& call);
void DescribeRegions(Call& call);

}  // namespace tusk::serve::thrift
