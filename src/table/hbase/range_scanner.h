#pragma once

#include "table/hbase/cluster.h"

namespace tusk::table::hbase {

// Reads a range of rows, a region at a time. After a failure it goes on from the last row that it
// gave, wherever that now is, so none is lost or repeated.
class RangeScanner final : public Scanner {
 public:
  // `filter`, which is encoded or empty, and `range` take the place of the scan's own.
  RangeScanner(Cluster& cluster, std::string table, Scan scan, std::string filter, RowRange range);
  RangeScanner(const RangeScanner&) = delete;
  RangeScanner& operator=(const RangeScanner&) = delete;
  ~RangeScanner() override;

  bool Next(RowBatch& batch) override;
  // Makes one call, which may find no row. Call it only until done().
  RowBatch Fetch();
  bool done() const { return done_; }

 private:
  Reply Ask();
  RowBatch TakeWholeRows(const Reply& reply, bool may_go_on);
  void LeaveRegion();

  Cluster& cluster_;
  const std::string table_;
  Scan scan_;  // Its limit counts down.
  const std::string filter_;
  RowRange rest_;
  bool done_ = false;
  uint64_t rows_wanted_ = 100;  // It grows, since a caller may want only a few.

  Region region_;
  std::optional<uint64_t> scanner_id_;
  uint64_t sequence_ = 0;
  std::string partial_;  // The KeyValues so far of a row that may have more.
};

// Any scan of a table. It has made its first call when it is returned.
std::unique_ptr<Scanner> OpenScanner(Cluster& cluster, const std::string& table, const Scan& scan);

}  // namespace tusk::table::hbase
