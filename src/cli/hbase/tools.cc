#include "cli/hbase/tools.h"

#include <functional>

#include "base/log.h"
#include "base/strings.h"
#include "cli/hadoop/job_command.h"
#include "jobs/jobs.h"
#include "mr/formats.h"

namespace tusk::cli::hbase {
namespace {

int Run(const std::function<void()>& action) {
  try {
    action();
    return 0;
  } catch (const Error& error) {
    LogAsHadoop(LogLevel::kError, "mapreduce.Job", error.what());
    return error.code() == ErrorCode::kUsage ? kHadoopUsageStatus : 1;
  }
}

}  // namespace

int RunImportTsv(Arguments arguments) {
  return Run([&] {
    const Config config = TakeGenericOptions(arguments);
    if (arguments.size() != 2)
      throw Error(ErrorCode::kUsage,
                  "Usage: importtsv -Dimporttsv.columns=HBASE_ROW_KEY,f:q <tablename> <inputdir>");
    jobs::ImportTsv(HadoopJob(config, "mapreduce", SplitPaths(arguments[1]),
                              Concat(mr::kTablePrefix, arguments[0])));
  });
}

int RunRowCounter(Arguments arguments) {
  return Run([&] {
    constexpr Text kUsage =
        "Usage: rowcounter <tablename> [--starttime=T] [--endtime=T] [--range=START,STOP] "
        "[<column>...]";
    Config config = TakeGenericOptions(arguments);
    std::vector<std::string> words;
    for (const Text word : arguments) {
      const auto [name, value, has_value] = Cut(word, '=');
      if (name == "--starttime" || name == "--endtime") {
        config.Set(Concat("hbase.mapreduce.scan.timerange.", name == "--endtime" ? "end" : "start"),
                   value);
      } else if (name == "--range" && !value.contains(';') && value.contains(',')) {
        config.Set(mr::property::kScanStart, Cut(value, ',').head)
            .Set(mr::property::kScanStop, Cut(value, ',').tail);
      } else if (word.starts_with('-')) {
        throw Error(ErrorCode::kUsage, Concat("tusk cannot honour ", Quote(word), "\n", kUsage));
      } else {
        words.emplace_back(word);
      }
    }
    if (words.empty()) throw Error(ErrorCode::kUsage, kUsage);
    mr::SetList(config, mr::property::kScanColumns, {words.begin() + 1, words.end()});
    const std::string table = Concat(mr::kTablePrefix, words.front());
    mr::Arguments job = HadoopJob(config, "mapreduce", {&table, 1}, ".");
    job.output = std::string(mr::kStandardStream);
    jobs::CountRows(job);
  });
}

}  // namespace tusk::cli::hbase
