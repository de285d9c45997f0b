#pragma once

#include "serve/http.h"
#include "tusk/file_system.h"

namespace tusk::serve {

inline constexpr Text kWebHdfsPrefix = "/webhdfs/v1";

Response ServeWebHdfs(const Request& request);
// As Hadoop's RemoteException.
Response DescribeFailure(const std::exception& exception);

// The pages, and the JSON that they ask for under /api/.
Response ServePage(const Request& request);
// Whether it is the page itself, which holds no data.
bool IsFrontPage(Text path);

// The file system that is served, and a path that is known to be inside it.
FileSystem& Store();
std::string PathInStore(Text path);
// Throws kNotFound, in Hadoop's words.
FileStatus Existing(const std::string& path);

}  // namespace tusk::serve
