#include "serve/webhdfs/call.h"

#include <algorithm>

#include "base/strings.h"
#include "fs/paths.h"
#include "serve/json.h"

namespace tusk::serve {
namespace webhdfs {

FileStatus Call::File() const {
  FileStatus file = Existing(path);
  if (file.type == FileType::kFile) return file;
  throw Error(ErrorCode::kNotFound, Concat("Path is not a file: ", path));
}

std::optional<Response> Call::Redirect() const {
  if (request.Flag("data")) return std::nullopt;
  std::string url = Concat("http://", request.host, kWebHdfsPrefix, EscapeInUrl(path),
                           "?op=", AsciiUppercase(*request.Find("op")), "&data=true");
  for (const auto& [name, value] : request.parameters) {
    if (!ListHas("op data noredirect", ' ', name))
      url += Concat("&", EscapeInUrl(name), "=", EscapeInUrl(value));
  }
  if (request.Flag("noredirect")) return AsJson({{"Location", url}});
  return Response{.status = 307, .type = kBytesType, .headers = {{"Location", url}}};
}

Response RemoteException(unsigned status, Text java_class, Text message) {
  return AsJson({{"RemoteException",
                  {{"exception", java_class.substr(java_class.rfind('.') + 1)},
                   {"javaClassName", java_class},
                   {"message", message}}}},
                status);
}

}  // namespace webhdfs

Response ServeWebHdfs(const Request& request) {
  const std::string name = AsciiUppercase(request.Find("op").value_or(""));
  const Text path = Text(request.path).substr(kWebHdfsPrefix.size());
  for (const auto operations : {webhdfs::Reads(), webhdfs::Changes()}) {
    const auto found = std::ranges::find(operations, name, &webhdfs::Operation::name);
    if (found != operations.end() && found->method == request.method)
      return found->run({request, PathInStore(path.empty() ? "/" : path)});
  }
  request.Refuse("op");
}

Response DescribeFailure(const std::exception& exception) {
  const auto as = [&exception](unsigned status, Text java_class) {
    return webhdfs::RemoteException(status, java_class, exception.what());
  };
  const auto* const error = dynamic_cast<const Error*>(&exception);
  if (error == nullptr) return as(500, "java.lang.RuntimeException");
  const auto is = [error](int number) {
    return error->cause() == Error::FromErrno(number, {}, {}).cause();
  };
  if (is(ENOTDIR)) return as(403, "org.apache.hadoop.fs.ParentNotDirectoryException");
  if (is(ENOTEMPTY)) return as(403, "org.apache.hadoop.fs.PathIsNotEmptyDirectoryException");
  if (is(EISDIR) || error->code() == ErrorCode::kExists)
    return as(403, "org.apache.hadoop.fs.FileAlreadyExistsException");
  if (error->code() == ErrorCode::kNotFound) return as(404, "java.io.FileNotFoundException");
  return error->code() == ErrorCode::kUsage ? as(400, "java.lang.IllegalArgumentException")
                                            : as(403, "java.io.IOException");
}

}  // namespace tusk::serve
