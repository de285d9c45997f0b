#pragma once

#include <array>
#include <chrono>
#include <functional>
#include <optional>

#include "base/process.h"
#include "fs/local/descriptor.h"

namespace tusk::streaming {

// A program with a pipe for each standard stream. One thread serves all three at once, so neither
// side can deadlock. The program and its descendants are killed when this object or this process
// ends, however that happens.
class PipedProcess {
 public:
  class Listener {
   public:
    virtual ~Listener() = default;

    // Returns where to put `size` more bytes of standard output. OnOutput says how many came.
    virtual char* RoomForOutput(size_t size) = 0;
    virtual void OnOutput(size_t size) = 0;
    virtual void OnErrors(Text bytes) = 0;
    // Called at least ten times a second, with how long the program has read and written nothing.
    virtual void OnWait(std::chrono::milliseconds idle) = 0;
  };

  // Throws std::system_error if the program cannot be started.
  PipedProcess(SpawnOptions options, Listener& listener);
  PipedProcess(const PipedProcess&) = delete;
  PipedProcess& operator=(const PipedProcess&) = delete;
  ~PipedProcess();

  // Returns once the pipe has taken all of `input`, or the program has ended.
  void Write(Text input);
  // Ends the input, and returns once the program has ended.
  void Finish();

  // It has exited, and its output has been read to the end.
  bool ended() const { return status_ && output_.number() < 0; }
  // As waitpid gives it, once the program has exited.
  std::optional<int> status() const { return status_; }
  uint64_t bytes_read() const;

 private:
  using Clock = std::chrono::steady_clock;

  // Waits briefly for any of the pipes, and serves those that are ready.
  void Serve(Text& input);
  // Returns false if there was nothing to read.
  bool ReadErrors();
  void ReadOutput();
  void LookForExit();

  Listener& listener_;
  Descriptor lifeline_;
  std::optional<Process> guard_;  // Leads the process group, and kills it once lifeline_ closes.
  std::optional<Process> program_;
  Descriptor input_;
  Descriptor unread_input_;  // The program's end, which tells how much of the input it has left.
  Descriptor output_;
  Descriptor errors_;
  std::optional<int> status_;
  uint64_t bytes_written_ = 0;
  uint64_t last_bytes_read_ = 0;
  Clock::time_point last_activity_ = Clock::now();
};

}  // namespace tusk::streaming
