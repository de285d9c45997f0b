#pragma once

#include "mr/formats.h"

namespace tusk::mr {

// Reads `table:NAME` inputs, and leaves the others to `files`. The kernels outlive it.
std::unique_ptr<InputFormat> WithTableInput(std::unique_ptr<InputFormat> files,
                                            const Config& config,
                                            const detail::JobKernels& kernels);

std::unique_ptr<OutputFormat> NewTableOutput(const Config& config, Text table);

}  // namespace tusk::mr
