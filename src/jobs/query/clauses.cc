#include <algorithm>

#include "base/strings.h"
#include "jobs/query/query.h"
#include "tusk/error.h"

namespace tusk::jobs::query {
namespace {

constexpr size_t kMostResults = 1000;

template <class Value>
struct Named {
  Text name;
  Value value;
};

constexpr std::array<Named<std::array<bool, 3>>, 6> kComparisons = {{{"gt", {false, false, true}},
                                                                     {"ge", {false, true, true}},
                                                                     {"eq", {false, true, false}},
                                                                     {"ne", {true, false, true}},
                                                                     {"le", {true, true, false}},
                                                                     {"lt", {true, false, false}}}};

constexpr std::array<Named<Function>, 5> kFunctions = {{{"count", Function::kCount},
                                                        {"sum", Function::kSum},
                                                        {"avg", Function::kAverage},
                                                        {"min", Function::kLeast},
                                                        {"max", Function::kGreatest}}};

// One clause, read from the front.
class Clause {
 public:
  explicit Clause(Text text) : text_(text) {
    keyword_ = AsciiLowercase(TakeUntil(":="));
    has_body_ = Take(':') || Take('=');
  }

  bool Is(Text keyword) const { return has_body_ && keyword_ == keyword; }
  size_t at() const { return at_; }
  Text rest() const { return text_.substr(at_); }
  Text Since(size_t begin) const { return Trim(text_.substr(begin, at_ - begin)); }
  void Rewind(size_t at) { at_ = at; }

  size_t SkipSpaces() {
    while (rest().starts_with(' ')) ++at_;
    return at_;
  }

  bool Take(char byte) {
    SkipSpaces();
    if (!rest().starts_with(byte)) return false;
    ++at_;
    return true;
  }

  void Expect(char byte, Text what) {
    if (!Take(byte)) Fail(at_, Concat("expected ", what));
  }

  Text TakeUntil(Text ends) {
    const size_t begin = at_;
    at_ = std::min(text_.find_first_of(ends, at_), text_.size());
    return Since(begin);
  }

  // After the opening quote. A quote within is doubled.
  std::string TakeQuoted() {
    const size_t opening = at_ - 1;
    for (std::string text;; text += text_[at_++]) {
      const Halves halves = Cut(rest(), '"');
      if (!halves.found) Fail(opening, "this quote is not closed");
      text += halves.head;
      at_ += halves.head.size() + 1;
      if (!rest().starts_with('"')) return text;
    }
  }

  Reference TakeReference() {
    const size_t begin = SkipSpaces();
    Reference reference;
    const size_t side = kSideNames.find(AsciiUppercase(rest().substr(0, 1)));
    const bool starts_with_side = rest().size() > 1 && side != Text::npos;
    if (starts_with_side && rest()[1] == '.') {
      reference.side = side;
      at_ += 2;
    }
    if (Take('"')) {
      reference.name = TakeQuoted();
    } else {
      reference.name = TakeUntil(",=()");
      const size_t digits = reference.name.size() - 1;
      if (starts_with_side && !reference.side && digits > 0 && digits < 9 &&
          reference.name.find_first_not_of("0123456789", 1) == Text::npos) {
        return {.side = side, .place = static_cast<uint32_t>(std::stoul(reference.name.substr(1)))};
      }
    }
    if (reference.name.empty()) Fail(begin, "expected a column, such as R0, R.name or name");
    return reference;
  }

  // Marks from `begin` to what has been read.
  [[noreturn]] void Fail(size_t begin, Text cause) const {
    const auto width = [](Text text) {
      return std::ranges::count_if(Escape(text), [](char byte) { return (byte & 0xc0) != 0x80; });
    };
    throw Error(ErrorCode::kUsage,
                Concat(cause, "\n  ", Escape(text_), "\n  ",
                       std::string(width(text_.substr(0, begin)), ' '),
                       std::string(std::max<size_t>(width(Since(begin)), 1), '^')));
  }

  [[noreturn]] void FailAtKeyword(Text cause) const { Clause(text_).Fail(0, cause); }

 private:
  Text text_;
  size_t at_ = 0;
  std::string keyword_;
  bool has_body_ = false;
};

class Parser {
 public:
  Parser(char point, const Resolver& resolve) : resolve_(resolve) { query_.point = point; }

  Query Parse(const std::vector<std::string>& texts) {
    std::vector<Clause> clauses(texts.begin(), texts.end());
    // Each kind depends on those before it.
    constexpr std::array<Named<void (Parser::*)(Clause&)>, 6> kKinds = {
        {{"join", &Parser::Join},
         {"left-join", &Parser::Join},
         {"select", &Parser::Select},
         {"groupby", &Parser::GroupBy},
         {"distinct", &Parser::Distinct},
         {"res", &Parser::Res}}};
    for (const Clause& clause : clauses) {
      if (std::ranges::any_of(kKinds, [&](const auto& kind) { return clause.Is(kind.name); }))
        continue;
      clause.FailAtKeyword(
          "expected R=, S=, join:, left-join:, select:, groupby:, distinct: or res:");
    }
    for (const auto& [keyword, parse] : kKinds) {
      for (Clause& clause : clauses) {
        if (!clause.Is(keyword)) continue;
        (this->*parse)(clause);
        const size_t end = clause.SkipSpaces();
        if (!clause.TakeUntil("").empty())
          clause.Fail(end, "expected a comma, or the end of the clause");
      }
    }
    if (query_.shape == Query::Shape::kGroups && query_.results.empty())
      query_.results.push_back({.function = Function::kCountRows, .label = "count"});
    if (query_.results.empty() && !query_.joins())
      throw Error(ErrorCode::kUsage, "say what to write, with res:, groupby: or distinct:");
    return std::move(query_);
  }

 private:
  // Reads a column, and returns its place in the query.
  size_t TakeColumn(Clause& clause, std::optional<size_t> likelier_side = {}) {
    const size_t begin = clause.SkipSpaces();
    Reference reference = clause.TakeReference();
    reference.likelier_side = likelier_side;
    // A name that is joined to itself means the same on both sides.
    for (size_t i = 0; i < query_.join_keys[kS].size() && !likelier_side; ++i) {
      const auto has_name = [&](const Columns& keys) {
        const Text label = query_.columns[keys[i]].label;
        return label == reference.name ||
               label.substr(std::min<size_t>(label.size(), 1)) == Concat(".", reference.name);
      };
      if (std::ranges::all_of(query_.join_keys, has_name)) reference.likelier_side = kR;
    }
    Column column;
    try {
      column = resolve_(reference);
    } catch (const Error& error) {
      if (error.code() != ErrorCode::kUsage) throw;
      clause.Fail(begin, error.what());
    }
    const auto found = std::ranges::find_if(query_.columns, [&](const Column& other) {
      return other.side == column.side && other.source == column.source;
    });
    if (found != query_.columns.end()) return found - query_.columns.begin();
    column.label = clause.Since(begin);
    query_.columns.push_back(std::move(column));
    return query_.columns.size() - 1;
  }

  void Join(Clause& clause) {
    if (query_.joins())
      clause.FailAtKeyword("a query has one join; for a longer key, write join:R0=S0,R1=S1");
    query_.keeps_unmatched = clause.Is("left-join");
    do {
      const size_t begin = clause.SkipSpaces();
      const size_t left = TakeColumn(clause, kR);
      const size_t side = query_.columns[left].side;
      if (!clause.Take('=')) clause.Rewind(begin);  // One name stands for itself on both sides.
      const size_t right = TakeColumn(clause, 1 - side);
      if (query_.columns[right].side == side)
        clause.Fail(begin,
                    "expected a column of R and one of S, as in join:R0=S0 or join:R0=S0,R1=S1");
      query_.join_keys[side].push_back(left);
      query_.join_keys[1 - side].push_back(right);
    } while (clause.Take(','));
  }

  void Select(Clause& clause) {
    Selection selection = {.column = TakeColumn(clause)};
    clause.Expect(',', "a comma and a comparison, as in select:R1,gt,5");
    size_t begin = clause.SkipSpaces();
    const auto* const comparison = std::ranges::find(
        kComparisons, AsciiLowercase(clause.TakeUntil(",")), &Named<std::array<bool, 3>>::name);
    if (comparison == kComparisons.end()) clause.Fail(begin, "expected gt, ge, eq, ne, le or lt");
    selection.passes = comparison->value;
    clause.Expect(',', "a comma and a constant, as in select:R1,gt,5");
    begin = clause.at();
    selection.text = clause.rest();
    if (clause.Take('"')) {
      selection.text = clause.TakeQuoted();
    } else {
      clause.TakeUntil("");
      Decimal other;
      const Parsed parsed = ParseDecimal(selection.text, query_.point, selection.number);
      if (parsed == Parsed::kTooLong)
        clause.Fail(begin, "this number has too many digits; for text, put it in double quotes");
      if (parsed == Parsed::kNotANumber &&
          ParseDecimal(selection.text, query_.point == '.' ? ',' : '.', other) ==
              Parsed::kNumberOrEmpty) {
        clause.Fail(begin,
                    Concat("this is a number only ", query_.point == '.' ? "with" : "without",
                           " --decimal-comma; for text, put it in double quotes"));
      }
    }
    query_.selections.push_back(std::move(selection));
  }

  void SetShape(const Clause& clause, Query::Shape shape) {
    if (query_.shape != Query::Shape::kRows)
      clause.FailAtKeyword("a query has one groupby: or one distinct:");
    query_.shape = shape;
  }

  void GroupBy(Clause& clause) {
    SetShape(clause, Query::Shape::kGroups);
    do {
      query_.group_keys.push_back(TakeColumn(clause));
    } while (clause.Take(','));
  }

  void Distinct(Clause& clause) {
    SetShape(clause, Query::Shape::kDistinct);
    do {
      const size_t begin = clause.SkipSpaces();
      const size_t column = TakeColumn(clause);
      query_.results.push_back({.column = column, .label = std::string(clause.Since(begin))});
    } while (clause.Take(','));
  }

  void Res(Clause& clause) {
    if (!query_.results.empty()) clause.FailAtKeyword("a query has one res: or one distinct:");
    do {
      const size_t begin = clause.SkipSpaces();
      Result result = TakeResult(clause);
      result.label = clause.Since(begin);
      const bool is_aggregate = result.function != Function::kNone;
      if (is_aggregate && query_.results.empty()) query_.shape = Query::Shape::kGroups;
      if (is_aggregate != (query_.shape == Query::Shape::kGroups)) {
        clause.Fail(begin, is_aggregate
                               ? "to have this beside plain columns, move those to groupby:"
                               : "expected count, or sum, avg, min or max of a column; the "
                                 "columns of groupby: are written first");
      }
      if (query_.results.size() == kMostResults)
        clause.Fail(begin, Concat("there may be at most ", kMostResults, " results"));
      query_.results.push_back(std::move(result));
    } while (clause.Take(','));
  }

  Result TakeResult(Clause& clause) {
    const size_t begin = clause.at();
    const std::string word = AsciiLowercase(clause.TakeUntil(",(\""));
    if (!clause.rest().starts_with('(')) {
      if (word == "count") return {.function = Function::kCountRows};
      clause.Rewind(begin);
      return {.column = TakeColumn(clause)};
    }
    const auto* const function = std::ranges::find(kFunctions, word, &Named<Function>::name);
    if (function == kFunctions.end())
      clause.Fail(
          begin,
          "expected count, sum, avg, min or max; a name that has brackets needs double quotes");
    clause.Take('(');
    Result result = {.function = Function::kCountRows};
    if (function->value != Function::kCount || !clause.Take('*'))
      result = {.function = function->value, .column = TakeColumn(clause)};
    if (result.function > Function::kCount) query_.columns[result.column].is_number = true;
    clause.Expect(')', "a closing bracket");
    return result;
  }

  const Resolver& resolve_;
  Query query_;
};

}  // namespace

Columns Query::Listed() const {
  Columns listed;
  for (const Result& result : results) {
    if (result.function == Function::kNone) listed.push_back(result.column);
  }
  return listed;
}

Query ParseQuery(const std::vector<std::string>& clauses, char point, const Resolver& resolve) {
  return Parser(point, resolve).Parse(clauses);
}

}  // namespace tusk::jobs::query
