#include "cli/serve_commands.h"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>

#include "base/log.h"
#include "base/socket.h"
#include "base/strings.h"
#include "fs/embedded/embedded_file_system.h"
#include "fs/local/owned_folder.h"
#include "mr/command_line.h"
#include "serve/serve.h"
#include "tusk/job.h"

namespace tusk::cli {
namespace {

int64_t NumberFor(Text option, Text text, int64_t least, int64_t most) {
  const int64_t number = ParseInt(text).value_or(-1);
  if (number >= least && number <= most) return number;
  throw Error(ErrorCode::kUsage, Concat(option, " takes a number from ", least, " to ", most));
}

uint16_t PortFor(Text option, Text text) {
  return static_cast<uint16_t>(NumberFor(option, text, 0, UINT16_MAX));
}

void Announce(serve::Ports ports) {
  if (ports.web) mr::PrintText(Concat("Pages and WebHDFS: http://localhost:", *ports.web, "/\n"));
  if (ports.thrift) mr::PrintText(Concat("Thrift: localhost:", *ports.thrift, "\n"));
}

// The Thrift server holds a lock, so the kernel knows its process, and forgets one that has died.
class ThriftLock {
 public:
  ThriftLock() {
    if (TuskHome().empty()) throw Error(ErrorCode::kUsage, "set TUSK_HOME");
    MakeLocalFolders(TuskHome(), 0700);
    file_ = Descriptor::Open(JoinPath(TuskHome(), "thrift.log"), O_RDWR | O_CREAT | O_APPEND,
                             "open", 0600);
  }

  // Zero if there is none.
  pid_t Holder() const {
    struct flock lock = Whole();
    if (fcntl(file_.number(), F_GETLK, &lock) != 0)
      throw Error::FromErrno(errno, "lock", file_.path());
    return lock.l_type == F_UNLCK ? 0 : lock.l_pid;
  }

  void Take() const {
    const struct flock lock = Whole();
    if (fcntl(file_.number(), F_SETLK, &lock) == 0) return;
    throw Error(ErrorCode::kExists,
                Concat("thrift running as process ", Holder(), ". Stop it first."));
  }

  const Descriptor& file() const { return file_; }

 private:
  static struct flock Whole() {
    return {.l_type = F_WRLCK, .l_whence = SEEK_SET, .l_start = 0, .l_len = 0, .l_pid = 0};
  }

  Descriptor file_;
};

// Those that choose a transport or size a pool make no difference here.
uint16_t ThriftPort(Arguments options) {
  uint16_t port = *serve::kUsualPorts.thrift;
  for (size_t i = 0; i < options.size(); ++i) {
    const Text name =
        Text(options[i]).substr(std::min(options[i].find_first_not_of('-'), options[i].size()));
    if (ListHas("start f framed hsha nonblocking threadedselector threadpool", ' ', name)) continue;
    const Text value = i + 1 < options.size() ? Text(options[++i]) : "";
    if (name == "p" || name == "port") {
      port = PortFor("--port", value);
    } else if (name == "b" || name == "bind") {
      if (!ListHas("localhost 127.0.0.1 ::1", ' ', value))
        throw Error(ErrorCode::kUsage,
                    "tusk listens only on loopback; reach it from elsewhere through an ssh tunnel");
    } else if (!ListHas("infoport k keepAliveSec m minWorkers q queue s selectors w workers", ' ',
                        name)) {
      throw Error(ErrorCode::kUsage, Concat("tusk's Thrift service has no option ", Quote(name)));
    }
  }
  return port;
}

int StopThrift() {
  const ThriftLock lock;
  const pid_t holder = lock.Holder();
  mr::PrintText(holder > 0 ? "stopping thrift\n" : "no thrift to stop\n");
  if (holder <= 0) return 0;
  kill(holder, SIGTERM);
  while (lock.Holder() == holder) SleepFor(Milliseconds(10));
  return 0;
}

// It returns once the server is listening, or has said why it cannot.
int StartThriftInBackground(uint16_t port) {
  std::array<int, 2> ends{};
  const pid_t child = pipe2(ends.data(), O_CLOEXEC) == 0 ? fork() : -1;
  if (child < 0) throw Error::FromErrno(errno, "start", "thrift");
  if (child > 0) {
    close(ends[1]);
    char byte = 0;
    return TEMP_FAILURE_RETRY(read(ends[0], &byte, 1)) == 1 ? 0 : 1;
  }
  const ThriftLock lock;
  lock.Take();
  lock.file().Truncate(0);
  setsid();
  serve::Serve({.thrift = port}, serve::kUsualIdleLimit, [&](serve::Ports ports) {
    mr::PrintText(Concat("running thrift on localhost:", *ports.thrift, ", logging to ",
                         lock.file().path(), "\n"));
    dup2(Descriptor::Open("/dev/null", O_RDONLY, "open").number(), STDIN_FILENO);
    for (const int stream : {STDOUT_FILENO, STDERR_FILENO}) dup2(lock.file().number(), stream);
    if (write(ends[1], "1", 1) != 1) Log("The command that started this has gone.\n");
  });
}

}  // namespace

int ServeMain(int argc, char** argv) {
  const mr::Usage usage = {
      .summary =
          "Serves web pages, WebHDFS and HBase's Thrift service, on loopback and only to you.\n"
          "A port may be 0 for any free one, or off.",
      .options = {
          {"--port", "port", "For the pages and WebHDFS (default: 9870)", "PORT"},
          {"--thrift-port", "thrift-port", "For Thrift (default: 9090)", "PORT"},
          {"--idle", "idle",
           "Close a connection or a scanner that is idle this long (default: 300)", "SECONDS"}}};
  return mr::MainWithOptions(argc, argv, usage, [](const Config& options) {
    const auto port = [&options](Text name, std::optional<uint16_t> usual) {
      const std::string text = options.Get(name, Concat(*usual));
      return text == "off" ? std::nullopt : std::optional(PortFor(Concat("--", name), text));
    };
    const serve::Ports ports = {port("port", serve::kUsualPorts.web),
                                port("thrift-port", serve::kUsualPorts.thrift)};
    if (!ports.web && !ports.thrift) throw Error(ErrorCode::kUsage, "both ports are off");
    const std::chrono::seconds idle(NumberFor(
        "--idle", options.Get("idle", Concat(serve::kUsualIdleLimit.count())), 1, 86'400));
    serve::Serve(ports, idle, Announce);
  });
}

int RunThrift(Arguments arguments) {
  if (std::ranges::count(arguments, "stop") > 0) return StopThrift();
  const uint16_t port = ThriftPort(arguments);
  const ThriftLock lock;
  lock.Take();
  serve::Serve({.thrift = port}, serve::kUsualIdleLimit, Announce);
}

int RunHbaseDaemon(Arguments arguments) {
  if (arguments.size() < 2 || !ListHas("start stop restart status", ' ', arguments[0]))
    throw Error(ErrorCode::kUsage,
                "Usage: hbase-daemon.sh start|stop|restart|status thrift [-p PORT]");
  if (ListHas("master regionserver zookeeper", ' ', arguments[1])) {
    mr::PrintText("tusk has no such daemon, so there is nothing to start or stop.\n");
    return 0;
  }
  if (arguments[1] != "thrift")
    throw Error(ErrorCode::kUnsupported,
                Concat("tusk has only the thrift service, and not ", Quote(arguments[1])));
  if (arguments[0] == "status") {
    const bool runs = ThriftLock().Holder() > 0;
    mr::PrintText(runs ? "thrift is running\n" : "thrift not running\n");
    return runs ? 0 : 2;
  }
  if (arguments[0] != "start") StopThrift();
  return arguments[0] == "stop" ? 0 : StartThriftInBackground(ThriftPort(arguments.subspan(2)));
}

}  // namespace tusk::cli
