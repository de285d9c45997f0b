#include "jobs/streaming/key_fields.h"

#include <unicode/unistr.h>

#include <algorithm>
#include <charconv>
#include <functional>
#include <span>

#include "base/strings.h"
#include "text/writable.h"
#include "tusk/error.h"

namespace tusk::streaming {
namespace {

constexpr Text kDigits = "0123456789";

bool TakeNumber(Text& text, size_t& number) {
  const auto [end, failure] = std::from_chars(text.begin(), text.end(), number);
  text = {end, text.end()};
  return failure == std::errc() && number <= INT32_MAX;
}

bool TakeMark(Text& text, char mark) {
  if (!text.starts_with(mark)) return false;
  text.remove_prefix(1);
  return true;
}

Text TakeDigits(Text& text) {
  return TakeBytes(text, std::min(text.find_first_not_of(kDigits), text.size()));
}

void Invert(std::string& bytes, size_t from) {
  std::transform(bytes.begin() + from, bytes.end(), bytes.begin() + from, std::bit_not<>());
}

// As in Hadoop, a number is a minus, digits and a point, of any length. Other text counts as zero.
void AppendNumber(Text text, std::string& order) {
  const bool is_negative = TakeMark(text, '-');
  Text whole = TakeDigits(text);
  Text fraction = TakeMark(text, '.') ? TakeDigits(text) : "";
  whole.remove_prefix(std::min(whole.find_first_not_of('0'), whole.size()));
  fraction = fraction.substr(0, fraction.find_last_not_of('0') + 1);
  if (whole.empty() && fraction.empty()) return order.push_back('2');
  order += is_negative ? '1' : '3';
  const size_t magnitude = order.size();
  // No zero bytes, which would need escaping in a key.
  const std::string length = std::to_string(whole.size());
  order.append(1, static_cast<char>(length.size())).append(length);
  order.append(whole).append(fraction).append(1, '.');
  if (is_negative) Invert(order, magnitude);
}

// Ends in 01 01, and a byte below 02 becomes 01 and that byte plus 2.
void AppendBytes(Text text, std::string& order) {
  order += '1';
  for (const char byte : text) {
    const bool is_low = byte == 0 || byte == 1;
    if (is_low) order += '\1';
    order += static_cast<char>(is_low ? byte + 2 : byte);
  }
  order += "\1\1";
}

template <class Units>
uint32_t AddToHash(uint32_t hash, const Units& units) {
  for (const auto unit : units) hash = 31 * hash + static_cast<uint32_t>(int32_t{unit});
  return hash;
}

}  // namespace

KeyFields KeyFields::OfPartitioner(const Config& config) {
  constexpr Text kOldOption = "num.key.fields.for.partition";
  constexpr Text kOptions = "mapreduce.partition.keypartitioner.options";
  if (!config.Has(kOldOption)) return {config, kOptions, config.Get(kOptions)};
  const int64_t fields = config.GetInt(kOldOption, 0);
  return {config, kOldOption, fields > 0 ? Concat("-k1,", fields) : ""};
}

KeyFields KeyFields::OfComparator(const Config& config) {
  constexpr Text kOptions = "mapreduce.partition.keycomparator.options";
  return {config, kOptions, config.Get(kOptions)};
}

KeyFields::KeyFields(const Config& config, Text name, Text options)
    : separator_(config.Get("mapreduce.map.output.key.field.separator", "\t")) {
  if (separator_.empty()) throw Error(ErrorCode::kUsage, "the separator of key fields is empty");
  Spec whole_key;
  const std::vector<Text> words = SplitList(options, ' ');
  for (size_t i = 0; i < words.size(); ++i) {
    const Text word = words[i];
    if (word == "-n" || word == "-r" || word == "-nr") {
      whole_key.numeric = whole_key.numeric || word != "-r";
      whole_key.reverse = whole_key.reverse || word != "-n";
      continue;
    }
    const Text spec = word == "-k" && i + 1 < words.size()
                          ? words[++i]
                          : word.substr(std::min<size_t>(word.size(), 2));
    if (!word.starts_with("-k") || !ParseSpec(spec, specs_.emplace_back())) {
      throw Error(ErrorCode::kUsage, Concat(name, " has ", Quote(word),
                                            ", and takes only -n, -r, -nr and "
                                            "-kFIELD[.CHAR][nr][,FIELD[.CHAR][nr]]"));
    }
  }
  if (specs_.empty() && !options.empty()) specs_.push_back(whole_key);
  for (Spec& spec : specs_) {
    if (spec.numeric || spec.reverse) continue;
    spec.numeric = whole_key.numeric;
    spec.reverse = whole_key.reverse;
  }
}

bool KeyFields::ParseSpec(Text text, Spec& spec) {
  const auto take_position = [&](Position& position) {
    if (!TakeNumber(text, position.field)) return false;
    if (TakeMark(text, '.') && !TakeNumber(text, position.character)) return false;
    for (; text.starts_with('n') || text.starts_with('r'); text.remove_prefix(1)) {
      (text.front() == 'n' ? spec.numeric : spec.reverse) = true;
    }
    return true;
  };
  if (!take_position(spec.begin) || spec.begin.field == 0) return false;
  return (!TakeMark(text, ',') || take_position(spec.end)) && text.empty();
}

size_t KeyFields::FieldStart(Text key, size_t field) const {
  size_t start = 0;
  for (; field > 1; --field) {
    start = key.find(separator_, start);
    if (start == Text::npos) break;
    start += separator_.size();
  }
  return start;
}

Text KeyFields::Select(Text key, const Spec& spec) const {
  size_t begin = FieldStart(key, spec.begin.field);
  if (begin == Text::npos) return {};
  begin += std::max<size_t>(spec.begin.character, 1) - 1;
  if (begin >= key.size()) return {};
  size_t end = spec.end.field == 0 ? Text::npos : FieldStart(key, spec.end.field);
  if (end != Text::npos) {
    end = spec.end.character == 0 ? key.find(separator_, end) : end + spec.end.character;
  }
  return key.substr(begin, std::max(begin, end) - begin);
}

uint32_t KeyFields::Hash(Text key) const {
  // Hadoop makes a Java string of the key, which replaces whatever is not UTF-8.
  std::string repaired;
  if (std::ranges::any_of(key, [](char byte) { return (byte & 0x80) != 0; })) {
    const icu::UnicodeString text = icu::UnicodeString::fromUTF8(key);
    if (specs_.empty()) return AddToHash(0, std::u16string_view(text.getBuffer(), text.length()));
    key = text.toUTF8String(repaired);
  }
  const auto add = [](uint32_t hash, Text bytes) {
    return AddToHash(hash, std::span(reinterpret_cast<const int8_t*>(bytes.data()), bytes.size()));
  };
  uint32_t hash = specs_.empty() ? add(0, key) : 0;
  for (const Spec& spec : specs_) hash = add(hash, Select(key, spec));
  return hash;
}

void KeyFields::Order(Text key, std::string& order) const {
  order.clear();
  for (const Spec& spec : specs_) {
    const size_t begin = order.size();
    const Text field = Select(key, spec);
    if (field.data() == nullptr) {
      order += '0';
    } else {
      spec.numeric ? AppendNumber(field, order) : AppendBytes(field, order);
    }
    if (spec.reverse) Invert(order, begin);
  }
}

}  // namespace tusk::streaming
