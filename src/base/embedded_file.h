#pragma once

#include <span>

#include "tusk/text.h"

namespace tusk {

// One that the build has put in the executable, so that this needs nothing beside it.
struct EmbeddedFile {
  Text path;
  Text text;
};

std::span<const EmbeddedFile> PublicHeaders();  // include/
std::span<const EmbeddedFile> PageFiles();      // src/serve/pages/

}  // namespace tusk
