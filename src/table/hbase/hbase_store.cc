#include <random>
#include <thread>

#include "base/parallel.h"
#include "base/strings.h"
#include "table/hbase/hbase.h"
#include "table/hbase/hbase_table.h"
#include "table/hbase/schemas.h"

namespace tusk::table {
namespace hbase {
namespace {

// An interrupt does not end it, since the work goes on in any case, and more may have to follow.
void Poll(Text what, const std::function<bool()>& is_done) {
  for (Milliseconds waited(0); !is_done();) {
    const Milliseconds pause = std::clamp(waited / 8, Milliseconds(5), Milliseconds(1000));
    std::this_thread::sleep_for(pause);
    ReportLongWait(what, waited, waited + pause);
    waited += pause;
  }
}

class HbaseStore final : public TableStore {
 public:
  explicit HbaseStore(const Config& site) : cluster_(site) {}

  StoreStatus Status() override {
    const Reply reply = cluster_.CallMaster("GetClusterStatus");
    const ProtoReader all = reply.message.Message(1);
    StoreStatus status = {.hbase_version = std::string(all.Message(1).Bytes(1)),
                          .backup_masters = all.AllBytes(8).size(),
                          .servers = all.AllBytes(2).size(),
                          .dead_servers = all.AllBytes(3).size()};
    for (const Text server : all.AllBytes(2))
      status.regions += ProtoReader(server).Message(2).AllBytes(5).size();
    return status;
  }

  std::map<std::string, TableAttributes> Namespaces() override {
    std::map<std::string, TableAttributes> found;
    const Reply reply = cluster_.CallMaster("ListNamespaceDescriptors");
    for (const Text each : reply.message.AllBytes(1))
      found.emplace(ProtoReader(each).Bytes(1), AttributesIn(ProtoReader(each), {2}));
    return found;
  }

  void CreateNamespace(Text name, const TableAttributes& attributes) override {
    RunProcedure("CreateNamespace", NamespaceRequest(name, attributes), 2);
  }
  void AlterNamespace(Text name, const TableAttributes& attributes) override {
    RunProcedure("ModifyNamespace", NamespaceRequest(name, attributes), 2);
  }
  void DropNamespace(Text name) override {
    RunProcedure("DeleteNamespace", ProtoWriter().Bytes(1, name), 2);
  }

  std::vector<std::string> Tables() override {
    std::vector<std::string> names;
    const Reply reply = cluster_.CallMaster("GetTableNames");
    for (const Text name : reply.message.AllBytes(1))
      names.push_back(DecodeTableName(ProtoReader(name)));
    SortAsListed(names);
    return names;
  }

  void Create(const TableSchema& schema, std::span<const std::string> splits) override {
    const TableRules rules(schema);
    ProtoWriter request = ProtoWriter().Message(1, EncodeSchema(rules.schema()));
    for (const Text key : CheckSplits(splits)) request.Bytes(2, key);
    RunProcedure("CreateTable", request, 3);
    if (!schema.enabled) SetEnabled(schema.name, false);
  }

  TableSchema Describe(Text table) override { return cluster_.Describe(CheckTableName(table)); }

  void Alter(const TableSchema& schema) override {
    const TableRules rules(schema);
    RunProcedure("ModifyTable", Naming(schema.name).Message(2, EncodeSchema(rules.schema())), 3);
  }

  void SetEnabled(Text table, bool enabled) override {
    if (Describe(table).enabled != enabled)
      RunProcedure(enabled ? "EnableTable" : "DisableTable", Naming(table), 2);
  }

  void Drop(Text table) override {
    TableRules(Describe(table)).CheckDisabled();
    RunProcedure("DeleteTable", Naming(table), 2);
  }

  void Truncate(Text table, bool keeps_regions) override {
    TableRules(Describe(table)).CheckDisabled();
    RunProcedure("truncateTable", Naming(table).Flag(2, keeps_regions), 3);
  }

  void Flush(Text table) override {
    OnRegions(table, [this](const Region& region) { Ask(region, "FlushRegion"); });
  }

  void MajorCompact(Text table) override {
    OnRegions(table, [this](const Region& region) {
      const auto await_quiet = [&] {
        Poll("a compaction",
             [&] { return Ask(region, "GetRegionInfo", true).message.Number(2) == 0; });
      };
      Ask(region, "FlushRegion");
      await_quiet();  // A major one cannot start beside another.
      Ask(region, "CompactRegion", true);
      await_quiet();
    });
  }

  std::vector<SnapshotInfo> Snapshots() override {
    std::vector<SnapshotInfo> found;
    const Reply reply = cluster_.CallMaster("GetCompletedSnapshots");
    for (const Text each : reply.message.AllBytes(1)) {
      const ProtoReader snapshot(each);
      found.push_back({std::string(snapshot.Bytes(1)), std::string(snapshot.Bytes(2)),
                       static_cast<int64_t>(snapshot.Number(3))});
    }
    std::ranges::sort(found, {}, &SnapshotInfo::name);
    return found;
  }

  void Snapshot(Text table, Text snapshot) override {
    CheckSnapshotName(snapshot);
    const ProtoWriter request = SnapshotRequest(snapshot, Describe(table).name);
    cluster_.CallMaster("Snapshot", request, /*is_repeatable=*/false);
    Poll("a snapshot",
         [&] { return cluster_.CallMaster("IsSnapshotDone", request).message.Number(1) != 0; });
  }

  void RestoreSnapshot(Text snapshot) override {
    const std::string table = TableOf(snapshot);
    if (std::ranges::count(Tables(), table) > 0) TableRules(Describe(table)).CheckDisabled();
    RunProcedure("RestoreSnapshot", SnapshotRequest(snapshot, table), 2);
  }

  // To the master it is the same request, so a table of that name would be restored.
  void CloneSnapshot(Text snapshot, Text table) override {
    TableOf(snapshot);
    const std::string name = CheckTableName(table);
    if (std::ranges::count(Tables(), name) > 0) RefuseExistingTable(name);
    RunProcedure("RestoreSnapshot", SnapshotRequest(snapshot, name), 2);
  }

  void DeleteSnapshot(Text snapshot) override {
    cluster_.CallMaster("DeleteSnapshot", SnapshotRequest(snapshot, TableOf(snapshot)),
                        /*is_repeatable=*/false);
  }

  std::unique_ptr<Table> Open(Text table) override {
    return OpenTable(cluster_, writer_, CheckTableName(table));
  }
  std::unique_ptr<TableLoader> Load(Text table, const LoadOptions& options) override {
    return NewLoader(*this, writer_, CheckTableName(table), options);
  }

 private:
  static ProtoWriter Naming(Text table) {
    return ProtoWriter().Message(1, EncodeTableName(CheckTableName(table)));
  }

  static ProtoWriter NamespaceRequest(Text name, const TableAttributes& attributes) {
    CheckNamespaceName(name);
    ProtoWriter descriptor = ProtoWriter().Bytes(1, name);
    AddAttributes(2, attributes, descriptor);
    return ProtoWriter().Message(1, descriptor);
  }

  static ProtoWriter SnapshotRequest(Text snapshot, Text table) {
    return ProtoWriter().Message(1, ProtoWriter().Bytes(1, snapshot).Bytes(2, table));
  }

  std::string TableOf(Text snapshot) {
    for (const SnapshotInfo& each : Snapshots()) {
      if (each.name == snapshot) return each.table;
    }
    RefuseUnknown("snapshot", snapshot);
  }

  // A nonce, in `nonce_field` and the next, lets the master know a request that is sent again.
  void RunProcedure(Text method, ProtoWriter request, uint32_t nonce_field) {
    constexpr uint64_t kRunning = 1;
    constexpr uint64_t kFinished = 2;
    std::random_device random;
    for (const uint32_t field : {nonce_field, nonce_field + 1})
      request.Number(field, (uint64_t{random()} << 32) | random() | 1);
    const Reply started = cluster_.CallMaster(method, request);
    if (!started.message.Has(1)) return;
    Reply reply;
    Poll("the HBase Master", [&] {
      reply = cluster_.CallMaster("getProcedureResult",
                                  ProtoWriter().Number(1, started.message.Number(1)));
      return reply.message.Number(1) != kRunning;
    });
    if (reply.message.Number(1) != kFinished)
      throw Error(ErrorCode::kIo, Concat("the HBase Master has lost track of its ", method));
    if (!reply.message.Has(5)) return;
    const ProtoReader thrown = reply.message.Message(5).Message(2);
    Rethrow(JavaException(thrown.Bytes(1), thrown.Bytes(2)));
  }

  // A disabled table has no open regions, and nothing unflushed.
  void OnRegions(Text table, const std::function<void(const Region&)>& action) {
    constexpr size_t kAtOnce = 16;
    const TableSchema schema = Describe(table);
    if (!schema.enabled) return;
    cluster_.Persist(schema.name, /*is_repeatable=*/true, [&] {
      const std::vector<Region> regions = cluster_.Regions(schema.name);
      ParallelFor(regions.size(), kAtOnce, [&](size_t i) { action(regions[i]); });
    });
  }

  // `flag` asks for a compaction's state, or for a major one.
  Reply Ask(const Region& region, Text method, bool flag = false) {
    ProtoWriter request = ProtoWriter().Message(1, EncodeRegionName(region.name));
    if (flag) request.Flag(2, true);
    return cluster_.rpc().Call(Service::kAdmin, region.address, method, request);
  }

  Cluster cluster_;
  Writer writer_{cluster_};
};

}  // namespace
}  // namespace hbase

std::unique_ptr<TableStore> NewHbaseStore(const Config& site) {
  return std::make_unique<hbase::HbaseStore>(site);
}

}  // namespace tusk::table
