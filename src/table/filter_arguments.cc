#include "table/filter_arguments.h"

#include <algorithm>
#include <array>

#include "base/strings.h"
#include "text/java_regex.h"
#include "text/unicode.h"
#include "tusk/numbers.h"

namespace tusk::table {
namespace {

// In the order of Comparison.
constexpr std::array<Text, 6> kOperators = {"<", "<=", "=", "!=", ">=", ">"};

Test Matcher(Text kind, const std::string& operand) {
  if (kind == "regexstring") {
    return [regex = std::make_shared<JavaRegex>("(?s)" + operand)](Text text) {
      size_t from = 0;
      return regex->Find(text, from);
    };
  }
  std::string wanted;
  Lowercase(operand, wanted);
  return [wanted, lower = std::string()](Text text) mutable {
    Lowercase(text, lower);
    return lower.contains(wanted);
  };
}

}  // namespace

bool Satisfies(int order, Comparison comparison) {
  using enum Comparison;
  if (order == 0)
    return comparison == kLessOrEqual || comparison == kEqual || comparison == kGreaterOrEqual;
  return comparison == kNotEqual ||
         (order < 0 ? comparison <= kLessOrEqual : comparison >= kGreaterOrEqual);
}

const FilterSyntax::Argument& FilterArguments::At(size_t index) const {
  if (index >= size()) Fail();
  return syntax_.arguments[index];
}

std::string FilterArguments::Bytes(size_t index) const {
  if (!At(index).is_quoted) Fail();
  return At(index).text;
}

int64_t FilterArguments::Number(size_t index) const {
  const int64_t number = ParseInt(At(index).text).value_or(-1);
  if (number < 0) Fail();
  return number;
}

bool FilterArguments::Flag(size_t index, bool fallback) const {
  if (index >= size()) return fallback;
  const std::string word = AsciiLowercase(At(index).text);
  if (word != "true" && word != "false") Fail();
  return word == "true";
}

FilterArguments::Compared FilterArguments::Compare(size_t index) const {
  const auto* const sign = std::ranges::find(kOperators, At(index).text);
  if (sign == kOperators.end()) Fail();
  const std::string whole = Bytes(index + 1);
  const Halves halves = Cut(whole, ':');
  return {static_cast<Comparison>(sign - kOperators.begin()),
          halves.found ? AsciiLowercase(halves.head) : "", std::string(halves.tail)};
}

Test FilterArguments::Comparator(size_t index) const {
  const Compared by = Compare(index);
  const Comparison comparison = by.comparison;
  const std::string& kind = by.kind;
  const std::string& operand = by.operand;
  if (kind == "binary" || kind == "binaryprefix") {
    const size_t most = kind == "binary" ? Text::npos : operand.size();
    return [=](Text text) { return Satisfies(text.substr(0, most).compare(operand), comparison); };
  }
  if (const std::optional<int64_t> number = ParseInt(operand); number && kind == "long") {
    return [=](Text text) {
      const auto value = FromBytes<int64_t>(text);
      return Satisfies(value < *number ? -1 : static_cast<int>(value > *number), comparison);
    };
  }
  if (kind != "regexstring" && kind != "substring") {
    throw Error(ErrorCode::kUsage,
                Concat("Incorrect comparator ", Quote(Bytes(index + 1)),
                       ": start it with binary:, binaryprefix:, regexstring: or substring:"));
  }
  if (comparison != Comparison::kEqual && comparison != Comparison::kNotEqual) {
    throw Error(ErrorCode::kUsage,
                "A regexstring or substring comparator can only be used with = and !=");
  }
  return [comparison, matches = Matcher(kind, operand)](Text text) {
    return matches(text) == (comparison == Comparison::kEqual);
  };
}

void FilterArguments::Fail() const {
  throw Error(ErrorCode::kUsage,
              Concat("Incorrect arguments: the form is ", syntax_.name, "(", form_, ")"));
}

}  // namespace tusk::table
