#pragma once

#include <nlohmann/json.hpp>

#include "serve/routes.h"

namespace tusk::serve {

using Json = nlohmann::json;

// A byte that is not UTF-8 becomes U+FFFD.
inline Response AsJson(const Json& value, unsigned status = 200) {
  return {.status = status, .body = value.dump(-1, ' ', false, Json::error_handler_t::replace)};
}

}  // namespace tusk::serve
