#pragma once

#include "cli/hadoop/shell.h"
#include "fs/cluster/cluster_file_system.h"

namespace tusk::cli {

// `hdfs dfs` and `hadoop fs`. Returns the exit status.
int RunDfs(Arguments arguments);

// Its commands, by the file that they are in.
namespace dfs {

// dfs_list.cc
void Ls(Shell& shell);
void Stat(Shell& shell);
void Test(Shell& shell);
void Find(Shell& shell);

// dfs_space.cc
void Du(Shell& shell);
void Df(Shell& shell);
void Count(Shell& shell);

// dfs_read.cc
void Cat(Shell& shell);
void CatText(Shell& shell);
void Head(Shell& shell);
void Tail(Shell& shell);
void Checksum(Shell& shell);

// dfs_copy.cc
void Put(Shell& shell);
void MoveFromLocal(Shell& shell);
void Get(Shell& shell);
void Cp(Shell& shell);
void Mv(Shell& shell);
void GetMerge(Shell& shell);
void AppendToFile(Shell& shell);

// dfs_change.cc
void Mkdir(Shell& shell);
void Rm(Shell& shell);
void Expunge(Shell& shell);
void Rmdir(Shell& shell);
void Touch(Shell& shell);
void Touchz(Shell& shell);
void Truncate(Shell& shell);

// dfs_attributes.cc
void Chmod(Shell& shell);
void Chown(Shell& shell);
void Chgrp(Shell& shell);
void Setrep(Shell& shell);

// Shared among those.
CreateOptions NewFileOptions(const Shell& shell);
// True of /tmp and the user's home, while they are missing.
bool AppearsWhenWritten(const Item& item);
// Such as "rwxr-xr-t".
std::string ModeLetters(uint16_t mode);

struct Usage : Summary {
  uint64_t blocks = 0;  // Not counted on a cluster.
};
Usage Measure(Shell& shell, const Item& item);

}  // namespace dfs
}  // namespace tusk::cli
