#include "text/delimited.h"

#include <algorithm>
#include <cctype>
#include <numeric>
#include <span>

#include "base/strings.h"
#include "text/compression.h"
#include "text/unicode.h"
#include "tusk/error.h"
#include "tusk/numbers.h"

namespace tusk {
namespace {

constexpr size_t kSampleRows = 50;

struct SampleRow {
  std::vector<std::string> fields;
  size_t end = 0;  // Within the text.
  // Of the fields after the first: those with a space before them, and texts without.
  size_t padded = 0;
  size_t unpadded = 0;
};
using Sample = std::vector<SampleRow>;

bool IsNumber(std::string text) {
  std::ranges::replace(text, ',', '.');
  return text.find_first_of("0123456789") != Text::npos && ParseDouble(text);
}

// The first rows that are not blank.
Sample TakeSample(const Dialect& dialect, bool at_end, InputBlock& head) {
  IndexRows(dialect, at_end, head);
  const detail::InputRecords& rows = head.records;
  Sample sample;
  Fields fields;
  for (size_t i = 0; i < rows.count && sample.size() < kSampleRows; ++i) {
    const Text row = rows.data.substr(rows.begins[i], rows.ends[i] - rows.begins[i]);
    if (fields.Split(row, dialect) && fields.AreBlank()) continue;
    SampleRow& taken = sample.emplace_back();
    for (size_t field = 0; field < fields.size(); ++field)
      Lowercase(Trim(fields[field]), taken.fields.emplace_back());
    for (size_t field = 1; field < fields.size(); ++field) {
      const bool is_unquoted =
          fields[field].data() >= row.begin() && fields[field].data() < row.end();
      if (is_unquoted && fields[field].starts_with(' ')) {
        ++taken.padded;
      } else if (!taken.fields[field].empty() && !IsNumber(taken.fields[field])) {
        ++taken.unpadded;
      }
    }
    taken.end = rows.begins[i + 1];
  }
  return sample;
}

size_t FilledWidth(const SampleRow& row) {
  size_t width = row.fields.size();
  while (width > 0 && row.fields[width - 1].empty()) --width;
  return width;
}

// How many rows could have the job's columns.
size_t CountFitting(const Sample& sample, size_t columns) {
  return std::ranges::count_if(sample, [&](const SampleRow& row) {
    return row.fields.size() >= columns && FilledWidth(row) <= columns;
  });
}

// The place of each name in the row, or npos.
std::vector<size_t> FindNames(const SampleRow& row, const std::vector<std::string>& names) {
  std::vector<size_t> places;
  for (const std::string& name : names) {
    std::string lower;
    Lowercase(name, lower);
    const Halves halves = Cut(lower, ':');
    const Text last_part = halves.tail.empty() ? halves.head : halves.tail;
    size_t place = 0;
    for (; place < row.fields.size(); ++place) {
      const bool matches =
          !name.empty() && (row.fields[place] == lower || row.fields[place] == last_part);
      if (matches && std::ranges::count(places, place) == 0) break;
    }
    places.push_back(place < row.fields.size() ? place : Text::npos);
  }
  return places;
}

bool IsTextAboveNumbers(const Sample& sample, size_t column) {
  if (sample.front().fields[column].empty() || IsNumber(sample.front().fields[column]))
    return false;
  size_t numbers = 0;
  for (size_t i = 1; i < sample.size(); ++i) {
    if (column >= sample[i].fields.size() || sample[i].fields[column].empty()) continue;
    if (!IsNumber(sample[i].fields[column])) return false;
    ++numbers;
  }
  return numbers > 0;
}

std::string NameOf(char separator) { return separator == '\t' ? "tabs" : Quote({&separator, 1}); }

class LayoutFinder {
 public:
  LayoutFinder(Text path, const DelimitedOptions& options)
      : path_(path),
        options_(options),
        named_(options.names.size() - std::ranges::count(options.names, "")) {}

  FileLayout Find(bool at_end, InputBlock& head) {
    const Text whole = head.records.data;
    Text text = whole.substr(whole.starts_with("\xef\xbb\xbf") ? 3 : 0);
    dialect_ = DialectOfFile(path_, options_.separator);
    const Text first_line = text.substr(0, text.find_first_of("\r\n"));
    const Text hint =
        first_line.starts_with('"') ? Cut(first_line.substr(1), '"').head : first_line;
    const bool has_hint = hint.size() >= 5 && AsciiLowercase(hint.substr(0, 4)) == "sep=" &&
                          hint.find_first_not_of(hint[4], 4) == Text::npos;
    if (has_hint) {
      dialect_.separator = options_.separator.value_or(hint[4]);
      text.remove_prefix(first_line.size());
    }
    head.records.data = text;
    sample_ = TakeSample(dialect_, at_end, head);
    if (!has_hint && !options_.separator) TryOtherSeparators(at_end, head);
    head.records.data = whole;

    dialect_.places.resize(options_.names.size());
    std::iota(dialect_.places.begin(), dialect_.places.end(), 0);
    const SampleRow* const header = FindHeader();
    const auto data =
        std::span(sample_).subspan(header == nullptr ? 0 : header - sample_.data() + 1);
    dialect_.has_padding = dialect_.has_quotes && !options_.keeps_spaces &&
                           std::ranges::any_of(data, &SampleRow::padded) &&
                           std::ranges::none_of(data, &SampleRow::unpadded);
    // Rows may end in separators, as long as they all do.
    const bool fits = !data.empty() && CountFitting({data.front()}, options_.names.size()) == 1;
    dialect_.width = fits ? data.front().fields.size() : options_.names.size();
    return {dialect_, whole.size() - text.size() + (header == nullptr ? 0 : header->end)};
  }

 private:
  void TryOtherSeparators(bool at_end, InputBlock& head) {
    const size_t columns = options_.names.size();
    const bool has_separator =
        std::ranges::any_of(sample_, [](const SampleRow& row) { return row.fields.size() > 1; });
    for (const char separator : Text(";,\t|")) {
      Dialect other = {.separator = separator, .has_quotes = dialect_.has_quotes, .places = {}};
      Sample sample = TakeSample(other, at_end, head);
      if (CountFitting(sample, columns) <= CountFitting(sample_, columns)) continue;
      if (dialect_.separator == ',' && separator == ';') {
        dialect_ = std::move(other);
        sample_ = std::move(sample);
        return;
      }
      if (has_separator) continue;
      Refuse(Concat("its rows have ", NameOf(separator), " and not ", NameOf(dialect_.separator),
                    " between their fields; say so with --separator"));
    }
  }

  const SampleRow* FindHeader() {
    if (sample_.empty() || options_.has_header == false) return nullptr;
    const auto count_names = [this](const SampleRow& row) {
      return options_.names.size() - std::ranges::count(FindNames(row, options_.names), Text::npos);
    };
    // A title has too few fields, or has only one that is filled.
    const auto is_title = [this](const SampleRow& row) {
      return row.fields.size() < options_.names.size() ||
             (options_.names.size() > 1 &&
              row.fields.size() - std::ranges::count(row.fields, "") <= 1);
    };
    const auto is_header = [&](const SampleRow& row) {
      return named_ > 0 && count_names(row) == named_;
    };
    auto row = std::ranges::find_if(
        sample_, [&](const SampleRow& r) { return is_header(r) || !is_title(r); });
    if (row == sample_.end()) row = sample_.begin();
    if (is_header(*row)) {
      PlaceByName(*row);
      return &*row;
    }
    if (options_.has_header == true) {
      CheckNamesAreInPlace(*row);
      return &*row;
    }
    const Sample rest(row, sample_.end());
    const bool has_later_header = std::any_of(row, sample_.end(), is_header);
    if (has_later_header)
      Refuse(
          "it has a header, but rows above that look like data; remove them, or give --no-header");
    const auto doubt = [this](Text sign) {
      Refuse(Concat("its first row ", sign,
                    ", as a header does, but lacks some of the columns' names; give --header or "
                    "--no-header"));
    };
    for (size_t column = 0; column < row->fields.size(); ++column) {
      if (IsTextAboveNumbers(rest, column))
        doubt(Concat("has ", Quote(row->fields[column]), " above numbers"));
    }
    if (named_ > 0 && 2 * count_names(*row) >= named_) doubt("names columns");
    return nullptr;
  }

  // The columns that have no name take the fields that are left, in order.
  void PlaceByName(const SampleRow& header) {
    if (CountFitting({header}, options_.names.size()) == 0) {
      Refuse(Concat("its header has ", FilledWidth(header), " columns, and the command has ",
                    options_.names.size(), "; write - for each one to leave out"));
    }
    dialect_.places = FindNames(header, options_.names);
    size_t next = 0;
    for (size_t& place : dialect_.places) {
      while (place == Text::npos && std::ranges::count(dialect_.places, next) > 0) ++next;
      if (place == Text::npos) place = next;
    }
  }

  void CheckNamesAreInPlace(const SampleRow& header) const {
    const std::vector<size_t> places = FindNames(header, options_.names);
    for (size_t i = 0; i < places.size(); ++i) {
      if (places[i] == Text::npos || places[i] == i) continue;
      Refuse(Concat("its header has ", Quote(options_.names[i]), " as column ", places[i] + 1,
                    ", and the command as column ", i + 1,
                    "; use the header's order, or all of its names"));
    }
  }

  [[noreturn]] void Refuse(Text cause) const {
    throw Error(ErrorCode::kBadRecord, "read", path_, cause);
  }

  Text path_;
  const DelimitedOptions& options_;
  size_t named_;
  Dialect dialect_;
  Sample sample_;
};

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
  if (text.size() == 1 && Text("\"\r\n.+-").find(text.front()) == Text::npos &&
      std::isalnum(text.front() & 0x7f) == 0)
    return text.front();
  throw Error(ErrorCode::kUsage,
              "--separator must be tab, or one ASCII character that no number has");
}

size_t IndexRows(const Dialect& dialect, bool at_end, InputBlock& block) {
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
  size_t quote = dialect.has_quotes ? data.find('"') : Text::npos;
  if (quote == Text::npos) return begins[rows.count];

  const size_t lines = std::exchange(rows.count, 0);
  bool is_open = false;
  for (size_t line = 0; line < lines; ++line) {
    for (; quote < ends[line]; quote = data.find('"', quote + 1)) {
      const bool is_doubled = is_open && quote + 1 < ends[line] && data[quote + 1] == '"';
      if (is_doubled) ++quote;
      is_open = is_doubled ||
                (!is_open && (quote == begins[rows.count] || data[quote - 1] == dialect.separator));
    }
    // At the end, a row whose quote is not closed is left for the reader of its fields to refuse.
    if (is_open && (!at_end || line + 1 < lines)) continue;
    ends[rows.count] = ends[line];
    begins[++rows.count] = begins[line + 1];
  }
  return begins[rows.count];
}

FileLayout FindLayout(Text path, const DelimitedOptions& options, bool at_end, InputBlock& head) {
  return LayoutFinder(path, options).Find(at_end, head);
}

bool NeedsApostrophe(Text text) {
  text.remove_prefix(std::min(text.find_first_not_of('\''), text.size()));
  return !text.empty() && Text("=+-@\t\r").find(text.front()) != Text::npos &&
         (Trim(text) != text || text.find_first_of("iI") != Text::npos || !ParseDouble(text));
}

}  // namespace tusk
