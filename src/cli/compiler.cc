#include "cli/compiler.h"

#include <fcntl.h>
#include <unistd.h>
#include <wordexp.h>

#include <algorithm>
#include <filesystem>
#include <set>

#include "base/embedded_file.h"
#include "base/interrupt.h"
#include "base/machine.h"
#include "base/process.h"
#include "base/strings.h"
#include "fs/local/descriptor.h"
#include "tusk/error.h"
#include "tusk/file_system.h"

namespace tusk::cli {
namespace {

// Splits as a shell does, quotes included, but runs no command.
std::vector<std::string> WordsOfVariable(const char* name) {
  wordexp_t expansion{};
  if (wordexp(Environment(name).c_str(), &expansion, WRDE_NOCMD) != 0) {
    throw Error(ErrorCode::kUsage, Concat(name, " must be plain words, with any quotes closed"));
  }
  std::vector<std::string> words(expansion.we_wordv, expansion.we_wordv + expansion.we_wordc);
  wordfree(&expansion);
  return words;
}

void WritePublicHeaders(const std::string& folder) {
  for (const EmbeddedFile& header : PublicHeaders()) {
    const std::filesystem::path path = JoinPath(folder, header.path);
    std::filesystem::create_directories(path.parent_path());
    Descriptor::Open(path, O_WRONLY | O_CREAT, "create").WriteAt(0, header.text);
  }
}

// The prerequisites in a Makefile that the compiler wrote.
void AddCompilerInputs(Text rule, std::set<std::string>& files) {
  std::string name;
  for (size_t at = rule.find(": ") + 1; at < rule.size(); ++at) {
    const Text rest = rule.substr(at);
    if (rest.starts_with("\\ ") || rest.starts_with("\\#") || rest.starts_with("$$")) {
      name += rule[++at];
    } else if (rest.front() != ' ' && rest.front() != '\n' && !rest.starts_with("\\\n")) {
      name += rest.front();
    } else if (!name.empty()) {
      files.insert(std::exchange(name, {}));
    }
  }
}

// The linker escapes nothing, but also lists each input as a target on a line of its own.
void AddLinkerInputs(Text rules, std::set<std::string>& files) {
  for (Halves line = Cut(rules, '\n'); line.found; line = Cut(line.tail, '\n')) {
    if (line.head.ends_with(':')) files.emplace(line.head.substr(0, line.head.size() - 1));
  }
}

}  // namespace

Compiler::Compiler()
    : command_(WordsOfVariable("CXX")),
      flags_(WordsOfVariable("CXXFLAGS")),
      libraries_(WordsOfVariable("LDLIBS")) {
  if (command_.empty()) command_ = {"c++"};
}

std::vector<std::string> Compiler::Programs() const {
  std::vector<std::string> programs;
  for (const std::string& word : command_) {
    if (word.contains('/')) {
      programs.push_back(word);
      continue;
    }
    // Every match counts, since the first may be a wrapper that runs the next.
    std::ranges::move(FindOnPath(word, Environment("PATH")), std::back_inserter(programs));
  }
  return programs;
}

std::string Compiler::Settings() const {
  std::string settings;
  for (const auto* words : {&command_, &flags_, &libraries_}) {
    for (const std::string& word : *words) settings += word + '\0';
    settings += '\n';
  }
  std::string search_paths;
  for (const char* name : {"CPATH", "CPLUS_INCLUDE_PATH", "LIBRARY_PATH"}) {
    search_paths += Environment(name);
    settings += Environment(name) + '\0';
  }
  // Any of those may hold a relative path.
  if (command_.size() > 1 || !flags_.empty() || !libraries_.empty() || !search_paths.empty()) {
    settings += std::filesystem::current_path();
  }
  return settings;
}

Compiler::Output Compiler::Compile(const std::string& source, const std::string& workspace) const {
  const std::string object = JoinPath(workspace, "job.o");
  const std::string compiler_rule = JoinPath(workspace, "compile.d");
  const std::string linker_rules = JoinPath(workspace, "link.d");
  Output output = {.library = JoinPath(workspace, "job.so"), .files_read = {}};
  WritePublicHeaders(workspace);
  Run({"-std=c++23", "-O2", "-fPIC", "-fno-semantic-interposition", "-Werror=return-type",
       "-Wfloat-conversion", "-isystem", workspace},
      {"-MD", "-MT", "job", "-MF", compiler_rule, "-c", source, "-o", object}, source);
  // With -Bsymbolic, the job's own names are not taken over by those of tusk's libraries.
  std::vector<std::string> link = {"-Xlinker", "--dependency-file=" + linker_rules, object, "-o",
                                   output.library};
  link.append_range(libraries_);
  Run({"-shared", "-Wl,-Bsymbolic"}, link, source);

  std::set<std::string> files;
  AddCompilerInputs(ReadWholeFile(compiler_rule), files);
  AddLinkerInputs(ReadWholeFile(linker_rules), files);
  for (const std::string& file : files) {
    if (!file.starts_with(workspace)) output.files_read.push_back(std::filesystem::absolute(file));
  }
  return output;
}

void Compiler::Run(const std::vector<std::string>& before_flags,
                   const std::vector<std::string>& after_flags, const std::string& source) const {
  // Standard input and output are the job's data.
  SpawnOptions options = {.words = {},
                          .streams = {SpawnOptions::kNullDevice, STDERR_FILENO, STDERR_FILENO}};
  for (const auto* words : {&command_, &before_flags, &flags_, &after_flags}) {
    options.words.insert(options.words.end(), words->begin(), words->end());
  }
  int status = 0;
  try {
    status = Process(options).Wait();
  } catch (const std::system_error& error) {
    throw Error(ErrorCode::kNotFound, "run the compiler", command_.front(),
                error.code().message() + "; install g++ 16, or name another in CXX");
  }
  CheckInterrupt();
  if (status != 0) throw Error(ErrorCode::kJobFailed, "compile", source, "see the messages above");
}

}  // namespace tusk::cli
