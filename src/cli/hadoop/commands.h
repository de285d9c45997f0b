#pragma once

// Hadoop's and HBase's own commands, and `tusk env`, which puts them on PATH. Each is a main
// function.

#include <string>

#include "tusk/text.h"

namespace tusk::cli {

int HadoopMain(int argc, char** argv);
int HdfsMain(int argc, char** argv);
int MapredMain(int argc, char** argv);
int YarnMain(int argc, char** argv);
int HbaseMain(int argc, char** argv);
int EnvMain(int argc, char** argv);

// A shell script that runs this tusk with `words` and then its own arguments.
std::string Launcher(Text words);

// The release of Hadoop whose behaviour these commands follow.
inline constexpr const char* kHadoopVersion = "3.4.2";

}  // namespace tusk::cli
