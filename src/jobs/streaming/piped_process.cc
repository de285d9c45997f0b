#include "jobs/streaming/piped_process.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>

#include "tusk/error.h"

namespace tusk::streaming {
namespace {

using namespace std::chrono_literals;

// Larger pipes save little, and a user may have only 64 MiB of them.
constexpr int kPipeSize = 256 << 10;

struct Pipe {
  Descriptor reader;
  Descriptor writer;
};

Pipe MakePipe() {
  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0) throw Error::FromErrno(errno, "make", "a pipe");
  return {{ends[0], "a task's pipe"}, {ends[1], "a task's pipe"}};
}

// Returns this process's end, which will never block.
Descriptor Keep(Descriptor& end, bool carries_data) {
  fcntl(end.number(), F_SETFL, O_NONBLOCK);
  if (carries_data) fcntl(end.number(), F_SETPIPE_SZ, kPipeSize);
  return std::move(end);
}

// Returns zero if the pipe is empty. At its end, it is closed too.
size_t ReadSome(Descriptor& pipe, char* to, size_t size) {
  const ssize_t got = read(pipe.number(), to, size);
  if (got < 0 && errno != EAGAIN && errno != EINTR)
    throw Error::FromErrno(errno, "read", pipe.path());
  if (got == 0) pipe = {};
  return std::max<ssize_t>(got, 0);
}

}  // namespace

PipedProcess::PipedProcess(SpawnOptions options, Listener& listener) : listener_(listener) {
  Pipe lifeline = MakePipe();
  lifeline_ = std::move(lifeline.writer);
  guard_.emplace(SpawnOptions{
      .words = {"/bin/sh", "-c", "read line; kill -s KILL 0"},
      .environment = std::vector<std::string>(),
      .streams = {lifeline.reader.number(), SpawnOptions::kNullDevice, SpawnOptions::kNullDevice},
      .group = SpawnOptions::kNewGroup});

  Pipe input = MakePipe();
  Pipe output = MakePipe();
  Pipe errors = MakePipe();
  input_ = Keep(input.writer, /*carries_data=*/true);
  output_ = Keep(output.reader, /*carries_data=*/true);
  errors_ = Keep(errors.reader, /*carries_data=*/false);
  unread_input_ = std::move(input.reader);
  options.streams = {unread_input_.number(), output.writer.number(), errors.writer.number()};
  options.group = guard_->id();
  program_.emplace(options);
}

// The guard has not been waited for, so its number cannot be another group's.
PipedProcess::~PipedProcess() { kill(-guard_->id(), SIGKILL); }

void PipedProcess::Write(Text input) {
  last_activity_ = Clock::now();  // The time between writes was not the program's.
  while (!input.empty() && !ended()) Serve(input);
}

void PipedProcess::Finish() {
  last_activity_ = Clock::now();
  input_ = {};
  for (Text nothing; !ended();) Serve(nothing);
}

uint64_t PipedProcess::bytes_read() const {
  int unread = 0;
  ioctl(unread_input_.number(), FIONREAD, &unread);
  return bytes_written_ - unread;
}

void PipedProcess::Serve(Text& input) {
  const Clock::duration idle = Clock::now() - last_activity_;
  listener_.OnWait(std::chrono::duration_cast<std::chrono::milliseconds>(idle));
  // Once its output has closed, the program is most likely about to exit.
  const std::chrono::nanoseconds patience =
      output_.number() >= 0 ? 100ms : std::clamp<std::chrono::nanoseconds>(idle / 2, 20us, 100ms);
  const timespec timeout = {.tv_sec = 0, .tv_nsec = patience.count()};
  std::array<pollfd, 3> pipes = {{{input.empty() ? -1 : input_.number(), POLLOUT, 0},
                                  {output_.number(), POLLIN, 0},
                                  {errors_.number(), POLLIN, 0}}};
  const bool is_ready = ppoll(pipes.data(), pipes.size(), &timeout, nullptr) > 0;
  if (pipes[0].revents != 0) {
    const ssize_t put = write(input_.number(), input.data(), input.size());
    if (put < 0 && errno != EAGAIN && errno != EINTR)
      throw Error::FromErrno(errno, "write", input_.path());
    input.remove_prefix(std::max<ssize_t>(put, 0));
    bytes_written_ += std::max<ssize_t>(put, 0);
  }
  if (pipes[1].revents != 0) ReadOutput();
  if (pipes[2].revents != 0) ReadErrors();
  if (!is_ready || output_.number() < 0) LookForExit();
  if (is_ready || std::exchange(last_bytes_read_, bytes_read()) != bytes_read()) {
    last_activity_ = Clock::now();
  }
}

void PipedProcess::ReadOutput() {
  const size_t size = ReadSome(output_, listener_.RoomForOutput(kPipeSize), kPipeSize);
  if (size > 0) listener_.OnOutput(size);
}

bool PipedProcess::ReadErrors() {
  if (errors_.number() < 0) return false;
  std::array<char, 16 << 10> bytes;
  const size_t size = ReadSome(errors_, bytes.data(), bytes.size());
  listener_.OnErrors({bytes.data(), size});
  return size > 0;
}

void PipedProcess::LookForExit() {
  status_ = program_->Poll();
  if (!ended()) return;
  // Whatever it left running could hold standard error open for ever.
  kill(-guard_->id(), SIGKILL);
  while (ReadErrors()) {
  }
}

}  // namespace tusk::streaming
