#include "cli/hbase/splits.h"

#include <charconv>

#include "base/strings.h"
#include "cli/hbase/text_file.h"
#include "text/each_line.h"
#include "tusk/bytes.h"
#include "tusk/error.h"

namespace tusk::cli::hbase {
namespace {

// Evenly over keys of eight digits, or of eight bytes.
std::vector<std::string> EvenSplits(Text algorithm, int64_t regions) {
  constexpr int64_t kMostRegions = 100'000;
  if (regions < 2 || regions > kMostRegions)
    throw Error(ErrorCode::kUsage, Concat("NUMREGIONS must be from 2 to ", kMostRegions));
  algorithm = algorithm.substr(algorithm.find_last_of(".$") + 1);
  const auto digits = [](uint64_t number, int base) {
    std::array<char, 16> text{};
    return PadLeft({text.begin(), std::to_chars(text.begin(), text.end(), number, base).ptr}, 8,
                   '0');
  };
  std::vector<std::string> splits;
  for (int64_t i = 1; i < regions; ++i) {
    if (algorithm == "HexStringSplit") {
      splits.push_back(digits((int64_t{1} << 32) / regions * i, 16));
    } else if (algorithm == "DecimalStringSplit") {
      splits.push_back(digits(100'000'000 / regions * i, 10));
    } else if (algorithm == "UniformSplit") {
      splits.push_back(ToBytes<uint64_t>((-static_cast<uint64_t>(regions) / regions + 1) * i));
    } else {
      throw Error(ErrorCode::kUsage,
                  "SPLITALGO must be HexStringSplit, DecimalStringSplit or UniformSplit");
    }
  }
  return splits;
}

}  // namespace

std::vector<std::string> SplitsIn(const Value& options) {
  std::vector<std::string> splits;
  if (!options["SPLITS_FILE"].is_nil()) {
    ForEachLine(OpenTextFile(std::string(options["SPLITS_FILE"].AsText())), [&splits](Text line) {
      if (!Trim(line).empty()) splits.push_back(FromStringBinary(line));
      return true;
    });
  } else if (!options["SPLITS"].is_nil()) {
    for (const Value& row : options["SPLITS"].AsList())
      splits.push_back(FromStringBinary(row.AsText()));
  } else if (!options["NUMREGIONS"].is_nil() || !options["SPLITALGO"].is_nil()) {
    splits = EvenSplits(options["SPLITALGO"].AsText(), options["NUMREGIONS"].AsInteger());
  }
  return splits;
}

}  // namespace tusk::cli::hbase
