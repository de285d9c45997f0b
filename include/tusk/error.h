#pragma once

#include <cstdint>
#include <exception>
#include <string>

#include "tusk/text.h"

namespace tusk {

enum class ErrorCode : uint8_t {
  kUsage,  // The command line or configuration is wrong.
  kNotFound,
  kExists,
  kBadRecord,
  kBadValue,  // Of the wrong size or form for its type.
  kCorrupt,   // Damaged or truncated data.
  kUnsupported,
  kLimit,  // Past a stated limit, or an overflow.
  kIo,
  kClosedPipe,   // The reader of standard output has gone.
  kInterrupted,  // By a signal.
  kJobFailed,    // The job's own code threw.
};

// The one exception type that tusk throws. what() reads "cannot OPERATION PATH: CAUSE", or only
// "CAUSE" when there is no operation.
class Error : public std::exception {
 public:
  Error(ErrorCode code, Text operation, Text path, Text cause);
  Error(ErrorCode code, Text cause) : Error(code, {}, {}, cause) {}

  // For a failed system call, given its errno.
  static Error FromErrno(int number, Text operation, Text path);

  ErrorCode code() const { return code_; }
  const std::string& operation() const { return operation_; }
  const std::string& path() const { return path_; }
  const std::string& cause() const { return cause_; }
  const char* what() const noexcept override { return message_.c_str(); }

 private:
  ErrorCode code_;
  std::string operation_;
  std::string path_;
  std::string cause_;
  std::string message_;
};

// Users' text made safe for a message: quoted, cut short, and with control bytes escaped.
std::string Quote(Text text, size_t longest = 60);

}  // namespace tusk
