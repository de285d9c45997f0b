#include <filesystem>
#include <optional>

#include "base/machine.h"
#include "fs/embedded/embedded_file_system.h"
#include "fs/paths.h"
#include "fs/site.h"
#include "table/embedded/embedded_table.h"
#include "table/hbase/hbase.h"

namespace tusk {
namespace {

constexpr Text kHbaseSiteFile = "hbase-site.xml";

std::optional<Config> adopted_site;

}  // namespace

bool table::HbaseIsConfigured() {
  static const bool is_named = NamesCluster("HBASE_CONF_DIR", kHbaseSiteFile);
  return adopted_site || is_named;
}

Config table::HbaseSite() {
  if (adopted_site) return *adopted_site;
  const std::string path = JoinPath(Environment("HBASE_CONF_DIR"), kHbaseSiteFile);
  if (!std::filesystem::exists(path)) {
    throw Error(ErrorCode::kUsage, "read", path,
                "HBASE_CONF_DIR has no such file; unset that to use the embedded store");
  }
  Config site;
  ReadConfigFile(path, site);
  return WithOverrides(site);
}

void table::AdoptHbaseSite(Config site) { adopted_site = std::move(site); }

TableStore& DefaultTableStore() {
  static const std::unique_ptr<TableStore> store = [] {
    if (table::HbaseIsConfigured()) return table::NewHbaseStore(table::HbaseSite());
    if (TuskHome().empty())
      throw Error(ErrorCode::kUsage, "set TUSK_HOME to the folder for tusk's tables");
    return table::NewEmbeddedStore(std::filesystem::absolute(JoinPath(TuskHome(), "tables")));
  }();
  return *store;
}

}  // namespace tusk
