#pragma once

#include <string>
#include <vector>

#include "jobs/query/packed_fields.h"
#include "jobs/query/plan.h"
#include "jobs/tables/column_spec.h"
#include "tusk/fields.h"

namespace tusk::jobs::query {

// The row in hand: a field for each of the query's columns, from one input or from both.
class Tuple {
 public:
  enum class Verdict : uint8_t { kKept, kDropped, kBad };

  // `side` is the input that Read is given. The plan outlives this.
  Tuple(const Plan& plan, size_t side);

  // Each also applies the selections, and reads the numbers.
  Verdict Read(Text line, const Dialect& dialect);
  Verdict Read(const Row& row);
  // Why the last row was bad.
  const std::string& fault() const { return fault_; }

  // What a join takes along of the row that was read.
  void PackCarried(mr::TextBuilder& out) const {
    Pack(cells.data(), plan_.carried[side_], out);
    if (plan_.needs_position[side_]) PackPosition(out);
  }
  // Takes that from the front of a padded text. If it has run out, the fields are empty.
  void UnpackCarried(size_t side, Text& packed);

  bool needs_position() const { return plan_.needs_position[side_]; }
  // `place` rises through the split.
  void set_position(uint64_t split, uint64_t place) {
    constexpr int kPlaceBits = 40;
    if ((place >> kPlaceBits | split >> (63 - kPlaceBits)) != 0) ThrowTooFar();
    positions[side_] = split << kPlaceBits | place;
  }

  std::vector<Text> cells;              // Each is padded.
  std::vector<Decimal> numbers;         // Only of the columns that are numbers.
  std::array<uint64_t, 2> positions{};  // They rise through each input.

 private:
  [[noreturn]] static void ThrowTooFar();
  Verdict Finish();
  bool ReadNumber(size_t column, Decimal& number);
  Verdict Refuse(std::string fault);
  Verdict RefuseShape(const Dialect& dialect, size_t size);
  void PackPosition(mr::TextBuilder& out) const;

  const Plan& plan_;
  size_t side_;
  Columns columns_;  // Of that side, with its numbers and selections.
  Columns number_columns_;
  std::vector<Selection> selections_;

  Fields fields_;
  bool doubts_points_ = false;
  std::optional<ColumnPicker> picker_;
  mr::TextBuilder copies_;
  std::vector<std::string> unescaped_;
  std::string fault_;
};

// The sources of one side's columns, in the order that Tuple::Read expects of a dialect.
std::vector<std::string> SourcesOf(const Query& query, size_t side);

}  // namespace tusk::jobs::query
