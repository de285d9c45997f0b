#pragma once

#include <vector>

#include "jobs/tables/column_spec.h"
#include "mr/settings.h"
#include "tusk/job.h"

namespace tusk::jobs {

// Adds the options of every command that reads delimited files.
inline std::vector<mr::Option> WithDelimitedOptions(std::vector<mr::Option> options) {
  namespace property = mr::property;
  options.insert(
      options.end(),
      {{"--separator", std::string(property::kFieldSeparator),
        "What is between fields (default: by the file's name)", "CHAR"},
       {"--header", std::string(property::kHeader), "Each file starts with a header", ""},
       {"--no-header", std::string(property::kNoHeader), "No file has a header", ""},
       {"--decimal-comma", std::string(kDecimalCommaProperty), "Read 1,5 as one and a half", ""},
       {"--decimal-point", std::string(property::kDecimalPoint),
        "Between semicolons, read 1.250 as one and a quarter", ""},
       {"--raw", std::string(property::kRawFields),
        "Keep spaces after separators, and the ' of '=A1", ""}});
  return options;
}

}  // namespace tusk::jobs
