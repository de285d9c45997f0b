#pragma once

#include <string>

#include "tusk/file_system.h"

namespace tusk::mr {

// Makes sure that a folder in `home` has this program as `tusk`, its loader as `loader`, and the
// libraries that it has loaded, so that a node needs none of its own. Returns that folder's name
// for Resolve. It is named by its contents, so it is sent once, and the nodes keep it.
// `job_library` is left out, and `encoding` may be empty.
std::string ShipRuntime(const Location& home, const std::string& job_library,
                        const std::string& encoding);

// Copies a file or a folder, both named as for Resolve. It follows links.
void CopyTree(Text from, Text to);

}  // namespace tusk::mr
