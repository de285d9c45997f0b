// `tusk env`: a folder shaped like a Hadoop install, whose commands run tusk.

#include <unistd.h>

#include <filesystem>
#include <map>

#include "base/machine.h"
#include "base/strings.h"
#include "cli/hadoop/commands.h"
#include "fs/embedded/embedded_file_system.h"
#include "fs/local/local_file_system.h"
#include "fs/local/owned_folder.h"
#include "fs/paths.h"
#include "mr/command_line.h"

namespace tusk::cli {
namespace {

constexpr Text kHelp = R"help(Usage: eval "$(tusk env [--standalone] [--prefix DIR])"
Lays out a folder like an install of Hadoop and HBase, and prints the exports that put its commands on PATH.

  --standalone   Make the local file system the default one
  --prefix DIR   Use this folder, which must be new, empty, or from `tusk env`
)help";

std::map<std::string, std::string> Scripts() {
  std::map<std::string, std::string> scripts = {{"bin/jps", Launcher("hdfs --daemon")}};
  for (const Text name : {"hadoop", "hdfs", "mapred", "yarn", "hbase"})
    scripts[Concat("bin/", name)] = Launcher(name);
  for (const Text name : {"start-dfs", "stop-dfs", "start-yarn", "stop-yarn", "start-all",
                          "stop-all", "hadoop-daemon", "yarn-daemon", "mr-jobhistory-daemon"}) {
    scripts[Concat("sbin/", name, ".sh")] = Launcher("hdfs --daemon");
  }
  scripts["bin/start-hbase.sh"] = scripts["bin/stop-hbase.sh"] = Launcher("hdfs --daemon");
  scripts["bin/hbase-daemon.sh"] = Launcher("hbase --daemon");
  return scripts;
}

// What scripts search for, source, or use as sample input.
std::map<std::string, std::string> Placeholders() {
  using namespace std::string_literals;
  const std::string empty_zip = "PK\5\6"s + std::string(18, '\0');
  return {
      {Concat("share/hadoop/tools/lib/hadoop-streaming-", kHadoopVersion, ".jar"), empty_zip},
      {Concat("share/hadoop/mapreduce/hadoop-mapreduce-examples-", kHadoopVersion, ".jar"),
       empty_zip},
      {"etc/hadoop/hadoop-env.sh", "# tusk needs no settings.\n"},
      {"conf/hbase-site.xml", std::string(kEmbeddedSite)},
      {"etc/hadoop/core-site.xml", std::string(kEmbeddedSite)},
      {"etc/hadoop/hdfs-site.xml",
       "<?xml version=\"1.0\"?>\n<!-- tusk does not read this file. -->\n<configuration>\n"
       "  <property><name>dfs.replication</name><value>1</value></property>\n</configuration>\n"}};
}

void WriteFile(const std::string& path, Text text, uint16_t mode) {
  const std::unique_ptr<OutputStream> file = LocalFileSystem().Create(path, {.overwrite = true});
  file->Write(text);
  file->Close();
  LocalFileSystem().Change(path, {.mode = mode});
}

void LayOut(const std::string& prefix) {
  FileSystem& local = LocalFileSystem();
  const std::string marker = JoinPath(prefix, kEnvMarker);
  if (local.Stat(prefix) && !local.List(prefix).empty() && !local.Stat(marker)) {
    throw Error(ErrorCode::kExists, "use", prefix, "it holds other files; choose a new folder");
  }
  if (!local.Stat(marker)) {
    local.MakeFolders(JoinPath(prefix, ""));
    local.Create(marker, {.overwrite = true, .in_place = true})->Close();
  }
  for (const auto& [name, text] : Scripts()) {
    const std::string path = JoinPath(prefix, name);
    if (access(path.c_str(), X_OK) != 0 || ReadWholeFile(path) != text) WriteFile(path, text, 0755);
  }
  // These are the user's to edit.
  for (const auto& [name, text] : Placeholders()) {
    if (!local.Stat(JoinPath(prefix, name))) WriteFile(JoinPath(prefix, name), text, 0644);
  }
}

int PrintExports(const std::vector<std::string>& words) {
  std::string prefix;
  bool standalone = false;
  for (size_t i = 0; i < words.size(); ++i) {
    if (words[i] == "--help" || words[i] == "-h") {
      mr::PrintText(kHelp);
      return 0;
    }
    if (words[i] == "--standalone") {
      standalone = true;
    } else if (words[i].starts_with("--prefix=")) {
      prefix = Cut(words[i], '=').tail;
    } else if (words[i] == "--prefix" && i + 1 < words.size()) {
      prefix = words[++i];
    } else {
      throw Error(ErrorCode::kUsage,
                  Concat(Quote(words[i]), " is not an option, or lacks its value"));
    }
  }
  if (prefix.empty()) {
    if (TuskHome().empty()) throw Error(ErrorCode::kUsage, "set TUSK_HOME, or give --prefix");
    MakeLocalFolders(TuskHome(), 0700);
    prefix = JoinPath(TuskHome(), "hadoop");
  }
  prefix = NormalPath(std::filesystem::absolute(prefix).native());
  if (prefix.contains(':'))
    throw Error(ErrorCode::kUsage, "a folder on PATH cannot have a colon in its name");
  LayOut(prefix);

  std::string exports =
      Concat("export HADOOP_HOME=", ShellQuote(prefix), " HBASE_HOME=", ShellQuote(prefix), "\n");
  const std::string folders = Concat(prefix, "/bin:", prefix, "/sbin:");
  if (!Environment("PATH").starts_with(folders))
    exports += Concat("export PATH=", ShellQuote(folders), "\"$PATH\"\n");
  exports += standalone ? "export TUSK_STANDALONE=1\n" : "unset TUSK_STANDALONE\n";
  if (!ClusterIsConfigured() && Environment("TUSK_EMBEDDED_HOSTS").empty()) {
    exports += Concat("export TUSK_EMBEDDED_HOSTS=", kEmbeddedHost, "\n");
  }
  mr::PrintText(exports);
  return 0;
}

}  // namespace

std::string Launcher(Text words) {
  return Concat("#!/bin/sh\nexec ",
                ShellQuote(std::filesystem::read_symlink("/proc/self/exe").native()), " ", words,
                " \"$@\"\n");
}

int EnvMain(int argc, char** argv) {
  return mr::ReportFailures(argv[0], [&] { return PrintExports({argv + 1, argv + argc}); });
}

}  // namespace tusk::cli
