#pragma once

#include <functional>

#include "tusk/config.h"

namespace tusk::mr {

struct Usage;

// As Main, for a program that runs no job, and has only the options of `usage`.
int MainWithOptions(int argc, char** argv, Usage usage, void (*run)(const Config& options));

// Returns the status that `action` does or, if it throws, says why and returns a failing status.
int ReportFailures(Text program, const std::function<int()>& action);

// Writes to standard output.
void PrintText(Text text);

}  // namespace tusk::mr
