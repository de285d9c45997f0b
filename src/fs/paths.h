#pragma once

#include <optional>
#include <string>

#include "tusk/file_system.h"

namespace tusk {

struct Uri {
  Text scheme;
  Text authority;
  Text path;
};

// Nothing if `name` is a plain path. As in Hadoop, a % in it is only a character.
std::optional<Uri> ParseUri(Text name);

// Writes as %XX all but unreserved characters and slashes.
std::string EscapeInUrl(Text text);

// Drops repeated and trailing slashes, and resolves . and .. without looking at any file.
std::string NormalPath(Text path);

// Of a normal path. The root is its own parent.
std::string ParentPath(Text path);

// What messages call the embedded store: the address that tutorials use.
inline constexpr Text kEmbeddedHost = "localhost:9000";

inline constexpr uint64_t kUsualBlockSize = uint64_t{128} << 20;

// With its scheme and host, as Hadoop writes a path. `file.path` is absolute.
std::string QualifiedName(const Location& file);

// HADOOP_USER_NAME, or else the login name.
std::string HadoopUser();
std::string HadoopHome();

// What `tusk env` puts in core-site.xml and hbase-site.xml. Scripts often point HADOOP_CONF_DIR at
// it.
inline constexpr Text kEmbeddedSite =
    "<?xml version=\"1.0\"?>\n"
    "<!-- While this file is unchanged, it stands for tusk's embedded store. -->\n"
    "<configuration>\n</configuration>\n";

// In a folder from `tusk env`.
inline constexpr Text kEnvMarker = ".tusk-env";

// Whether a cluster is configured, which makes its file system the default one.
bool ClusterIsConfigured();
// Whether the variable names a folder whose `site_file` is not kEmbeddedSite.
bool NamesCluster(const char* variable, Text site_file);

}  // namespace tusk
