#include "jobs/streaming/roles.h"

#include "mr/formats.h"

namespace tusk::streaming {
namespace {

std::string InputFormatOf(const Config& config) {
  return std::string(mr::StockClass(config.Get(mr::property::kInputFormat, "TextInputFormat")));
}

bool KeysAreOffsets(const Config& config) {
  return !config.Has(property::kMapper) &&
         ListHas("TextInputFormat NLineInputFormat", ' ', InputFormatOf(config));
}

// Whether the property names the class that reads fields. Throws unless it is that or `plain`.
bool NamesFieldClass(const Config& config, Text name, Text field_class, Text plain) {
  const std::string value = config.Get(name, plain);
  const Text stock = mr::StockClass(value);
  if (stock == plain || stock == field_class) return stock == field_class;
  throw Error(ErrorCode::kUsage, Concat("tusk does not run Java, so ", name, " cannot be ",
                                        Quote(value, 200), "; it has Hadoop's ", field_class));
}

}  // namespace

KeyRules::KeyRules(const Config& config)
    : are_offsets(KeysAreOffsets(config)),
      sorts_values(config.GetBool(property::kSortsValues, false)),
      aggregates(config.GetBool(property::kAggregates, false)) {
  if (NamesFieldClass(config, property::kComparator, "KeyFieldBasedComparator",
                      "Text$Comparator")) {
    comparator = KeyFields::OfComparator(config);
    are_offsets = false;
  }
}

LineCutter::LineCutter(const Config& config, Stage stage) {
  const auto separator = [&](Text side) {
    return config.Get(Concat("stream.", side, ".output.field.separator"), "\t");
  };
  const int64_t map_fields = config.GetInt("stream.num.map.output.key.fields", 1);
  separator_ = separator(stage == Stage::kMapper ? "map" : "reduce");
  // Hadoop cuts a combiner's lines as a reducer's, which by default would shorten their keys.
  const bool keeps_keys = stage == Stage::kCombiner && separator_ == separator("map");
  key_fields_ = stage == Stage::kMapper ? map_fields
                                        : config.GetInt("stream.num.reduce.output.key.fields",
                                                        keeps_keys ? map_fields : 1);
}

InputPairs::InputPairs(const Config& config, const mr::SplitInfo& split)
    : hides_keys_(
          config.GetBool("stream.map.input.ignoreKey",
                         InputFormatOf(config) == "TextInputFormat" && !mr::IsTable(split.path))),
      at_start_(split.start == 0) {
  if (InputFormatOf(config) != "KeyValueTextInputFormat") return;
  separator_ =
      (config.Get("mapreduce.input.keyvaluelinerecordreader.key.value.separator") + "\t").front();
}

Halves InputPairs::Of(Line line, std::optional<size_t> key_size) {
  if (separator_ && !key_size) key_size = std::min(line.text.find(*separator_), line.text.size());
  if (!key_size) {
    const uint64_t offset = std::exchange(at_start_, false) ? 0 : line.offset;
    return {.head = {offset_.data(), detail::WriteUnsigned(offset_.data(), offset)},
            .tail = line.text};
  }
  return {.head = line.text.substr(0, *key_size),
          .tail = line.text.substr(std::min(*key_size + 1, line.text.size()))};
}

Partitioner::Partitioner(const Config& config) : keys_are_offsets_(KeysAreOffsets(config)) {
  if (NamesFieldClass(config, property::kPartitioner, "KeyFieldBasedPartitioner",
                      "HashPartitioner")) {
    fields_ = KeyFields::OfPartitioner(config);
  }
}

uint32_t Partitioner::Hash(Text key) const {
  if (fields_) return fields_->Hash(key);
  return keys_are_offsets_ ? mr::Codec<int64_t>::Hash(ParseInt(key).value_or(0))
                           : mr::Codec<Text>::Hash(key);
}

}  // namespace tusk::streaming
