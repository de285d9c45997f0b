// The pages are files that ask for JSON. They change the store only through WebHDFS.

#include <algorithm>

#include "base/embedded_file.h"
#include "base/strings.h"
#include "fs/paths.h"
#include "mr/history.h"
#include "serve/chart.h"
#include "serve/json.h"
#include "tusk/table.h"

namespace tusk::serve {
namespace {

std::string PathOf(const Request& request) {
  return PathInStore(request.Find("path").value_or("/"));
}

// A name need not be UTF-8, so each has a link that keeps its bytes.
Json DescribeFile(const FileStatus& file) {
  return {{"name", BaseName(file.path)},
          {"link", EscapeInUrl(file.path)},
          {"isFolder", file.type == FileType::kFolder},
          {"size", file.size},
          {"modified", file.modified_ns / 1'000'000},
          {"owner", file.attributes.owner},
          {"group", file.attributes.group},
          {"mode", file.attributes.mode}};
}

Response Browse(const Request& request) {
  constexpr size_t kPageSize = 100;
  const FileStatus top = Existing(PathOf(request));
  Json answer = DescribeFile(top);
  if (top.type != FileType::kFolder) return AsJson(answer);
  const FolderPage page = Store().ListPage(top.path, request.Find("after").value_or(""), kPageSize);
  answer.update({{"earlier", page.earlier}, {"later", page.later}, {"files", Json::array()}});
  for (const FileStatus& file : page.files) answer["files"].push_back(DescribeFile(file));
  return AsJson(answer);
}

Response Preview(const Request& request) {
  constexpr int64_t kLongest = 1 << 20;
  std::string text(request.Number("bytes", kLongest, 1, kLongest), '\0');
  text.resize(TextOf(Store(), Existing(PathOf(request)))->Fill(text.data(), text.size()));
  return {.type = "application/octet-stream", .body = std::move(text)};
}

mr::JobRecord JobOf(const Request& request) {
  for (mr::JobRecord& job : mr::ReadHistory()) {
    if (job.key == request.Find("job")) return std::move(job);
  }
  throw Error(ErrorCode::kNotFound, "That job is not in the history.");
}

bool IsInStore(Text output) {
  return output.starts_with("hdfs:") && output.starts_with(QualifiedName({&Store(), "/"}));
}

Json DescribeJob(const mr::JobRecord& job) {
  constexpr std::array<Text, 4> kStates = {"running", "succeeded", "failed", "killed"};
  Json phases = Json::array();
  for (const auto& [name, ms] : job.phases) phases.push_back({{"name", name}, {"ms", ms}});
  return {{"key", job.key},
          {"id", job.id},
          {"command", job.command},
          {"output", job.output},
          {"outputLink", IsInStore(job.output) ? EscapeInUrl(ParseUri(job.output)->path) : ""},
          {"state", kStates.at(static_cast<size_t>(job.state))},
          {"started", job.started_ms},
          {"percent", job.percent},
          {"phases", phases}};
}

Response Jobs(const Request& /*request*/) {
  Json jobs = Json::array();
  for (const mr::JobRecord& job : mr::ReadHistory()) jobs.push_back(DescribeJob(job));
  return AsJson(jobs);
}

Response Job(const Request& request) {
  const mr::JobRecord job = JobOf(request);
  Json answer = DescribeJob(job);
  answer.update({{"error", job.error}, {"counters", Json::array()}});
  for (const auto& [name, value] : job.counters.entries())
    answer["counters"].push_back({name.first, name.second, std::to_string(value)});
  return AsJson(answer);
}

// A job's output may be local. It is named by the job's own record, and never by the request.
std::optional<Location> ResultOf(const Request& request) {
  if (!request.Find("job")) return Location{&Store(), PathOf(request)};
  const mr::JobRecord job = JobOf(request);
  if (IsInStore(job.output)) return Location{&Store(), std::string(ParseUri(job.output)->path)};
  return job.output.starts_with('/') ? std::optional(Resolve(job.output)) : std::nullopt;
}

Response DrawChart(const Request& request) {
  const std::optional<Location> result = ResultOf(request);
  const std::optional<Chart> chart = result ? ChartOf(*result) : std::nullopt;
  if (!chart) return AsJson(nullptr);
  Json points = Json::array();
  for (const auto& [label, values] : chart->points)
    points.push_back({{"label", label}, {"values", values}});
  return AsJson({{"asLines", chart->as_lines},
                 {"points", points},
                 {"linesRead", chart->lines_read},
                 {"isPartial", chart->is_partial}});
}

Json DescribeTable(Text name) {
  const TableSchema schema = DefaultTableStore().Describe(name);
  return {{"name", schema.name},
          {"enabled", schema.enabled},
          {"families", schema.families},
          {"attributes", schema.attributes}};
}

// Bytes go as hex, and timestamps as text, since JSON's numbers would round them.
Json DescribeRow(const Row& row) {
  constexpr size_t kMostCells = 100;
  constexpr size_t kLongestValue = 256;
  Json cells = Json::array();
  for (const Cell& cell : row.cells.first(std::min(row.cells.size(), kMostCells))) {
    cells.push_back({{"column", Hex(Concat(cell.family, ":", cell.qualifier))},
                     {"time", std::to_string(cell.timestamp)},
                     {"value", Hex(cell.value.substr(0, kLongestValue))},
                     {"size", cell.value.size()}});
  }
  return {{"key", Hex(row.key)}, {"cells", cells}, {"moreCells", row.cells.size() - cells.size()}};
}

Response ScanTable(const Request& request) {
  constexpr size_t kPageSize = 50;
  const std::string name = request.Find("name").value_or("");
  Json answer = DescribeTable(name);
  answer.update({{"rows", Json::array()}, {"next", nullptr}});
  if (answer["enabled"] == false) return AsJson(answer);
  const std::unique_ptr<Scanner> scanner = DefaultTableStore().Open(name)->Read(
      {.start_row = FromStringBinary(request.Find("start").value_or("")),
       .prefix = FromStringBinary(request.Find("prefix").value_or("")),
       .limit = kPageSize + 1,
       .versions = static_cast<uint32_t>(request.Number("versions", 1, 1, INT32_MAX))});
  for (RowBatch batch; scanner->Next(batch);) {
    for (const Row& row : batch.rows) {
      if (answer["rows"].size() == kPageSize) answer["next"] = ToStringBinary(row.key);
      if (answer["rows"].size() < kPageSize) answer["rows"].push_back(DescribeRow(row));
    }
  }
  return AsJson(answer);
}

}  // namespace

// The others are where Hadoop's own pages are.
bool IsFrontPage(Text path) {
  return ListHas("/ /index.html /explorer.html /dfshealth.html", ' ', path);
}

Response ServePage(const Request& request) {
  static const std::map<Text, Response (*)(const Request&)> routes = {
      {"/api/files", Browse},
      {"/api/preview", Preview},
      {"/api/jobs", Jobs},
      {"/api/job", Job},
      {"/api/chart", DrawChart},
      {"/api/table", ScanTable},
      {"/api/tables",
       [](const Request& /*request*/) { return AsJson(DefaultTableStore().Tables()); }}};
  static const std::map<Text, Text> types = {{"css", "text/css"},
                                             {"html", "text/html; charset=utf-8"},
                                             {"js", "text/javascript"},
                                             {"svg", "image/svg+xml"}};
  if (request.method != "GET" && request.method != "HEAD")
    return {.status = 405, .type = "text/plain", .headers = {{"Allow", "GET, HEAD"}}};
  if (const auto route = routes.find(request.path); route != routes.end())
    return route->second(request);
  for (const EmbeddedFile& file : PageFiles()) {
    if (Concat("/", file.path) == (IsFrontPage(request.path) ? "/index.html" : request.path))
      return {.type = types.at(Cut(file.path, '.').tail), .body = std::string(file.text)};
  }
  return {.status = 404, .type = "text/plain", .body = "There is no such page.\n"};
}

}  // namespace tusk::serve
