#include "jobs/query/decimal.h"

#include "support/helpers.h"

namespace tusk::test {
namespace {

using jobs::query::Decimal;
using jobs::query::Parsed;

TEST(Decimal, BothParsersAgreeAndANumberPrintsAsItWasWritten) {
  Random random(4);
  Decimal last;
  double last_value = 0;
  for (int i = 0; i < 100'000; ++i) {
    const std::string text =
        random
            .String(random.Below(random.Pick({6, 22, 45})),
                    random.Pick({"0123456789.", "00019.-+eE /:", "0123456789"}))
            .insert(0, random.Pick({"", "-"}));
    const std::string padded = text + random.String(Line::kPadding, "1.-");
    Decimal number;
    Decimal quick;
    const Parsed parsed = ParseDecimal(text, '.', number);
    ASSERT_EQ(ParsePaddedDecimal(Text(padded).substr(0, text.size()), '.', quick), parsed) << text;
    if (parsed != Parsed::kNumberOrEmpty || number.empty()) continue;
    for (const Decimal& each : {number, quick}) {
      mr::TextBuilder printed;
      PrintAsWritten(each, '.', printed);
      ASSERT_EQ(printed.view(), Trim(text));
    }
    ASSERT_EQ(Compare(number, quick), 0) << text;
    const double value = std::strtod(text.c_str(), nullptr);
    if (value != last_value) {
      ASSERT_EQ(Compare(number, last), value < last_value ? -1 : 1) << text;
    }
    last = number;
    last_value = value;
  }
}

}  // namespace
}  // namespace tusk::test
