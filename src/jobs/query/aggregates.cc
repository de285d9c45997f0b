#include "jobs/query/aggregates.h"

#include "tusk/error.h"

namespace tusk::jobs::query {
namespace {

using detail::Load;
using detail::Store;

// A digit for each result.
constexpr Text kFunctionsProperty = "tusk.query.functions";

// These two are used where they lie, at any alignment.

// It has as many decimals as the most precise of its terms.
struct [[gnu::packed, gnu::may_alias]] Sum {
  Int128 digits;
  int64_t scale : 16;
  uint64_t count : 48;
};

struct [[gnu::packed, gnu::may_alias]] Extreme {
  Decimal number;
  uint64_t position;  // Of equal numbers, the first is kept.
};

uint32_t SizeOf(Function function) {
  if (function <= Function::kCount) return sizeof(uint64_t);
  return function <= Function::kAverage ? sizeof(Sum) : sizeof(Extreme);
}

[[noreturn]] void ThrowOverflow() {
  throw Error(ErrorCode::kLimit, "a sum needs more than 38 digits to be exact");
}

Int128 Shifted(Int128 digits, int64_t places) {
  if (!ShiftLeft(digits, static_cast<int>(places))) ThrowOverflow();
  return digits;
}

void AddDigits(Sum& total, Int128 digits) {
  __int128_t sum = 0;
  if (__builtin_add_overflow(total.digits, digits, &sum)) ThrowOverflow();
  total.digits = sum;
}

[[gnu::noinline]] void AddRescaled(Sum& total, Sum next) {
  total.digits = Shifted(total.digits, next.scale - total.scale);
  next.digits = Shifted(next.digits, total.scale - next.scale);
  if (next.scale > total.scale) total.scale = next.scale;
  AddDigits(total, next.digits);
}

void Add(Sum& total, const Sum& next) {
  total.count += next.count;
  total.scale == next.scale ? AddDigits(total, next.digits) : AddRescaled(total, next);
}

// `wanted` is 1 for the greatest, and -1 for the least.
void Keep(Extreme& held, const Extreme& next, int wanted) {
  if (next.number.empty()) return;
  const int order = held.number.empty() ? wanted : Compare(next.number, held.number);
  if (order == wanted || (order == 0 && next.position < held.position)) held = next;
}

// In hundredths, rounded half away from zero.
Int128 Average(const Sum& sum) {
  // Whatever is cut off below a thousandth cannot change the rounding.
  __int128_t thousandths = Shifted(sum.digits, 3 - sum.scale) / sum.count;
  for (int64_t scale = sum.scale; scale > 3 && thousandths != 0; --scale) thousandths /= 10;
  const __int128_t last = thousandths % 10;
  return thousandths / 10 + (last >= 5 ? 1 : 0) - (last <= -5 ? 1 : 0);
}

}  // namespace

void Aggregates::Describe(const Query& query, Config& config) {
  std::string functions;
  for (const Result& result : query.results)
    functions += static_cast<char>('0' + static_cast<int>(result.function));
  config.Set(kFunctionsProperty, functions);
}

Aggregates::Aggregates(const Config& config) {
  for (const char digit : config.Get(kFunctionsProperty)) {
    slots_.push_back({static_cast<Function>(digit - '0'), width_});
    width_ += SizeOf(slots_.back().function);
  }
}

void Aggregates::Start(const Query& query, const Tuple& tuple, char* totals) const {
  const Result* result = query.results.data();
  for (const auto [function, offset] : slots_) {
    const size_t column = result++->column;
    if (function <= Function::kCount) {
      Store<uint64_t>(totals + offset,
                      function == Function::kCountRows || !tuple.cells[column].empty() ? 1 : 0);
      continue;
    }
    const Decimal& number = tuple.numbers[column];
    // The number was just stored in halves, and one load of both would stall.
    auto low = static_cast<uint64_t>(number.digits);
    asm("" : "+r"(low));
    char* const slot = totals + offset;
    Store(slot, low);
    Store(slot + sizeof low, static_cast<int64_t>(number.digits >> 64));
    if (function <= Function::kAverage) {
      const uint64_t count = number.empty() ? 0 : 1;
      Store(slot + sizeof(Int128), count << 16 | static_cast<uint16_t>(number.scale));
    } else {
      int32_t scale = number.scale;
      asm("" : "+r"(scale));
      Store(slot + offsetof(Decimal, scale), scale);
      Store(slot + offsetof(Decimal, spelling), number.spelling);
      Store(slot + offsetof(Extreme, position), tuple.positions[query.columns[column].side]);
    }
  }
}

void Aggregates::Combine(char* totals, mr::Packed next) const {
  for (const auto [function, offset] : slots_) {
    char* const slot = totals + offset;
    if (function <= Function::kCount) {
      Store(slot, Load<uint64_t>(slot) + Load<uint64_t>(next.bytes + offset));
    } else if (function <= Function::kAverage) {
      Add(*reinterpret_cast<Sum*>(slot), *reinterpret_cast<const Sum*>(next.bytes + offset));
    } else {
      Keep(*reinterpret_cast<Extreme*>(slot),
           *reinterpret_cast<const Extreme*>(next.bytes + offset),
           function == Function::kGreatest ? 1 : -1);
    }
  }
}

void Aggregates::Print(const char* totals, char point, mr::TextBuilder& out) const {
  for (const auto [function, offset] : slots_) {
    if (offset > 0) out.Append('\t');
    if (function <= Function::kCount) {
      out.set_end(detail::WriteUnsigned(out.Reserve(detail::kMaxNumberSize),
                                        Load<uint64_t>(totals + offset)));
    } else if (function > Function::kAverage) {
      const Decimal number = Load<Extreme>(totals + offset).number;
      if (!number.empty()) PrintAsWritten(number, point, out);
    } else if (const auto sum = Load<Sum>(totals + offset); sum.count > 0) {
      function == Function::kAverage
          ? PrintFixed(Average(sum), 2, point, out)
          : PrintFixed(Shifted(sum.digits, -sum.scale), std::max(static_cast<int>(sum.scale), 0),
                       point, out);
    }
  }
}

}  // namespace tusk::jobs::query
