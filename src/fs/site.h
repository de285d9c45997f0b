#pragma once

// Hadoop's configuration files.

#include <optional>

#include "tusk/config.h"

namespace tusk {

inline constexpr Text kDefaultFileSystem = "fs.defaultFS";

// Sets the properties of an XML file, and of those that it includes.
void ReadConfigFile(Text path, Config& config);

// Replaces each ${name}, ${env.NAME} and ${env.NAME:-fallback} that has a value, as Hadoop does.
void ExpandVariables(Config& config);

// The *-site.xml files in HADOOP_CONF_DIR, as written. Empty unless a cluster is configured.
Config ReadSiteFiles();

// Adds whatever OverrideSite was given, and expands variables.
Config WithOverrides(Config site);
// What the clients of a cluster go by.
inline Config Site() { return WithOverrides(ReadSiteFiles()); }
// It does not affect a file system that has already been resolved.
void OverrideSite(const Config& overrides);

// The first command of that name on PATH that is not one of tusk's stand-ins.
std::optional<std::string> FindHadoopCommand(const std::string& name);

}  // namespace tusk
