#include "text/java_regex.h"

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>

#include <array>
#include <new>

#include "base/strings.h"
#include "tusk/error.h"

namespace tusk {
namespace {

std::string Describe(int failure) {
  std::array<PCRE2_UCHAR, 256> text{};
  pcre2_get_error_message(failure, text.data(), text.size());
  return reinterpret_cast<const char*>(text.data());
}

// PCRE2 would accept these, and take them to mean something else.
bool HasJavaOnlySyntax(Text pattern) {
  bool in_class = false;
  for (size_t at = 0; at < pattern.size(); ++at) {
    const Text rest = pattern.substr(at);
    if (rest.starts_with("\\Q")) {
      at += std::min(rest.find("\\E"), rest.size()) + 1;
    } else if (rest.starts_with("\\p{") || rest.starts_with("\\P{")) {
      if (ListHas("Alpha Lower Upper Space", ' ', Cut(rest.substr(3), '}').head)) return true;
      ++at;
    } else if (rest.front() == '\\') {
      ++at;
    } else if (in_class && (rest.front() == '[' || rest.starts_with("&&"))) {
      return true;
    } else if (rest.front() == '[' || rest.front() == ']') {
      in_class = rest.front() == '[';
    }
  }
  return false;
}

}  // namespace

struct JavaRegex::State {
  template <class T>
  using Owned = std::unique_ptr<T, void (*)(T*)>;

  Owned<pcre2_code> code{nullptr, pcre2_code_free};
  Owned<pcre2_match_data> match{nullptr, pcre2_match_data_free};
};

JavaRegex::JavaRegex(Text pattern) : state_(std::make_unique<State>()) {
  if (HasJavaOnlySyntax(pattern)) {
    throw Error(ErrorCode::kUsage, "use the pattern", pattern,
                "tusk has no nested classes, && or \\p{Alpha}; list the characters, as in [a-z]");
  }
  int failure = 0;
  size_t offset = 0;
  state_->code.reset(pcre2_compile(reinterpret_cast<PCRE2_SPTR>(pattern.data()), pattern.size(),
                                   PCRE2_UTF | PCRE2_MATCH_INVALID_UTF, &failure, &offset,
                                   nullptr));
  if (!state_->code) {
    throw Error(ErrorCode::kUsage, "use the pattern", pattern,
                Concat(Describe(failure), ", at byte ", offset));
  }
  pcre2_jit_compile(state_->code.get(), PCRE2_JIT_COMPLETE);
  state_->match.reset(pcre2_match_data_create_from_pattern(state_->code.get(), nullptr));
  if (!state_->match) throw std::bad_alloc();
}

JavaRegex::~JavaRegex() = default;

uint32_t JavaRegex::groups() const { return pcre2_get_ovector_count(state_->match.get()) - 1; }

bool JavaRegex::Find(Text text, size_t& from) {
  if (from > text.size()) return false;
  const auto match = [&](uint32_t options) {
    return pcre2_match(state_->code.get(), reinterpret_cast<PCRE2_SPTR>(text.data()), text.size(),
                       from, options, state_->match.get(), nullptr);
  };
  int found = match(0);
  // Compiled matching has a small stack, and the interpreter uses the heap.
  if (found == PCRE2_ERROR_JIT_STACKLIMIT) found = match(PCRE2_NO_JIT);
  if (found == PCRE2_ERROR_NOMATCH) return false;
  if (found < 0)
    throw Error(ErrorCode::kLimit, Concat("the pattern is too costly: ", Describe(found)));
  const size_t* const bounds = pcre2_get_ovector_pointer(state_->match.get());
  from = bounds[1];
  if (bounds[0] < bounds[1]) return true;
  for (++from; from < text.size() && (text[from] & 0xc0) == 0x80;) ++from;
  return true;
}

std::optional<Text> JavaRegex::Group(Text text, uint32_t group) const {
  const size_t* const bounds = pcre2_get_ovector_pointer(state_->match.get()) + size_t{2} * group;
  if (bounds[0] == PCRE2_UNSET) return std::nullopt;
  return text.substr(bounds[0], bounds[1] - bounds[0]);
}

}  // namespace tusk
