#include "tusk/fields.h"

#include "base/simd.h"
#include "support/helpers.h"
#include "text/delimited.h"

namespace tusk::test {
namespace {

struct ParsedRow {
  std::vector<std::string> fields = {""};  // None if a quote is out of place.
  uint64_t line = 1;

  bool operator==(const ParsedRow&) const = default;
};

std::vector<ParsedRow> ParseByteByByte(Text text) {
  enum class State : uint8_t { kStart, kPlain, kQuoted, kClosed };
  std::vector<ParsedRow> rows(1);
  State state = State::kStart;
  bool is_bad = false;
  uint64_t line = 1;
  for (const char byte : text) {
    line += byte == '\n' ? 1 : 0;
    if (byte == '"' && state != State::kPlain) {
      if (state == State::kClosed) rows.back().fields.back() += '"';
      state = state == State::kQuoted ? State::kClosed : State::kQuoted;
    } else if (state == State::kQuoted || (byte != ',' && byte != '\n')) {
      is_bad = is_bad || state == State::kClosed;
      if (state != State::kQuoted) state = State::kPlain;
      rows.back().fields.back() += byte;
    } else if (state = State::kStart; byte == ',') {
      rows.back().fields.emplace_back();
    } else {
      if (std::exchange(is_bad, false)) rows.back().fields.clear();
      rows.push_back({.line = line});
    }
  }
  rows.pop_back();  // It has not ended.
  return rows;
}

std::string RandomRows(Random& random) {
  std::string text;
  const std::string quoted = random.Pick({"x,", "xxxxxxxxxxxxxxxxxxxxx,\n"});
  const size_t oddness = random.Pick({10, 1000});
  for (size_t fields = random.Below(300); fields > 0; --fields) {
    const auto part = [&] {
      return '"' + random.String(random.Below(random.Pick({4, 90})), quoted) + '"';
    };
    if (random.Below(2) == 0) {
      text += random.String(random.Below(5), "x");
    } else {
      text += random.Below(10) == 0 ? part() + part() : part();
    }
    if (random.Below(oddness) == 0) text += random.String(2, "x\"");
    text += random.Below(12) == 0 ? '\n' : ',';
  }
  return text;
}

TEST(Fields, EveryTargetReadsQuotedRowsAsAPlainParserDoes) {
  const Dialect dialect = {.separator = ',', .has_quotes = true};
  for (const SimdKernels& simd : SupportedSimd()) {
    UseSimd(simd);
    Random random(3);
    Fields fields;
    for (int i = 0; i < 500; ++i) {
      const std::string text = RandomRows(random);
      const std::string padded = text + random.String(Line::kPadding, "\",\n");
      InputBlock block;
      block.records.data = Text(padded).substr(0, text.size());
      uint64_t lines = 0;
      IndexRows(dialect, /*at_end=*/false, block, lines);
      const detail::InputRecords& found = block.records;
      std::vector<ParsedRow> rows;
      for (size_t at = 0; at < found.count; ++at) {
        const Text row = found.data.substr(found.begins[at], found.ends[at] - found.begins[at]);
        rows.push_back({{}, found.line_numbers[at]});
        if (!fields.Split(row, dialect)) continue;
        for (size_t field = 0; field < fields.size(); ++field)
          rows.back().fields.emplace_back(fields[field]);
        const size_t last = random.Bits() % std::max<size_t>(fields.size(), 1);
        ASSERT_TRUE(fields.Split(row, dialect, last + 1));
        ASSERT_EQ(fields.size(), rows.back().fields.size());
        ASSERT_EQ(fields[last], rows.back().fields[last]);
      }
      ASSERT_EQ(rows, ParseByteByByte(text)) << simd.name << '\n' << text;
    }
  }
  UseSimd(SupportedSimd().front());
}

}  // namespace
}  // namespace tusk::test
