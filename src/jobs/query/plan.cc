#include "jobs/query/plan.h"

#include <algorithm>

#include "jobs/tables/column_spec.h"
#include "mr/settings.h"

namespace tusk::jobs::query {
namespace {

// A list. Each item is a side's letter, and then the column's source.
constexpr Text kSourcesProperty = "tusk.query.sources";

Query Parse(const Config& config, const Resolver& resolve) {
  return ParseQuery(mr::GetList(config, kClausesProperty),
                    config.GetBool(kDecimalCommaProperty, false) ? ',' : '.', resolve);
}

Query Replay(const Config& config) {
  const std::vector<std::string> sources = mr::GetList(config, kSourcesProperty);
  size_t next = 0;
  return Parse(config, [&](const Reference& /*reference*/) {
    const std::string& source = sources.at(next++);
    return Column{kSideNames.find(source.front()), source.substr(1)};
  });
}

}  // namespace

Query ResolveQuery(Config& config, const Resolver& resolve) {
  std::vector<std::string> sources;
  Query query = Parse(config, [&](const Reference& reference) {
    Column column = resolve(reference);
    sources.push_back(kSideNames[column.side] + column.source);
    return column;
  });
  mr::SetList(config, kSourcesProperty, sources);
  return query;
}

Plan::Plan(const Config& config)
    : query(Replay(config)),
      held_side(config.GetInt(kHeldSideProperty, kS) == kS ? kS : kR),
      streamed_side(1 - held_side) {
  Columns needed = query.group_keys;
  for (const Result& result : query.results) {
    if (result.function == Function::kCountRows) continue;
    needed.push_back(result.column);
    if (result.function >= Function::kLeast)
      needs_position[query.columns[result.column].side] = true;
  }
  for (const size_t column : needed) {
    Columns& list = carried[query.columns[column].side];
    if (query.shape == Query::Shape::kRows || std::ranges::count(list, column) == 0)
      list.push_back(column);
  }
}

}  // namespace tusk::jobs::query
