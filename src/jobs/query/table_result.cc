// Turns a query's lines into a table. A row's key is the line's, or else its serial number.

#include <algorithm>

#include "jobs/query/stages.h"
#include "table/encoding.h"

namespace tusk::jobs::query {
namespace {

constexpr Text kFamily = "res";

// The place of each result whose label no earlier one has, by label.
std::map<std::string, size_t> PlacesOfLabels(const Query& query) {
  std::map<std::string, size_t> places;
  for (size_t i = 0; i < query.results.size(); ++i) places.emplace(query.results[i].label, i);
  return places;
}

class KeyByRow : public mr::LineMapper<Text, Text> {
 public:
  static constexpr bool kStateless = true;

  void Setup(Context& context) override { key_size_ = Plan(context.config()).query.key_size(); }

  void Map(Line line, Context& context) {
    Text results = line.text;
    size_t size = 0;
    for (size_t i = 0; i < key_size_; ++i) size += TakeField(results).size() + (i > 0 ? 1 : 0);
    const Text key = line.text.substr(0, size);
    if (key_size_ == 1 && key.empty()) {
      throw Error(
          ErrorCode::kBadRecord,
          "a result has an empty key, which cannot be a row's; leave those out with a clause "
          "such as select:R0,ne, or write to a folder");
    }
    if (key_size_ <= 1) return context.Write(Unescape(key, storage_), results);
    const auto print_key = [key](mr::TextBuilder& out) {
      const size_t begin = out.size();
      out.Append(key);
      LineWriter::Print(begin, out);
    };
    context.Build(print_key, results);
  }

 private:
  size_t key_size_ = 0;
  std::string storage_;
};

class MakeRows : public mr::TableReducer<Text, Text> {
 public:
  static constexpr bool kStateless = true;

  void Setup(Context& context) override {
    const Query query = Plan(context.config()).query;
    const std::map<std::string, size_t> places = PlacesOfLabels(query);
    labels_.assign(places.begin(), places.end());
    fields_.resize(query.results.size());
  }

  void Reduce(Text key, Values lines, Context& context) {
    cells_.clear();
    uint64_t pairs = 0;
    for (auto line = lines.begin(); line != Values::end(); ++line) {
      AddCells(*line, key.empty() ? 0 : pairs++);
      if (!key.empty()) continue;
      context.Write(std::to_string(lines.position()), mr::Cells{cells_});
      cells_.clear();
    }
    if (!key.empty()) context.Write(key, mr::Cells{cells_});
  }

 private:
  void AddCells(Text line, uint64_t pair) {
    for (Text& field : fields_) field = TakeField(line);
    for (size_t tag = 1; const auto& [label, place] : labels_) {
      const Text value = Unescape(fields_[place], storage_);
      if (pair == 0) {
        table::AppendVarint(cells_, tag++);
        table::AppendText(cells_, value);
      } else {
        AppendInt(qualifier_.assign(label) += '.', static_cast<int64_t>(pair));
        table::AppendCell({.family = kFamily, .qualifier = qualifier_, .value = value}, cells_);
      }
    }
  }

  std::vector<std::pair<std::string, size_t>> labels_;
  std::vector<Text> fields_;
  std::string cells_;
  std::string qualifier_;
  std::string storage_;
};

struct StoreResult {
  using Mapper = KeyByRow;
  using Reducer = MakeRows;
};

}  // namespace

void PrepareTable(const Query& query, Config& config, Text table) {
  if (query.results.empty())
    throw Error(ErrorCode::kUsage, "a table needs columns; name some with res:");
  std::vector<std::string> columns;
  for (const auto& [label, place] : PlacesOfLabels(query)) {
    columns.push_back(Concat(kFamily, ":", label));
    const size_t dot = label.rfind('.');
    if (query.shape != Query::Shape::kRows || dot == Text::npos ||
        !ParseInt(label.substr(dot + 1)) || !PlacesOfLabels(query).contains(label.substr(0, dot)))
      continue;
    throw Error(ErrorCode::kUsage,
                Concat("in a table, ", Quote(label), " is also the name of a later pair's ",
                       Quote(label.substr(0, dot)), "; name one of them by its place"));
  }
  mr::SetList(config, mr::property::kKnownColumns, columns);
  config.Set(mr::property::kNeedsNewTable, "true");
  mr::NewOutputFormat(config, std::string(table))->Check({});
}

void StoreInTable(const Config& config, Text folder, Text table) {
  mr::Job<StoreResult> job(config);
  // Serial numbers do not rise as text.
  const bool is_sorted = Plan(config).query.key_size() > 0;
  job.config()
      .Set(mr::property::kSortedRows, is_sorted ? "true" : "false")
      .SetInt(mr::property::kReducers, 1);
  job.AddInput(folder).Run(table);
}

}  // namespace tusk::jobs::query
