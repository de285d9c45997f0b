#pragma once

#include <optional>
#include <vector>

#include "tusk/file_system.h"

namespace tusk::serve {

// Lines of a label and then numbers, with tabs between, made ready to draw.
struct Chart {
  struct Point {
    std::string label;
    std::vector<double> values;
  };

  bool as_lines = false;  // If not, it has only the points whose first values are the largest.
  std::vector<Point> points;
  uint64_t lines_read = 0;
  bool is_partial = false;  // Whether there were more.
};

// Of a file, or of a folder's parts. Nothing if they are not such lines.
std::optional<Chart> ChartOf(const Location& result);

// As `hdfs dfs -text` would print it.
std::unique_ptr<InputStream> TextOf(FileSystem& files, const FileStatus& file);

}  // namespace tusk::serve
