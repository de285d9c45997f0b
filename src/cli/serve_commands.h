#pragma once

#include "cli/hadoop/options.h"

namespace tusk::cli {

// Each returns the exit status.
int ServeMain(int argc, char** argv);
// `hbase thrift start|stop`, which serves until it is stopped.
int RunThrift(Arguments arguments);
// `hbase-daemon.sh start|stop|restart|status NAME`.
int RunHbaseDaemon(Arguments arguments);

}  // namespace tusk::cli
