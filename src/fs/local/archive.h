#pragma once

#include <sys/types.h>

#include <string>

#include "tusk/text.h"

namespace tusk {

// Unpacks a local zip or tar file into a new folder, whose path has no links in it. Nothing is
// written outside that folder. Every file gets `file_mode`. Messages call the archive `shown`.
void Unpack(const std::string& archive, Text shown, const std::string& folder, mode_t file_mode);

}  // namespace tusk
