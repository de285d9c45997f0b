// Finds a delimited file's separator, header and width from its first rows.

#include <algorithm>
#include <map>
#include <numeric>
#include <span>

#include "base/strings.h"
#include "text/delimited.h"
#include "text/unicode.h"
#include "tusk/error.h"
#include "tusk/numbers.h"

namespace tusk {
namespace {

constexpr size_t kSampleRows = 50;

struct SampleRow {
  std::vector<std::string> fields;
  size_t end = 0;  // Within the text.
  // Of the fields after the first: those with a space before them, and unquoted texts without.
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
  uint64_t lines = 0;
  IndexRows(dialect, at_end, head, lines);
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
      if (fields.AsWritten(field).starts_with(' ')) {
        ++taken.padded;
      } else if (!fields.AsWritten(field).starts_with('"') && !taken.fields[field].empty() &&
                 !IsNumber(taken.fields[field])) {
        ++taken.unpadded;
      }
    }
    taken.end = rows.begins[i + 1];
  }
  return sample;
}

bool HasDecimalPoint(const SampleRow& row) {
  return std::ranges::any_of(row.fields, [](const std::string& field) {
    return field.contains('.') && ParseDouble(field) && !MayGroupThousands(field);
  });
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

struct Width {
  size_t fields = 0;
  size_t rows = 0;  // That have so many.
};

// Of two that are as common, the one that comes first.
Width UsualWidth(std::span<const SampleRow> rows) {
  std::map<size_t, size_t> counts;
  for (const SampleRow& row : rows) ++counts[row.fields.size()];
  Width usual;
  for (const SampleRow& row : rows) {
    if (counts[row.fields.size()] > usual.rows)
      usual = {row.fields.size(), counts[row.fields.size()]};
  }
  return usual;
}

uint64_t CountLineEnds(Text text) {
  uint64_t count = 0;
  for (size_t at = 0; at < text.size(); ++at)
    count += text[at] == '\n' || (text[at] == '\r' && !text.substr(at).starts_with("\r\n")) ? 1 : 0;
  return count;
}

// The place of each name in the row, or npos. If they name `all` the columns, each has its own
// place, and "family:qualifier" may be there as "qualifier".
std::vector<size_t> FindNames(const SampleRow& row, const std::vector<std::string>& names,
                              bool all = true) {
  std::vector<size_t> places;
  for (const std::string& name : names) {
    std::string lower;
    Lowercase(name, lower);
    const Halves halves = all ? Cut(lower, ':') : Halves{.head = lower, .tail = {}};
    const Text last_part = halves.tail.empty() ? halves.head : halves.tail;
    size_t place = 0;
    for (; place < row.fields.size(); ++place) {
      const bool matches =
          !name.empty() && (row.fields[place] == lower || row.fields[place] == last_part);
      if (matches && (!all || std::ranges::count(places, place) == 0)) break;
    }
    places.push_back(place < row.fields.size() ? place : Text::npos);
  }
  return places;
}

bool IsTextAboveNumbers(std::span<const SampleRow> sample, size_t column) {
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
  LayoutFinder(Text path, const DelimitedOptions& options) : path_(path), options_(options) {
    for (const std::string& name : options.names) {
      names_.push_back(options.lists_all ? name : name.starts_with('=') ? name.substr(1) : "");
    }
    named_ = names_.size() - std::ranges::count(names_, "");
  }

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
      const Text rest = text.substr(first_line.size());
      text = rest.substr(rest.starts_with("\r\n") ? 2 : std::min<size_t>(rest.size(), 1));
    }
    head.records.data = text;
    sample_ = TakeSample(dialect_, at_end, head);
    if (!has_hint && !options_.separator) TryOtherSeparators(at_end, head);
    head.records.data = whole;

    const SampleRow* const header = FindHeader();
    const auto data =
        std::span(sample_).subspan(header == nullptr ? 0 : header - sample_.data() + 1);
    dialect_.has_guards = dialect_.has_quotes && !options_.is_raw;
    dialect_.has_padding = dialect_.has_guards && std::ranges::any_of(data, &SampleRow::padded) &&
                           std::ranges::none_of(data, &SampleRow::unpadded);
    dialect_.doubts_points = dialect_.separator == ';' && !options_.has_decimal_points &&
                             std::ranges::none_of(data, HasDecimalPoint);
    options_.lists_all ? PlaceAll(header, data) : PlaceWanted(header, data);
    dialect_.needed = 1 + (dialect_.places.empty() ? 0 : std::ranges::max(dialect_.places));
    const size_t data_start = whole.size() - text.size() + (header == nullptr ? 0 : header->end);
    return {dialect_, data_start, CountLineEnds(whole.substr(0, data_start)),
            sample_.empty() ? std::vector<std::string>() : FirstBelowTitles()->fields};
  }

 private:
  // How many of the rows bear out the separator that cut them.
  size_t Support(const Sample& sample) const {
    if (options_.lists_all) return CountFitting(sample, names_.size());
    const Width usual = UsualWidth(sample);
    return usual.fields > 1 ? usual.rows : 0;
  }

  void TryOtherSeparators(bool at_end, InputBlock& head) {
    const bool has_separator =
        std::ranges::any_of(sample_, [](const SampleRow& row) { return row.fields.size() > 1; });
    const size_t support = Support(sample_);
    for (const char separator : Text(";,\t|")) {
      if (sample_.empty() || separator == dialect_.separator) continue;
      Dialect other = {.separator = separator, .has_quotes = dialect_.has_quotes, .places = {}};
      Sample sample = TakeSample(other, at_end, head);
      const bool may_switch = dialect_.separator == ',' && separator == ';';
      if (may_switch && Support(sample) > support) {
        dialect_ = std::move(other);
        sample_ = std::move(sample);
        return;
      }
      if (may_switch && !options_.lists_all && support > 0 && Support(sample) == support)
        Refuse("commas and semicolons fit its rows equally well; choose one with --separator");
      const bool has_other = Support(sample) > support || (!options_.lists_all && !sample.empty() &&
                                                           sample.front().fields.size() > 1);
      if (!has_other || (options_.lists_all ? has_separator : support > 0)) continue;
      Refuse(Concat("its rows have ", NameOf(separator), " and not ", NameOf(dialect_.separator),
                    " between their fields; say so with --separator"));
    }
  }

  size_t CountNames(const SampleRow& row) const {
    return names_.size() -
           std::ranges::count(FindNames(row, names_, options_.lists_all), Text::npos);
  }

  bool HasEveryName(const SampleRow& row) const { return named_ > 0 && CountNames(row) == named_; }

  // A title has too few fields, or has only one that is filled.
  Sample::const_iterator FirstBelowTitles() const {
    const size_t columns = options_.lists_all ? names_.size() : UsualWidth(sample_).fields;
    const auto is_title = [&](const SampleRow& row) {
      const size_t filled = row.fields.size() - std::ranges::count(row.fields, "");
      // A header may lack the separator that ends each row, or a name for the first of two columns.
      if (filled == 1 && columns == 2 && row.fields.front().empty()) return false;
      return row.fields.size() + (options_.lists_all ? 0 : 1) < columns ||
             (columns > 1 && filled <= 1);
    };
    const auto row = std::ranges::find_if(sample_, [&](const SampleRow& r) {
      return !is_title(r) ||
             (HasEveryName(r) && (options_.lists_all || FilledWidth(r) + 1 >= columns));
    });
    return row == sample_.end() ? sample_.begin() : row;
  }

  const SampleRow* FindHeader() const {
    if (sample_.empty() || options_.has_header == false) return nullptr;
    const auto row = FirstBelowTitles();
    if (HasEveryName(*row) || options_.has_header == true) return &*row;
    if (options_.lists_all &&
        std::any_of(row, sample_.end(), [this](const SampleRow& r) { return HasEveryName(r); }))
      Refuse(
          "it has a header, but rows above that look like data; remove them, or give --no-header");
    if (!options_.lists_all && named_ > 0) return &*row;  // Whose missing name is then reported.
    const auto doubt = [this](Text sign) {
      Refuse(Concat("its first row ", sign, ", as a header does",
                    named_ > 0 ? ", but lacks some of the columns' names" : "",
                    "; give --header or --no-header"));
    };
    for (const auto first : {row, sample_.cbegin()}) {
      for (size_t column = 0; column < first->fields.size(); ++column) {
        if (IsTextAboveNumbers({first, sample_.end()}, column))
          doubt(Concat("has ", Quote(first->fields[column]), " above numbers"));
      }
    }
    if (named_ > 0 && 2 * CountNames(*row) >= named_) doubt("names columns");
    return nullptr;
  }

  void PlaceAll(const SampleRow* header, std::span<const SampleRow> data) {
    dialect_.places.resize(names_.size());
    std::ranges::iota(dialect_.places, 0);
    if (header != nullptr)
      HasEveryName(*header) ? PlaceByName(*header) : CheckNamesAreInPlace(*header);
    // Rows may end in separators, as long as they all do.
    const bool fits = !data.empty() && CountFitting({data.front()}, names_.size()) == 1;
    dialect_.columns = names_.size();
    dialect_.width = fits ? data.front().fields.size() : names_.size();
  }

  void PlaceWanted(const SampleRow* header, std::span<const SampleRow> data) {
    const auto ends_early = [](const SampleRow& row) { return row.fields.back().empty(); };
    dialect_.columns = dialect_.width = UsualWidth(data).fields;
    if (header != nullptr) {
      dialect_.columns = FilledWidth(*header);
      const auto fits = [&](const SampleRow& row) {
        return row.fields.size() != dialect_.width ||
               (dialect_.width >= dialect_.columns && FilledWidth(row) <= header->fields.size());
      };
      if (data.empty() || !std::ranges::all_of(data, fits)) dialect_.width = header->fields.size();
      dialect_.columns = std::min(dialect_.width, header->fields.size());
    }
    if (dialect_.separator == '|' && dialect_.columns == dialect_.width && dialect_.width > 1 &&
        (header == nullptr || ends_early(*header)) &&
        std::ranges::all_of(data, [&](const SampleRow& row) {
          return row.fields.size() != dialect_.width || ends_early(row);
        })) {
      --dialect_.columns;  // The last separator ends the row.
    }
    for (size_t i = 0; i < names_.size(); ++i) {
      dialect_.places.push_back(names_[i].empty() ? ParseInt(options_.names[i].substr(1)).value()
                                                  : PlaceOfName(header, names_[i]));
    }
  }

  size_t PlaceOfName(const SampleRow* header, const std::string& name) const {
    if (sample_.empty()) return 0;
    if (header == nullptr) Refuse(Concat("with --no-header, no column is named ", Quote(name)));
    std::string lower;
    Lowercase(name, lower);
    const auto count = std::ranges::count(header->fields, lower);
    if (count == 1) return std::ranges::find(header->fields, lower) - header->fields.begin();
    Refuse(Concat(count == 0 ? "no column is" : "several columns are", " named ", Quote(name),
                  "; its first row has ", Quote(Join(header->fields, ", "), 200)));
  }

  // The columns that have no name take the fields that are left, in order.
  void PlaceByName(const SampleRow& header) {
    if (CountFitting({header}, names_.size()) == 0) {
      Refuse(Concat("its header has ", FilledWidth(header), " columns, and the command has ",
                    names_.size(), "; write - for each one to leave out"));
    }
    dialect_.places = FindNames(header, names_);
    size_t next = 0;
    for (size_t& place : dialect_.places) {
      while (place == Text::npos && std::ranges::count(dialect_.places, next) > 0) ++next;
      if (place == Text::npos) place = next;
    }
  }

  void CheckNamesAreInPlace(const SampleRow& header) const {
    const std::vector<size_t> places = FindNames(header, names_);
    for (size_t i = 0; i < places.size(); ++i) {
      if (places[i] == Text::npos || places[i] == i) continue;
      Refuse(Concat("its header has ", Quote(names_[i]), " as column ", places[i] + 1,
                    ", and the command as column ", i + 1,
                    "; use the header's order, or all of its names"));
    }
  }

  [[noreturn]] void Refuse(Text cause) const {
    throw Error(ErrorCode::kBadRecord, "read", path_, cause);
  }

  Text path_;
  const DelimitedOptions& options_;
  std::vector<std::string> names_;  // Empty for a column that has none.
  size_t named_ = 0;
  Dialect dialect_;
  Sample sample_;
};

}  // namespace

FileLayout FindLayout(Text path, const DelimitedOptions& options, bool at_end, InputBlock& head) {
  return LayoutFinder(path, options).Find(at_end, head);
}

}  // namespace tusk
