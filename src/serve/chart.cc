#include "serve/chart.h"

#include <algorithm>
#include <cmath>

#include "text/each_line.h"
#include "text/sequence_file.h"
#include "tusk/numbers.h"

namespace tusk::serve {
namespace {

constexpr size_t kMostBytes = size_t{4} << 20;  // So that a page is quick.
constexpr size_t kMostParts = 100;
constexpr size_t kMostOnALine = 2000;
constexpr size_t kMostBars = 20;
constexpr size_t kMostSeries = 4;

class ChartMaker {
 public:
  // Returns false if the line does not fit the others.
  bool Add(Text line) {
    Halves fields = Cut(line, '\t');
    const Text label = fields.head;
    values_.clear();
    while (fields.found && values_.size() <= kMostSeries) {
      fields = Cut(fields.tail, '\t');
      values_.push_back(ParseDouble(fields.head).value_or(NAN));
      if (!std::isfinite(values_.back())) return false;
    }
    if (lines_++ == 0) series_ = values_.size();
    if (values_.size() != series_ || series_ == 0 || series_ > kMostSeries) return false;

    is_line_ = is_line_ && lines_ <= kMostOnALine && ParseInt(label);
    if (is_line_) line_.push_back({std::string(label), values_});
    if (bars_.size() == kMostBars && values_.front() <= bars_.back().values.front()) return true;
    const auto place =
        std::ranges::upper_bound(bars_, values_.front(), std::greater(),
                                 [](const Chart::Point& bar) { return bar.values.front(); });
    bars_.insert(place, {std::string(label), values_});
    bars_.resize(std::min(bars_.size(), kMostBars));
    return true;
  }

  std::optional<Chart> Finish(bool is_partial) {
    if (lines_ < 2) return std::nullopt;
    std::ranges::stable_sort(line_, {},
                             [](const Chart::Point& point) { return ParseInt(point.label); });
    return Chart{is_line_, is_line_ ? line_ : bars_, lines_, is_partial};
  }

 private:
  std::vector<double> values_;
  uint64_t lines_ = 0;
  size_t series_ = 0;
  bool is_line_ = true;
  std::vector<Chart::Point> line_;
  std::vector<Chart::Point> bars_;
};

}  // namespace

std::unique_ptr<InputStream> TextOf(FileSystem& files, const FileStatus& file) {
  return OpenAsText([&](uint64_t offset) { return files.Open(file, offset); }, file.path);
}

std::optional<Chart> ChartOf(const Location& result) {
  const std::optional<FileStatus> top = result.file_system->Stat(result.path);
  if (!top) return std::nullopt;
  FolderPage parts = {.files = {*top}};
  if (top->type == FileType::kFolder) {
    parts = result.file_system->ListPage(result.path, "part-", kMostParts + 1);
    std::erase_if(parts.files,
                  [](const FileStatus& file) { return !BaseName(file.path).starts_with("part-"); });
  }
  ChartMaker maker;
  size_t bytes = 0;
  bool fits = true;
  for (const FileStatus& part : parts.files) {
    if (part.type != FileType::kFile) return std::nullopt;
    ForEachLine(TextOf(*result.file_system, part), [&](Text line) {
      bytes += line.size() + 1;
      return bytes <= kMostBytes && (fits = Trim(line).empty() || maker.Add(line));
    });
    if (!fits) return std::nullopt;
    if (bytes > kMostBytes) break;
  }
  return maker.Finish(bytes > kMostBytes || (parts.files.size() > kMostParts && parts.later > 0));
}

}  // namespace tusk::serve
