#pragma once

#include <dlfcn.h>

#include <string>

#include "base/strings.h"
#include "tusk/error.h"

namespace tusk {

// A shared library that few commands need, and that would slow the start of all if it were linked.
// It stays loaded.
class LazyLibrary {
 public:
  explicit LazyLibrary(const char* name) : name_(name), handle_(dlopen(name, RTLD_LAZY)) {
    if (handle_ == nullptr) Fail();
  }

  template <class Function>
  Function* Find(const char* symbol) const {
    void* const address = dlsym(handle_, symbol);
    if (address == nullptr) Fail();
    return reinterpret_cast<Function*>(address);
  }

 private:
  [[noreturn]] void Fail() const {
    throw Error(ErrorCode::kNotFound, "load", name_, Concat(dlerror(), "; install that library"));
  }

  const char* name_;
  void* handle_;
};

// The function that the library's header declares by that name.
#define TUSK_FIND(library, function) (library).Find<decltype(function)>(#function)

}  // namespace tusk
