#pragma once

// Hadoop's REST interface. This server is both the NameNode and the DataNode that it redirects to.

#include <span>

#include "serve/routes.h"

namespace tusk::serve::webhdfs {

inline constexpr int64_t kNsPerMs = 1'000'000;
inline constexpr Text kBytesType = "application/octet-stream";

struct Call {
  // Throws kNotFound unless it is a plain file.
  FileStatus File() const;
  // Nothing if the request has already been redirected.
  std::optional<Response> Redirect() const;

  const Request& request;
  std::string path;
};

struct Operation {
  Text method;
  Text name;
  Response (*run)(const Call& call);
};

std::span<const Operation> Reads();
std::span<const Operation> Changes();

Response RemoteException(unsigned status, Text java_class, Text message);

}  // namespace tusk::serve::webhdfs
