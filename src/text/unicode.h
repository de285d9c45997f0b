#pragma once

#include <memory>
#include <string>
#include <vector>

#include "tusk/text.h"

struct UBreakIterator;

namespace tusk {

// Lowercases UTF-8 by Unicode's rules, whatever the locale. Other bytes are left as they are.
void Lowercase(Text text, std::string& lower);

// Finds words by Unicode's rules, with a dictionary for scripts that have no spaces.
class WordBreaker {
 public:
  WordBreaker();

  // Leaves out spaces and punctuation. Returns false if `text` is not UTF-8.
  bool Split(Text text, std::vector<Text>& words);

 private:
  void AskIcu(Text text, std::vector<Text>& words);

  std::unique_ptr<UBreakIterator, void (*)(UBreakIterator*)> breaks_;
};

}  // namespace tusk
