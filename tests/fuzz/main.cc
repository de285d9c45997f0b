// With libFuzzer, it runs the target that TUSK_FUZZ_TARGET names. Without, it runs every target on
// its seeds and on seeded changes to them or, given a folder, writes the seeds there.

#include <array>
#include <filesystem>
#include <fstream>
#include <iostream>

#include "base/machine.h"
#include "base/strings.h"
#include "fuzz/targets.h"
#include "support/helpers.h"

namespace tusk::fuzz {
namespace {

const std::array kTargets = {&kLines,   &kDelimited, &kFraming,     &kGlobs,
                             &kClauses, &kFilters,   &kStoreValues, &kMessages};

// Returns whether the input was taken.
bool Run(const Target& target, Text input) {
  try {
    target.run(input);
    return true;
  } catch (const Error&) {
    return false;
  }
}

}  // namespace
}  // namespace tusk::fuzz

using tusk::fuzz::kTargets;
using tusk::fuzz::Target;

#ifdef TUSK_LIBFUZZER

extern "C" int LLVMFuzzerTestOneInput(const char* bytes, size_t size) {
  static const Target* const target = kTargets.at(
      std::ranges::find(kTargets, tusk::Environment("TUSK_FUZZ_TARGET"), &Target::name) -
      kTargets.begin());
  tusk::fuzz::Run(*target, {bytes, size});
  return 0;
}

#else

int main(int argc, char** argv) try {
  constexpr int kChangesOfASeed = 100;
  tusk::test::Random random(1);
  for (const Target* const target : kTargets) {
    size_t taken = 0;
    const std::vector<std::string> seeds = target->seeds();
    for (const std::string& seed : seeds) {
      if (argc > 1) {
        const std::filesystem::path folder = std::filesystem::path(argv[1]) / target->name;
        std::filesystem::create_directories(folder);
        std::ofstream(folder / tusk::Concat("seed-", &seed - seeds.data())) << seed;
      }
      taken += tusk::fuzz::Run(*target, seed) ? 1 : 0;
      for (int i = 0; i < kChangesOfASeed; ++i) {
        std::string changed = seed;
        changed.replace(1 + random.Below(seed.size()), random.Below(3), random.Below(3),
                        static_cast<char>(random.Bits()));
        tusk::fuzz::Run(*target, changed);
      }
    }
    std::cout << target->name << ": " << taken << " of " << seeds.size() << " seeds are taken\n";
    tusk::fuzz::Require(taken > 0);
  }
} catch (const std::exception& exception) {
  std::cerr << "A parser threw what is no tusk::Error: " << exception.what() << '\n';
  return 1;
}

#endif
