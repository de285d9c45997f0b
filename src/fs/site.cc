#include "fs/site.h"

#include <filesystem>
#include <mutex>
#include <pugixml.hpp>
#include <set>

#include "base/machine.h"
#include "base/process.h"
#include "base/strings.h"
#include "fs/local/local_file_system.h"
#include "fs/paths.h"
#include "fs/whole_file.h"

namespace tusk {
namespace {

std::string LocalPath(Text name) {
  const std::optional<Uri> uri = ParseUri(name);
  if (!uri || uri->scheme == "file") return std::string(uri ? uri->path : name);
  throw Error(ErrorCode::kUsage, "read", name, "a configuration must be a local file");
}

// NOLINTBEGIN(misc-no-recursion): `depth` is bounded.
class ConfigReader {
 public:
  explicit ConfigReader(Config& config) : config_(config) {}

  void Read(const std::string& path, int depth = 0) {
    constexpr int kDeepest = 20;
    if (depth > kDeepest) throw Error(ErrorCode::kUsage, "read", path, "it includes itself");
    const std::string text = ReadWholeFile(Location{&LocalFileSystem(), path}, uint64_t{64} << 20);
    pugi::xml_document document;
    const pugi::xml_parse_result parsed = document.load_buffer(
        text.data(), text.size(),
        pugi::parse_default | pugi::parse_doctype | (depth > 0 ? pugi::parse_fragment : 0));
    const auto refuse = [&path](Text cause) {
      throw Error(ErrorCode::kUsage, "read", path, cause);
    };
    if (!parsed) refuse(Concat(parsed.description(), ", at byte ", parsed.offset));
    if (depth == 0 && !document.child("configuration")) refuse("it has no <configuration> element");
    ReadChildren(document, path, depth);
  }

 private:
  void ReadChildren(pugi::xml_node parent, const std::string& path, int depth) {
    for (const pugi::xml_node node : parent.children()) {
      const Text whole_name = node.name();
      const Text name = whole_name.substr(whole_name.find(':') + 1);
      if (node.type() == pugi::node_doctype && Text(node.value()).contains("<!ENTITY"))
        throw Error(ErrorCode::kUsage, "read", path,
                    "tusk does not expand entities; use xi:include");
      if (name == "configuration") ReadChildren(node, path, depth);
      if (name == "property") ReadProperty(node);
      if (name == "include") Include(node, path, depth);
    }
  }

  void ReadProperty(pugi::xml_node property) {
    const auto field = [&](const char* name) {
      return Text(property.child(name).text().as_string(property.attribute(name).value()));
    };
    const Text name = TrimLines(field("name"));
    if (name.empty() || field("value").empty() || finals_.contains(name)) return;
    config_.Set(name, field("value"));
    if (TrimLines(field("final")) == "true") finals_.emplace(name);
  }

  void Include(pugi::xml_node include, const std::string& path, int depth) {
    const std::string name = LocalPath(include.attribute("href").value());
    const std::string included = name.starts_with('/') ? name : JoinPath(ParentPath(path), name);
    const pugi::xml_node fallback = include.first_child();
    if (!fallback.empty() && !LocalFileSystem().Stat(included))
      return ReadChildren(fallback, path, depth);
    Read(included, depth + 1);
  }

  Config& config_;
  std::set<std::string, std::less<>> finals_;
};
// NOLINTEND(misc-no-recursion)

std::optional<std::string> ValueOfVariable(const Config& config, Text name) {
  if (name.starts_with("env.")) {
    const auto [variable, fallback, has_fallback] = Cut(name.substr(4), '-');
    const bool replaces_empty = variable.ends_with(':');
    const char* const value = std::getenv(std::string(Cut(variable, ':').head).c_str());
    if (value != nullptr && (*value != '\0' || !replaces_empty)) return value;
    return has_fallback ? std::optional<std::string>(fallback) : std::nullopt;
  }
  if (config.Has(name)) return config.Get(name);
  if (name == "user.name") return HadoopUser();
  return name == "user.home" ? std::optional(Environment("HOME")) : std::nullopt;
}

std::string Expand(const Config& config, Text name, std::string value) {
  constexpr int kMostReplacements = 20;
  for (int count = 0; count <= kMostReplacements; ++count) {
    // The innermost comes first, and one that has no value ends the search.
    const size_t end = value.find('}', std::min(value.find("${"), value.size()));
    if (end == Text::npos) return value;
    const size_t begin = value.rfind("${", end);
    const Text variable = Text(value).substr(begin + 2, end - begin - 2);
    const std::optional<std::string> known = ValueOfVariable(config, variable);
    if (!known || variable == name) return value;
    value.replace(begin, end + 1 - begin, *known);
  }
  throw Error(ErrorCode::kUsage, Concat("the variables in ", Quote(name), " go round in a circle"));
}

struct Overrides {
  std::mutex mutex;
  Config config;
};

Overrides& TheOverrides() {
  static Overrides overrides;
  return overrides;
}

}  // namespace

void ReadConfigFile(Text path, Config& config) { ConfigReader(config).Read(LocalPath(path)); }

void ExpandVariables(Config& config) {
  const Config written = config;
  for (const auto& [name, value] : written.entries()) {
    if (value.contains("${")) config.Set(name, Expand(written, name, value));
  }
}

Config ReadSiteFiles() {
  static const Config files = [] {
    Config config;
    if (!ClusterIsConfigured()) return config;
    ConfigReader reader(config);
    for (const Text name : {"core", "hdfs", "yarn", "mapred"}) {
      const std::string path = JoinPath(Environment("HADOOP_CONF_DIR"), Concat(name, "-site.xml"));
      if (LocalFileSystem().Stat(path)) {
        reader.Read(path);
      } else if (name == "core") {
        throw Error(ErrorCode::kNotFound, "read", path,
                    "HADOOP_CONF_DIR has no such file; unset that to use the embedded store");
      }
    }
    return config;
  }();
  return files;
}

Config WithOverrides(Config site) {
  const std::scoped_lock lock(TheOverrides().mutex);
  for (const auto& [name, value] : TheOverrides().config.entries()) site.Set(name, value);
  ExpandVariables(site);
  return site;
}

void OverrideSite(const Config& overrides) {
  const std::scoped_lock lock(TheOverrides().mutex);
  TheOverrides().config = overrides;
}

std::optional<std::string> FindHadoopCommand(const std::string& name) {
  for (const std::string& command : FindOnPath(name, Environment("PATH"))) {
    const std::filesystem::path real = std::filesystem::canonical(command);
    if (!std::filesystem::exists(real.parent_path().parent_path() / kEnvMarker)) return command;
  }
  return std::nullopt;
}

}  // namespace tusk
