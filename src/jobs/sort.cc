#include "jobs/jobs.h"
#include "tusk/job.h"

namespace tusk::jobs {
namespace {

constexpr Text kType = "tusk.sort.type";
constexpr Text kReverse = "tusk.sort.reverse";
constexpr Text kRank = "tusk.sort.rank";

// `Key` is `Item`, or mr::Descending<Item>.
template <class Item, class Key>
struct ParseLine : mr::LineMapper<Key, mr::Null> {
  static void Map(Line line, mr::MapContext<Key, mr::Null>& context) {
    if constexpr (std::is_same_v<Item, Text>) {
      context.Write(Key{line.text}, {});
    } else if constexpr (std::is_same_v<Item, int64_t>) {
      // Not const, or GCC copies it through memory, which doubles this function's time.
      std::optional<int64_t> number = ParseInt(line.text);
      if (!number) return context.BadRecord("not an integer of at most 64 bits");
      context.Write(Key{*number}, {});
    } else {
      const std::optional<double> number = ParseDouble(line.text);
      if (!number) return context.BadRecord("not a number in the range of a double");
      context.Write(Key{*number}, {});
    }
  }
};

template <class Key>
struct WriteRanks : mr::Reducer<Key, mr::Null, uint64_t, Key> {
  static void Reduce(Key key, mr::GroupValues<Key, mr::Null> values,
                     mr::TaskContext<uint64_t, Key>& context) {
    for (auto next = values.begin(); next != values.end(); ++next) {
      context.Write(values.position() + 1, key);
    }
  }
};

template <class Item, class Key, bool kRanks>
struct Sort {
  using Mapper = ParseLine<Item, Key>;
  using Partitioner = mr::TotalOrder;
  using Reducer = std::conditional_t<kRanks, WriteRanks<Key>, mr::IdentityReducer<Key, mr::Null>>;
};

template <class Item, class Key>
void SortByKey(const mr::Arguments& arguments) {
  arguments.config.GetBool(kRank, false) ? mr::RunOnce<Sort<Item, Key, true>>(arguments)
                                         : mr::RunOnce<Sort<Item, Key, false>>(arguments);
}

template <class Item>
void SortItems(const mr::Arguments& arguments) {
  arguments.config.GetBool(kReverse, false) ? SortByKey<Item, mr::Descending<Item>>(arguments)
                                            : SortByKey<Item, Item>(arguments);
}

void RunSort(const mr::Arguments& arguments) {
  const std::string type = arguments.config.Get(kType, "text");
  if (type == "int") return SortItems<int64_t>(arguments);
  if (type == "float") return SortItems<double>(arguments);
  SortItems<Text>(arguments);
}

}  // namespace

int SortMain(int argc, char** argv) {
  return mr::Main(argc, argv, RunSort,
                  {"Sorts lines. With several reducers, the parts follow on from one another.",
                   {{"--type", std::string(kType), "Compare as bytes (the default) or as numbers",
                     "text|int|float"},
                    {"--reverse", std::string(kReverse), "Put the largest first", ""},
                    {"--rank", std::string(kRank), "Write RANK<TAB>VALUE, counting from 1", ""}}});
}

}  // namespace tusk::jobs
