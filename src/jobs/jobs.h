#pragma once

// The built-in jobs. Each is written only on the public API.

#include <cstdint>

#include "tusk/text.h"

namespace tusk::mr {
struct Arguments;
}

namespace tusk::jobs {

int WordCountMain(int argc, char** argv);
int DedupMain(int argc, char** argv);
int SortMain(int argc, char** argv);
int MaxTempMain(int argc, char** argv);
int QueryMain(int argc, char** argv);
int ImportMain(int argc, char** argv);
int ExportMain(int argc, char** argv);

// The programs of Hadoop's examples jar.
void CountWords(const mr::Arguments& arguments);
void Grep(const mr::Arguments& arguments, Text pattern, uint32_t group);
void TeraGen(const mr::Arguments& arguments);  // Its one input is the number of rows.
void TeraSort(const mr::Arguments& arguments);
void TeraValidate(const mr::Arguments& arguments);

// HBase's tools. The second has no output but its counters.
void ImportTsv(const mr::Arguments& arguments);
void CountRows(const mr::Arguments& arguments);

}  // namespace tusk::jobs
