#include "base/strings.h"
#include "cli/hbase/commands.h"

namespace tusk::cli::hbase {
namespace {

// What may follow a command's other arguments: a timestamp, and a hash.
struct Extras {
  Extras(const Call& call, size_t first, Text keys)
      : options(call[call[first].is_hash() ? first : first + 1]) {
    if (!call[first].is_hash() && !call[first].is_nil()) timestamp = call[first].AsInteger();
    options.CheckKeys(keys);
  }

  const Value& options;
  int64_t timestamp = kNow;
};

Value Remove(Call& call, bool all_versions) {
  const int64_t timestamp = Extras(call, 3, "").timestamp;
  const std::string column = ColumnName(call[2]);
  const bool is_family = !column.contains(':');
  const auto mutation_of = [&](Text row) {
    Mutation mutation(row);
    if (all_versions)
      return is_family ? mutation.DeleteFamily(column, timestamp)
                       : mutation.DeleteColumn(column, timestamp);
    // With no time, HBase would delete nothing. What a put to the bare family made is surely meant.
    return is_family && timestamp != kNow ? mutation.DeleteFamilyVersion(column, timestamp)
                                          : mutation.DeleteVersion(column, timestamp);
  };
  Table& table = call.OpenTable();
  if (!call[1].is_hash()) {
    table.Apply(mutation_of(call[1].AsText()));
    return {};
  }

  call[1].CheckKeys("ROWPREFIXFILTER CACHE");
  if (call[1]["ROWPREFIXFILTER"].is_nil())
    throw Error(ErrorCode::kUsage, "give a row, or {ROWPREFIXFILTER => 'prefix'}");
  Scan scan = {.prefix = call[1]["ROWPREFIXFILTER"].AsText(),
               .limit = 10'000,
               .filter = "FirstKeyOnlyFilter()"};
  while (true) {
    std::vector<Mutation> batch;
    {
      const std::unique_ptr<Scanner> scanner = table.Read(scan);
      for (RowBatch rows; scanner->Next(rows);) {
        for (const Row& row : rows.rows) batch.push_back(mutation_of(row.key));
      }
    }
    if (batch.empty()) return {};
    table.Apply(batch);
    scan.start_row = batch.back().row() + '\0';
  }
}

}  // namespace

std::string ColumnName(const Value& column) {
  const auto [family, rest, has_qualifier] = Cut(column.AsText(), ':');
  return has_qualifier ? Concat(family, ":", Cut(rest, ':').head) : std::string(family);
}

Value Put(Call& call) {
  const Extras extras(call, 4, "ATTRIBUTES TTL");
  const int64_t ttl_ms = extras.options["TTL"].is_nil() ? 0 : extras.options["TTL"].AsInteger();
  call.OpenTable().Apply(Mutation(call[1].AsText())
                             .Put(ColumnName(call[2]), call[3].AsText(), extras.timestamp, ttl_ms));
  return {};
}

Value Delete(Call& call) { return Remove(call, /*all_versions=*/call[2].AsText().empty()); }
Value DeleteAll(Call& call) { return Remove(call, /*all_versions=*/true); }

Value Increment(Call& call) {
  const bool has_amount = !call[3].is_nil() && !call[3].is_hash();
  call[has_amount ? 4 : 3].CheckKeys("ATTRIBUTES");
  const int64_t value = call.OpenTable().Increment(call[1].AsText(), ColumnName(call[2]),
                                                   has_amount ? call[3].AsInteger() : 1);
  call.console.Line(Concat("COUNTER VALUE = ", value));
  return {};
}

Value Append(Call& call) {
  call[4].CheckKeys("ATTRIBUTES");
  const std::string value =
      call.OpenTable().Append(call[1].AsText(), ColumnName(call[2]), call[3].AsText());
  call.console.Line("CURRENT VALUE = " + ToStringBinary(value));
  return {};
}

}  // namespace tusk::cli::hbase
