#pragma once

#include <cstdint>
#include <string>

#include "tusk/text.h"

namespace tusk::cli::hbase {

// Standard output, laid out as HBase's shell lays it out: in columns on a terminal, and plainly
// elsewhere.
class Console {
 public:
  void Line(Text text);
  void Header(Text left, Text right) { Columns("", left, "  ", right); }
  void Row(Text left, Text right) { Columns(" ", left, " ", right); }
  void Footer(uint64_t rows);
  void Flush();

 private:
  void Columns(Text indent, Text left, Text gap, Text right);

  std::string pending_;
  size_t width_ = SIZE_MAX;  // Zero if it is no terminal. Found again for each command.
};

}  // namespace tusk::cli::hbase
