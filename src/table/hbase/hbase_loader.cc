// HBase has no transaction over many rows. So nothing is sent until all rows are here, in scratch.
// A new or replaced table is built under another name, and appears whole, as a clone of that. Rows
// for an existing table go straight to it.

#include <unistd.h>

#include <filesystem>
#include <set>

#include "base/interrupt.h"
#include "base/log.h"
#include "base/machine.h"
#include "base/parallel.h"
#include "base/strings.h"
#include "fs/local/scratch_file.h"
#include "table/hbase/hbase_table.h"

namespace tusk::table::hbase {
namespace {

// The rows of one call: for each, its key and its cells.
struct Chunk {
  enum class State : uint8_t { kUnsent, kSent, kWritten };

  uint64_t offset = 0;
  size_t size = 0;
  size_t rows = 0;
  std::string first{};
  std::string last{};
  State state = State::kUnsent;
};

class HbaseLoader final : public TableLoader {
 public:
  HbaseLoader(TableStore& store, Writer& writer, std::string name, LoadOptions options)
      : store_(store),
        writer_(writer),
        name_(std::move(name)),
        options_(std::move(options)),
        spool_(options_.scratch.empty() ? std::filesystem::temp_directory_path().native()
                                        : options_.scratch) {
    rules_ = Existing();
    if (!rules_ && !store_.Namespaces().contains(std::string(NamespaceOf(name_))))
      RefuseUnknown("namespace", NamespaceOf(name_));
    for (const std::string& family : options_.families) AddFamily(family);
  }

  void Encode(std::span<const Row> rows, detail::ByteBuilder& out) const override {
    std::string cells;
    std::string encoded;
    for (const Row* last = nullptr; const Row& row : rows) {
      CheckLoadedRow(row, std::exchange(last, &row));
      if (row.cells.empty()) continue;
      cells.clear();
      for (const Cell& cell : row.cells) AppendCell(cell, cells);
      AppendText(encoded, row.key);
      AppendText(encoded, cells);
    }
    out.Append(encoded);
  }

  void Write(Text encoded) override {
    std::vector<Cell> cells;
    const uint64_t start = spool_.Append(encoded);
    for (Unpacker in(encoded); !in.done();) {
      const size_t left = in.rest().size();
      const Text key = in.TakeText();
      cells.clear();
      DecodeCells(in.TakeText(), {}, cells);
      for (const Cell& cell : cells) AddFamily(cell.family);
      if (chunks_.empty() || chunks_.back().rows == Writer::kRowsAtOnce ||
          weight_ >= Writer::kBytesAtOnce) {
        chunks_.push_back({.offset = start + encoded.size() - left, .first = std::string(key)});
        weight_ = 0;
      }
      Chunk& chunk = chunks_.back();
      chunk.size += left - in.rest().size();
      chunk.last = key;
      ++chunk.rows;
      weight_ += left - in.rest().size() + cells.size() * key.size();
    }
  }

  void Commit() override {
    rules_ = Existing();
    if (rules_ && options_.must_create) RefuseExistingTable(name_);
    for (const std::string& family : families_) CheckFamily(family);
    if (rules_ && !options_.replaces) return AddToExisting();
    Build();
    rules_ ? Replace() : Publish();
  }

 private:
  std::optional<TableRules> Existing() const {
    try {
      TableRules rules(store_.Describe(name_));
      rules.CheckWritable();
      for (const auto& [name, attributes] : rules.schema().families) {
        const auto scope = attributes.find("REPLICATION_SCOPE");
        if (!options_.replaces || scope == attributes.end() || scope->second == "0") continue;
        throw Error(ErrorCode::kUnsupported, "replace", name_,
                    "it is replicated, and its peers would keep the old rows");
      }
      return rules;
    } catch (const Error& error) {
      if (error.code() != ErrorCode::kNotFound || !options_.creates) throw;
      return std::nullopt;
    }
  }

  void CheckFamily(Text family) const {
    rules_ ? static_cast<void>(rules_->Family(family)) : CheckFamilyName(family);
  }

  void AddFamily(Text family) {
    if (families_.contains(family)) return;
    CheckFamily(family);
    families_.emplace(family);
  }

  // Each lane takes a run of the chunks, so that they reach different regions.
  void Send(const std::string& table, size_t regions) {
    const size_t lanes = std::min(chunks_.size(), std::clamp<size_t>(regions, 3, 16));
    std::atomic<bool> has_failed = false;
    const auto send_run = [&](size_t lane) {
      const size_t end = chunks_.size() * (lane + 1) / lanes;
      for (size_t i = chunks_.size() * lane / lanes; i < end && !has_failed; ++i) {
        CheckInterrupt();
        Send(table, chunks_[i]);
      }
    };
    ParallelFor(lanes, lanes, send_run, [&has_failed] { has_failed = true; });
  }

  void Send(const std::string& table, Chunk& chunk) {
    std::string bytes(chunk.size, '\0');
    spool_.Read(chunk.offset, bytes.data(), bytes.size());
    std::vector<std::vector<Cell>> cells(chunk.rows);
    std::vector<Row> rows;
    for (Unpacker in(bytes); std::vector<Cell>& own : cells) {
      const Text key = in.TakeText();
      own.reserve(rows.empty() ? 0 : rows.back().cells.size());
      DecodeCells(in.TakeText(), {}, own);
      rows.push_back({key, own});
    }
    chunk.state = Chunk::State::kSent;
    writer_.Write(table, rows);
    chunk.state = Chunk::State::kWritten;
  }

  void AddToExisting() {
    const size_t regions = store_.Open(name_)->RangeStarts(0).size();
    try {
      Send(name_, regions);
    } catch (const Error& error) {
      Log(Concat("The table ", name_,
                 " has only some of the new rows. Running this again adds the rest.\n",
                 DescribeRanges(Chunk::State::kWritten, "  written: "),
                 DescribeRanges(Chunk::State::kSent, "  perhaps written: "),
                 DescribeRanges(Chunk::State::kUnsent, "  not written: ")));
      throw Error(error.code(), "finish writing", name_, error.what());
    }
  }

  std::string DescribeRanges(Chunk::State state, Text label) const {
    std::string lines;
    for (size_t i = 0; i < chunks_.size(); ++i) {
      if (chunks_[i].state != state) continue;
      const Chunk& first = chunks_[i];
      size_t rows = first.rows;
      while (i + 1 < chunks_.size() && chunks_[i + 1].state == state) rows += chunks_[++i].rows;
      lines += Concat(label, rows, " rows, from '", ToStringBinary(first.first), "' to '",
                      ToStringBinary(chunks_[i].last), "'\n");
    }
    return lines;
  }

  // The old table's, or else enough to share out the load.
  std::vector<std::string> SplitKeys() const {
    constexpr uint64_t kRegionSize = uint64_t{256} << 20;
    std::vector<std::string> keys =
        rules_ ? store_.Open(name_)->RangeStarts(0) : std::vector<std::string>();
    std::erase(keys, "");
    if (!keys.empty()) return keys;
    for (const Chunk& chunk : chunks_) {
      if (chunk.offset >= (keys.size() + 1) * kRegionSize)
        keys.push_back(chunk.first.substr(0, 200));
    }
    keys.erase(std::ranges::unique(keys).begin(), keys.end());
    return keys;
  }

  // Leaves the new rows in a snapshot.
  void Build() {
    TableSchema schema = rules_ ? rules_->schema() : SchemaForLoad(name_, families_);
    schema.name = Concat(name_, ".", label_);
    const std::vector<std::string> splits = SplitKeys();
    store_.Create(schema, splits);
    const auto drop = [&] {
      Tidy("the table " + schema.name, [&] {
        store_.SetEnabled(schema.name, false);
        store_.Drop(schema.name);
      });
    };
    try {
      Send(schema.name, splits.size() + 1);
      store_.Snapshot(schema.name, NewRows());
    } catch (const Error& error) {
      drop();
      throw Error(error.code(), "write", name_, Concat(error.what(), ". It is as it was"));
    }
    drop();
  }

  void Publish() {
    try {
      store_.CloneSnapshot(NewRows(), name_);
    } catch (const Error& error) {
      throw Error(error.code(), "create", name_,
                  Concat(error.what(), ". Its rows are in the snapshot ", NewRows()));
    }
    Forget(NewRows());
  }

  void Replace() {
    const std::string old_rows = label_ + "-old";
    std::string story = "It is as it was, but may be disabled";
    try {
      store_.SetEnabled(name_, false);
      store_.Snapshot(name_, old_rows);
      story = Concat("It may be missing or disabled; its old rows are in the snapshot ", old_rows);
      store_.Drop(name_);
      store_.CloneSnapshot(NewRows(), name_);
    } catch (const Error& error) {
      throw Error(
          error.code(), "replace", name_,
          Concat(error.what(), ". ", story, ". The new rows are in the snapshot ", NewRows()));
    }
    Forget(NewRows());
    Forget(old_rows);
  }

  std::string NewRows() const { return label_ + "-new"; }

  void Forget(const std::string& snapshot) {
    Tidy("the snapshot " + snapshot, [&] { store_.DeleteSnapshot(snapshot); });
  }

  static void Tidy(Text what, const std::function<void()>& remove) {
    try {
      remove();
    } catch (const Error& error) {
      Log(Concat("Please remove ", what, ", which tusk could not: ", error.what(), "\n"));
    }
  }

  TableStore& store_;
  Writer& writer_;
  const std::string name_;
  const LoadOptions options_;
  const std::string label_ = Concat("tusk-load-", NowNs(), "-", getpid());
  std::optional<TableRules> rules_;
  std::set<std::string, std::less<>> families_;
  ScratchFile spool_;
  std::vector<Chunk> chunks_;
  size_t weight_ = 0;  // Of the last chunk, as it will be sent.
};

}  // namespace

std::unique_ptr<TableLoader> NewLoader(TableStore& store, Writer& writer, std::string name,
                                       const LoadOptions& options) {
  return std::make_unique<HbaseLoader>(store, writer, std::move(name), options);
}

}  // namespace tusk::table::hbase
