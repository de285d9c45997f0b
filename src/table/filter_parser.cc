#include <algorithm>

#include "base/strings.h"
#include "table/filter.h"

namespace tusk::table {
namespace {

// NOLINTBEGIN(misc-no-recursion): kDeepest bounds the depth.
class Parser {
 public:
  explicit Parser(Text text) : text_(text), rest_(text) {}

  FilterSyntax ParseAll() {
    FilterSyntax filter = ParseList("OR", 0);
    if (!SkipSpaces().empty()) Fail("AND, OR or the end");
    return filter;
  }

 private:
  static constexpr int kDeepest = 100;
  static constexpr Text kSpaces = " \t\r\n";

  FilterSyntax ParseList(Text joiner, int depth) {
    FilterSyntax list = {.name = std::string(joiner), .arguments = {}, .operands = {}};
    do {
      FilterSyntax operand = joiner == "OR" ? ParseList("AND", depth) : ParseOne(depth);
      if (operand.name == joiner && !operand.operands.empty()) {
        std::ranges::move(operand.operands, std::back_inserter(list.operands));
      } else {
        list.operands.push_back(std::move(operand));
      }
    } while (TakeKeyword(joiner));
    // Wherever they are written, HBase has these act on what the others have let through.
    std::ranges::stable_partition(list.operands, [joiner](const FilterSyntax& operand) {
      return joiner == "OR" || !ListHas("KeyOnlyFilter PageFilter", ' ', operand.name);
    });
    return list.operands.size() == 1 ? std::move(list.operands.front()) : std::move(list);
  }

  FilterSyntax ParseOne(int depth) {
    if (depth > kDeepest) Fail("less nesting");
    if (Take('(')) {
      FilterSyntax inner = ParseList("OR", depth + 1);
      if (!Take(')')) Fail("AND, OR or )");
      return inner;
    }
    FilterSyntax filter = {.name = std::string(TakeWord()), .arguments = {}, .operands = {}};
    if (filter.name == "SKIP" || filter.name == "WHILE") {
      filter.operands.push_back(ParseOne(depth + 1));
      return filter;
    }
    if (filter.name.empty() || !Take('(')) Fail("a filter, such as PrefixFilter('a')");
    if (Take(')')) return filter;
    do {
      filter.arguments.push_back(ParseArgument());
    } while (Take(','));
    if (!Take(')')) Fail("a comma or )");
    return filter;
  }

  // In quotes, two quotes stand for one.
  FilterSyntax::Argument ParseArgument() {
    if (!Take('\'')) {
      const Text word = TakeWord();
      if (word.empty()) Fail("an argument");
      return {.text = std::string(word)};
    }
    for (std::string text;; text += '\'', rest_.remove_prefix(1)) {
      const Halves halves = Cut(rest_, '\'');
      if (!halves.found) Fail("a closing quote");
      text += halves.head;
      rest_ = halves.tail;
      if (!rest_.starts_with('\'')) return {.text = text, .is_quoted = true};
    }
  }

  Text SkipSpaces() {
    return rest_ = rest_.substr(std::min(rest_.find_first_not_of(kSpaces), rest_.size()));
  }
  Text PeekWord() { return SkipSpaces().substr(0, rest_.find_first_of(" \t\r\n(),'")); }

  Text TakeWord() {
    const Text word = PeekWord();
    rest_.remove_prefix(word.size());
    return word;
  }

  bool TakeKeyword(Text keyword) { return PeekWord() == keyword && !TakeWord().empty(); }

  bool Take(char mark) {
    if (!SkipSpaces().starts_with(mark)) return false;
    rest_.remove_prefix(1);
    return true;
  }

  [[noreturn]] void Fail(Text expected) const {
    throw Error(ErrorCode::kUsage,
                Concat("Incorrect filter string ", Quote(text_, 200), ": expected ", expected,
                       " at ", rest_.empty() ? "its end" : Quote(rest_, 20)));
  }

  Text text_;
  Text rest_;
};

}  // namespace

FilterSyntax ParseFilter(Text text) { return Parser(text).ParseAll(); }

bool Uses(const FilterSyntax& syntax, Text names) {
  return ListHas(names, ' ', syntax.name) ||
         std::ranges::any_of(syntax.operands,
                             [names](const FilterSyntax& operand) { return Uses(operand, names); });
}
// NOLINTEND(misc-no-recursion)

}  // namespace tusk::table
