#include <filesystem>

#include "fs/embedded/embedded_file_system.h"
#include "fs/paths.h"
#include "table/embedded/embedded_table.h"

namespace tusk {

TableStore& DefaultTableStore() {
  if (NamesCluster("HBASE_CONF_DIR", "hbase-site.xml")) {
    throw Error(ErrorCode::kUnsupported,
                "HBASE_CONF_DIR names a cluster, and this tusk cannot reach one; unset it to use "
                "the embedded store");
  }
  if (TuskHome().empty())
    throw Error(ErrorCode::kUsage, "set TUSK_HOME to the folder for tusk's tables");
  static const std::unique_ptr<TableStore> store =
      table::NewEmbeddedStore(std::filesystem::absolute(JoinPath(TuskHome(), "tables")));
  return *store;
}

}  // namespace tusk
