#pragma once

#include <cstdint>
#include <memory>
#include <string>

#include "text/compression.h"

namespace tusk {

struct TextStream {
  std::unique_ptr<InputStream> stream;
  // Whether these are the file's own bytes, so that any range of it can be read directly.
  bool verbatim = false;
  bool is_sequence_file = false;  // If so, they are.
};

// The text in a file, from its start: decompressed if its suffix says so, then turned into UTF-8 if
// it has a UTF-16 mark or `encoding` is given. Throws if what is left is compressed or an archive.
TextStream OpenText(std::unique_ptr<InputStream> file, Text path, const std::string& encoding,
                    const Allowance& allowance);

// The same, but as Hadoop would: whatever is left after decompressing is taken for text.
TextStream OpenAnyBytes(std::unique_ptr<InputStream> file, Text path, const Allowance& allowance);

// Throws unless iconv knows `encoding`.
void CheckEncoding(const std::string& encoding);

}  // namespace tusk
