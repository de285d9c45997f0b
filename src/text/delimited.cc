#include "text/delimited.h"

#include <algorithm>
#include <cctype>

#include "base/simd.h"
#include "base/strings.h"
#include "text/compression.h"
#include "tusk/error.h"
#include "tusk/numbers.h"

namespace tusk {
namespace {

// Whether the line ends within quotes, given whether it begins so.
bool EndsInQuotes(Text line, bool is_open, const Dialect& dialect) {
  for (size_t quote = line.find('"'); quote != Text::npos; quote = line.find('"', quote + 1)) {
    if (is_open) {
      is_open = line.substr(quote + 1).starts_with('"');
      quote += is_open ? 1 : 0;
      continue;
    }
    size_t start = quote;
    while (dialect.has_padding && start > 0 && line[start - 1] == ' ') --start;
    is_open = quote == 0 || (start > 0 && line[start - 1] == dialect.separator);
  }
  return is_open;
}

}  // namespace

Dialect DialectOfFile(Text path, std::optional<char> separator) {
  std::string name = AsciiLowercase(path.substr(path.rfind('/') + 1));
  if (const Compression* const compression = CompressionOfFile(name))
    name.resize(name.size() - compression->suffix.size());
  const bool is_csv = name.ends_with(".csv");
  const bool is_tsv = name.ends_with(".tsv");
  const char usual = is_tsv || name.starts_with("part-") ? '\t' : '|';
  return {.separator = separator.value_or(is_csv ? ',' : usual),
          .has_quotes = is_csv || is_tsv || separator == ',' || separator == ';',
          .places = {}};
}

char ParseSeparator(Text text) {
  if (text == "tab" || text == "\\t") return '\t';
  if (text.size() == 1 && !Text("\"\r\n.+-").contains(text.front()) &&
      std::isalnum(text.front() & 0x7f) == 0)
    return text.front();
  throw Error(ErrorCode::kUsage,
              "--separator must be tab, or one ASCII character that no number has");
}

size_t IndexRows(const Dialect& dialect, bool at_end, InputBlock& block, uint64_t& lines) {
  detail::InputRecords& rows = block.records;
  const Text data = rows.data;
  rows.count = 0;
  if (data.empty()) return 0;
  const size_t used = IndexLines(0, at_end, block);
  auto* const begins = block.begins.Reserve<uint32_t>(rows.count + 2, rows.count + 1);
  auto* const ends = block.ends.as<uint32_t>();
  rows.begins = begins;
  if (at_end && used < data.size()) {
    ends[rows.count] = begins[rows.count + 1] = static_cast<uint32_t>(data.size());
    ++rows.count;
  }
  auto* const numbers = block.line_numbers.Reserve<uint64_t>(rows.count);
  rows.line_numbers = numbers;

  const auto find_odd = [&](size_t from) {
    if (!dialect.has_quotes) return data.size();
    return from + Simd().find_odd_quoting(data.substr(from), dialect.separator);
  };
  const size_t total = rows.count;
  size_t count = 0;
  size_t line = 0;  // The first of the row in hand.
  for (size_t odd = find_odd(0); line < total;) {
    size_t last = line;
    if (odd <= ends[line]) {
      const auto text = [&] { return data.substr(begins[last], ends[last] - begins[last]); };
      while (last < total && EndsInQuotes(text(), last > line, dialect)) ++last;
      if (last == total && !at_end) break;
      // At the end, a row whose quote is not closed is left for the reader of its fields to refuse.
      last = std::min(last, total - 1);
      odd = find_odd(begins[last + 1]);
    }
    numbers[count] = lines + line + 1;
    ends[count] = ends[last];
    line = last + 1;
    begins[++count] = begins[line];
  }
  rows.count = count;
  lines += line;
  return begins[count];
}

bool MayGroupThousands(Text number) {
  number = Trim(number);
  const Halves halves = Cut(number.substr(number.starts_with('-') ? 1 : 0), '.');
  return halves.tail.size() == 3 && halves.head.size() - 1 < 3 && !halves.head.starts_with('0');
}

bool NeedsApostrophe(Text text) {
  text.remove_prefix(std::min(text.find_first_not_of('\''), text.size()));
  return !text.empty() && Text("=+-@\t\r").contains(text.front()) &&
         (Trim(text) != text || text.find_first_of("iI") != Text::npos || !ParseDouble(text));
}

}  // namespace tusk
