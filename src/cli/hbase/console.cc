#include "cli/hbase/console.h"

#include <sys/ioctl.h>
#include <unistd.h>

#include <utility>

#include "base/strings.h"
#include "mr/command_line.h"

namespace tusk::cli::hbase {
namespace {

// Takes up to `width` characters of UTF-8, and pads them to that many.
std::string TakePadded(Text& text, size_t width) {
  size_t size = 0;
  for (; width > 0 && size < text.size(); --width) {
    ++size;
    while (size < text.size() && (text[size] & 0xc0) == 0x80) ++size;
  }
  return std::string(std::exchange(text, text.substr(size)).substr(0, size)).append(width, ' ');
}

}  // namespace

void Console::Line(Text text) {
  constexpr size_t kMostPending = size_t{64} << 10;
  pending_.append(text) += '\n';
  if (pending_.size() >= kMostPending) Flush();
}

void Console::Footer(uint64_t rows) { Line(Concat(rows, " row(s)")); }

void Console::Flush() {
  width_ = SIZE_MAX;
  mr::PrintText(std::exchange(pending_, {}));
}

void Console::Columns(Text indent, Text left, Text gap, Text right) {
  constexpr size_t kNarrowest = 20;
  if (winsize size{}; width_ == SIZE_MAX)
    width_ = ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) == 0 ? size.ws_col : 0;
  if (width_ < kNarrowest) return Line(Concat(indent, left, gap, right));
  const size_t left_width = width_ / 4;
  const size_t right_width = width_ - left_width - 2;
  do {
    Line(Concat(indent, TakePadded(left, left_width), gap, TakePadded(right, right_width)));
  } while (!left.empty() || !right.empty());
}

}  // namespace tusk::cli::hbase
