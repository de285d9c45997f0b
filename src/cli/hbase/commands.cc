// The list of commands, and the small ones.

#include "cli/hbase/commands.h"

#include <algorithm>
#include <array>

#include "base/machine.h"
#include "base/strings.h"
#include "fs/paths.h"
#include "table/schema.h"
#include "text/java_regex.h"
#include "tusk/numbers.h"

namespace tusk::cli::hbase {
namespace {

constexpr size_t kAny = SIZE_MAX;

// The pattern, if one is given, must match a whole name.
std::vector<std::string> Matching(const Value& pattern, std::vector<std::string> names) {
  if (pattern.is_nil()) return names;
  JavaRegex regex(Concat("^(?:", pattern.AsText(), ")$"));
  const auto matches = [&regex](Text name) {
    size_t from = 0;
    return regex.Find(name, from);
  };
  const bool has_namespace = pattern.text.contains(':');
  std::erase_if(names, [&](const std::string& name) {
    const bool may_be_qualified = has_namespace && !name.contains(':');
    return !matches(name) && (!may_be_qualified || !matches("default:" + name));
  });
  return names;
}

Value ShowNames(Call& call, Text title, const std::vector<std::string>& names) {
  call.console.Line(title);
  for (const std::string& name : names) call.console.Line(name);
  call.console.Footer(names.size());
  return Value::Strings(names);
}

Value List(Call& call) {
  return ShowNames(call, "TABLE", Matching(call[0], Call::store().Tables()));
}

Value ListNamespaces(Call& call) {
  std::vector<std::string> names;
  for (const auto& [name, attributes] : Call::store().Namespaces()) names.push_back(name);
  ShowNames(call, "NAMESPACE", Matching(call[0], names));
  return {};
}

Value ListNamespaceTables(Call& call) {
  if (!Call::store().Namespaces().contains(call.name())) {
    call.console.Line("TABLE");
    table::RefuseUnknown("namespace", call.name());
  }
  std::vector<std::string> names;
  for (const std::string& name : Call::store().Tables()) {
    if (table::NamespaceOf(name) == call.name()) names.push_back(name.substr(name.find(':') + 1));
  }
  return ShowNames(call, "TABLE", names);
}

Value ListSnapshots(Call& call) {
  call.console.Header("SNAPSHOT", "TABLE + CREATION TIME");
  std::vector<std::string> names;
  for (const SnapshotInfo& snapshot : Call::store().Snapshots()) {
    if (Matching(call[0], {snapshot.name}).empty()) continue;
    names.push_back(snapshot.name);
    call.console.Row(
        snapshot.name,
        Concat(snapshot.table, " (",
               FormatTime(snapshot.created_ms * 1'000'000, "%F %T %z", /*utc=*/false), ")"));
  }
  call.console.Footer(names.size());
  return Value::Strings(names);
}

Value Exists(Call& call) {
  const bool exists =
      std::ranges::count(Call::store().Tables(), table::CheckTableName(call.name())) > 0;
  call.console.Line(Concat("Table ", call.name(), exists ? " does exist" : " does not exist"));
  return Value::Boolean(exists);
}

template <bool kEnabled>
Value IsEnabled(Call& call) {
  Value answer = Value::Boolean(Call::store().Describe(call.name()).enabled == kEnabled);
  call.console.Line(answer.text);
  return answer;
}

void Enable(Text table) { Call::store().SetEnabled(table, true); }
void Disable(Text table) { Call::store().SetEnabled(table, false); }
void Drop(Text table) { Call::store().Drop(table); }

template <void (*kAction)(Text)>
Value OnTable(Call& call) {
  try {
    kAction(call.name());
    return {};
  } catch (const Error& error) {
    if (error.code() != ErrorCode::kNotFound) throw;
    throw Error(ErrorCode::kNotFound, Concat("Table ", call.name(), " does not exist."));
  }
}

Value OnAllTables(Call& call, void (*action)(Text), Text verb, Text done) {
  const std::vector<std::string> tables = Matching(call[0], Call::store().Tables());
  for (const std::string& name : tables) call.console.Line(name);
  call.console.Line(tables.empty()
                        ? Concat("No tables matched the regex ", Escape(call.name()))
                        : Concat("\n", verb, " the above ", tables.size(), " tables (y/n)?"));
  call.console.Flush();
  if (tables.empty() || !AsciiLowercase(call.read_answer().value_or("")).starts_with('y'))
    return {};
  for (const std::string& name : tables) action(name);
  call.console.Line(Concat(tables.size(), " tables successfully ", done));
  return {};
}

template <void (TableStore::*kMethod)(Text)>
Value OnStore(Call& call) {
  (Call::store().*kMethod)(call.name());
  return {};
}

template <void (TableStore::*kMethod)(Text, Text)>
Value OnStoreWithTwo(Call& call) {
  (Call::store().*kMethod)(call.name(), call[1].AsText());
  return {};
}

template <bool kKeepsRegions>
Value Truncate(Call& call) {
  call.console.Line(Concat("Truncating '", Escape(call.name()), "' table (it may take a while):"));
  if (Call::store().Describe(call.name()).enabled) {
    call.console.Line("Disabling table...");
    Disable(call.name());
  }
  call.console.Line("Truncating table...");
  Call::store().Truncate(call.name(), kKeepsRegions);
  return {};
}

Value GetTable(Call& call) {
  return {Value::Kind::kTable, Call::store().Describe(call.name()).name};
}

Value Say(Call& call, Text text) {
  call.console.Line(text);
  return {};
}

Value Status(Call& call) {
  const StoreStatus status = Call::store().Status();
  const double load = static_cast<double>(status.regions) /
                      static_cast<double>(std::max<size_t>(status.servers, 1));
  Say(call, Concat("1 active master, ", status.backup_masters, " backup masters, ", status.servers,
                   " servers, ", status.dead_servers, " dead, ", Fixed(load, 4), " average load"));
  return status.hbase_version.empty()
             ? Say(call, "That is tusk's embedded store, which runs in this process.")
             : Value();
}

Value Version(Call& call) {
  return Say(call, Concat(kHbaseVersion, ", as tusk " TUSK_VERSION " follows it"));
}
Value WhoAmI(Call& call) { return Say(call, HadoopUser() + " (auth:SIMPLE)"); }

Value Help(Call& call) {
  for (const Command& command : Commands()) {
    if (!call[0].is_nil() && command.name != call.name()) continue;
    if (!call[0].is_nil()) return Say(call, command.examples);
    call.console.Line(Concat("  ", Cut(command.examples, '\n').head));
  }
  if (!call[0].is_nil())
    throw Error(ErrorCode::kUsage, Concat("Invalid command: ", Escape(call.name())));
  return Say(call, "\nFor more, type help 'COMMAND'. The shell is Ruby, and exit leaves it.");
}

// clang-format off
constexpr std::array kCommands = {
    Command{"alter", Alter, 2, kAny,
            "alter 't', NAME => 'f', VERSIONS => 5\nalter 't', 'new_family'\nalter 't', 'delete' => 'f'\n"
            "alter 't', READONLY => true\nalter 't', METHOD => 'table_att_unset', NAME => 'READONLY'"},
    Command{"alter_namespace", AlterNamespace, 2, kAny,
            "alter_namespace 'ns', {METHOD => 'set', 'name' => 'value'}\n"
            "alter_namespace 'ns', {METHOD => 'unset', NAME => 'name'}"},
    Command{"append", Append, 4, 5, "append 't', 'row', 'f:q', 'more'"},
    Command{"clone_snapshot", OnStoreWithTwo<&TableStore::CloneSnapshot>, 2, 3, "clone_snapshot 's', 'new_table'"},
    Command{"compact", OnStore<&TableStore::Flush>, 1, 3, "compact 't'"},
    Command{"count", Count, 1, 2, "count 't'\ncount 't', INTERVAL => 100000, FILTER => \"PrefixFilter('a')\""},
    Command{"create", Create, 1, kAny,
            "create 't', 'f', 'g'\ncreate 'ns:t', {NAME => 'f', VERSIONS => 3, TTL => 86400}, {NAME => 'g'}"},
    Command{"create_namespace", CreateNamespace, 1, 2, "create_namespace 'ns'"},
    Command{"delete", Delete, 3, 5, "delete 't', 'row', 'f:q'\ndelete 't', 'row', 'f:q', timestamp"},
    Command{"delete_snapshot", OnStore<&TableStore::DeleteSnapshot>, 1, 1, "delete_snapshot 's'"},
    Command{"deleteall", DeleteAll, 2, 5,
            "deleteall 't', 'row'\ndeleteall 't', 'row', 'f:q'\ndeleteall 't', {ROWPREFIXFILTER => 'a'}"},
    Command{"desc", Describe, 1, 1, "desc 't'"},
    Command{"describe", Describe, 1, 1, "describe 't'"},
    Command{"describe_namespace", DescribeNamespace, 1, 1, "describe_namespace 'ns'"},
    Command{"disable", OnTable<Disable>, 1, 1, "disable 't'"},
    Command{"disable_all", [](Call& call) { return OnAllTables(call, Disable, "Disable", "disabled"); }, 1, 1,
            "disable_all 't.*'"},
    Command{"drop", OnTable<Drop>, 1, 1, "drop 't'"},
    Command{"drop_all", [](Call& call) { return OnAllTables(call, Drop, "Drop", "dropped"); }, 1, 1,
            "drop_all 't.*'"},
    Command{"drop_namespace", OnStore<&TableStore::DropNamespace>, 1, 1, "drop_namespace 'ns'"},
    Command{"enable", OnTable<Enable>, 1, 1, "enable 't'"},
    Command{"enable_all", [](Call& call) { return OnAllTables(call, Enable, "Enable", "enabled"); }, 1, 1,
            "enable_all 't.*'"},
    Command{"exists", Exists, 1, 1, "exists 't'"},
    Command{"flush", OnStore<&TableStore::Flush>, 1, 2, "flush 't'"},
    Command{"get", Get, 2, kAny,
            "get 't', 'row'\nget 't', 'row', 'f:q', 'g'\n"
            "get 't', 'row', {COLUMN => 'f:q:toInt', VERSIONS => 3, TIMERANGE => [from, to]}"},
    Command{"get_counter", GetCounter, 3, 3, "get_counter 't', 'row', 'f:q'"},
    Command{"get_table", GetTable, 1, 1, "t = get_table 't'\nt.put 'row', 'f:q', 'value'"},
    Command{"help", Help, 0, 1, "help 'scan'"},
    Command{"incr", Increment, 3, 5, "incr 't', 'row', 'f:q'\nincr 't', 'row', 'f:q', 10"},
    Command{"is_disabled", IsEnabled<false>, 1, 1, "is_disabled 't'"},
    Command{"is_enabled", IsEnabled<true>, 1, 1, "is_enabled 't'"},
    Command{"list", List, 0, 1, "list\nlist 'ns:.*'"},
    Command{"list_namespace", ListNamespaces, 0, 1, "list_namespace"},
    Command{"list_namespace_tables", ListNamespaceTables, 1, 1, "list_namespace_tables 'ns'"},
    Command{"list_snapshots", ListSnapshots, 0, 1, "list_snapshots"},
    Command{"major_compact", OnStore<&TableStore::MajorCompact>, 1, 3, "major_compact 't'"},
    Command{"put", Put, 4, 6,
            "put 't', 'row', 'f:q', 'value'\nput 't', 'row', 'f:q', 'value', timestamp, {TTL => milliseconds}"},
    Command{"restore_snapshot", OnStore<&TableStore::RestoreSnapshot>, 1, 2, "restore_snapshot 's'"},
    Command{"scan", ScanRows, 1, 2,
            "scan 't'\nscan 't', {COLUMNS => ['f:q', 'g'], STARTROW => 'a', STOPROW => 'b', LIMIT => 10}\n"
            "scan 't', {ROWPREFIXFILTER => 'a', REVERSED => true, FORMATTER => 'toString'}\n"
            "scan 't', {FILTER => \"ValueFilter(=, 'substring:x') AND PageFilter(5)\"}\n"
            "scan 't', {RAW => true, VERSIONS => 10}"},
    Command{"snapshot", OnStoreWithTwo<&TableStore::Snapshot>, 2, 3, "snapshot 't', 's'"},
    Command{"status", Status, 0, 2, "status"},
    Command{"truncate", Truncate<false>, 1, 1, "truncate 't'"},
    Command{"truncate_preserve", Truncate<true>, 1, 1, "truncate_preserve 't'"},
    Command{"version", Version, 0, 0, "version"},
    Command{"whoami", WhoAmI, 0, 0, "whoami"},
};
// clang-format on

}  // namespace

const Value& Call::operator[](size_t index) const {
  static const Value nil;
  return index < arguments.size() ? arguments[index] : nil;
}

std::span<const Command> Commands() { return kCommands; }

}  // namespace tusk::cli::hbase
