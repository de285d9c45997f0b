#include "text/each_line.h"

#include "text/line_reader.h"
#include "tusk/error.h"

namespace tusk {

void ForEachLine(std::unique_ptr<InputStream> stream,
                 const std::function<bool(Text line)>& visit) try {
  LineReader reader(std::move(stream), {.delimiter = {}, .longest_line = size_t{1} << 20});
  for (InputBlock block; reader.Read(size_t{64} << 10, block);) {
    const detail::InputRecords& records = block.records;
    for (size_t i = 0; i < records.count; ++i) {
      if (!visit(records.data.substr(records.begins[i], records.ends[i] - records.begins[i])))
        return;
    }
  }
} catch (const LineTooLong&) {
  throw Error(ErrorCode::kLimit, "a line is longer than 1 MiB");
}

}  // namespace tusk
