#include "impactlab/scene/loader.hpp"

#include <fmt/core.h>

#include "impactlab/files/text.hpp"
#include "impactlab/scene/bonding.hpp"
#include "impactlab/scene/catalog.hpp"
#include "impactlab/scene/ignored.hpp"
#include "impactlab/scene/meshes.hpp"
#include "impactlab/scene/nodes.hpp"
#include "impactlab/scene/reader.hpp"
#include "impactlab/scene/validation.hpp"

namespace impactlab::scene {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t max_extends_depth = 16;

/// Builds one scene from a chain of files and overrides.
class Loader {
 public:
  explicit Loader(Scene start, std::vector<fs::path>* files_read = nullptr)
      : scene_(std::move(start)), files_read_(files_read) {}

  /// A built-in name comes before a file of that name; `./name` reaches the file.
  void read(const std::string& name, const fs::path& folder, const files::Location& asked_at) {
    if (const auto text = builtin_text(name)) {
      enter("built-in " + name, asked_at);
      read_text(*text, fmt::format("scenes/{}.toml", name), {});
      return;
    }
    const fs::path path = (folder / name).lexically_normal();
    if (files_read_ != nullptr) files_read_->push_back(path);
    std::error_code ignored;
    if (!fs::exists(path, ignored)) refuse_missing(name, asked_at);
    enter(fs::weakly_canonical(path, ignored).string(), asked_at);
    const std::string text = files::read_text(path, max_file_bytes);
    if (text.find_first_not_of(" \t\r\n") == std::string::npos) {
      throw files::InputError({path.string()}, "the file is empty");
    }
    read_text(text, path.string(), path.parent_path());
  }

  void read_text(std::string_view text, const std::string& source, const fs::path& folder) {
    const auto extend = [&](const std::string& base, const files::Location& where) {
      read(base, folder, where);
    };
    read_document(text, source, folder, extend, scene_, origins_);
  }

  Scene finish(const std::vector<Override>& overrides, std::vector<std::string>* warnings = nullptr,
               bool is_file = false) && {
    MeshResolver meshes(files_read_);
    for (const Override& change : overrides) {
      // A node must exist, and have inherited its values, before one of those can change.
      if (with_node_names(change.key).find('/') != std::string::npos)
        refuse(meshes.split(scene_, origins_));
      read_override(change, scene_, origins_);
    }
    refuse(meshes.split(scene_, origins_));
    const std::vector<IgnoredKey> strays = drop_stray_nodes(scene_);
    refuse(meshes.resolve(scene_));
    refuse(find_problem(scene_));
    // Only in a file: a change to a scene that is open may take an anchor away on purpose.
    if (is_file) refuse(find_loose_anchor(scene_));
    if (warnings == nullptr) return std::move(scene_);
    for (const auto& list : {strays, ignored_keys(scene_), mesh_warnings(scene_)}) {
      for (const IgnoredKey& each : list) {
        warnings->push_back(fmt::format("{}: {} {}", origin_of(each.key).text(),
                                        with_node_tables(each.key), each.cause));
      }
    }
    return std::move(scene_);
  }

 private:
  void refuse(const std::optional<Problem>& problem) const {
    if (!problem) return;
    throw files::InputError(origin_of(problem->key),
                            with_node_tables(problem->key) + ": " + problem->cause);
  }

  void enter(const std::string& identity, const files::Location& asked_at) {
    if (std::ranges::find(chain_, identity) != chain_.end()) {
      throw files::InputError(asked_at, "extends forms a cycle, back to " + identity);
    }
    if (chain_.size() > max_extends_depth) {
      throw files::InputError(
          asked_at,
          fmt::format("extends goes deeper than the limit of {} levels", max_extends_depth));
    }
    chain_.push_back(identity);
  }

  [[noreturn]] static void refuse_missing(const std::string& name,
                                          const files::Location& asked_at) {
    const std::vector<std::string> names = builtin_names();
    const std::vector<std::string_view> views(names.begin(), names.end());
    std::string cause = fmt::format("there is no file or built-in scene '{}'", name);
    if (!fs::path(name).has_extension())
      cause += fmt::format("; did you mean '{}'?", files::nearest(name, views));
    if (asked_at.source.empty()) throw files::InputError(cause);
    throw files::InputError(asked_at, cause);
  }

  /// Where the key was stated, or else the nearest table around it.
  files::Location origin_of(std::string key) const {
    for (;;) {
      if (const auto found = origins_.find(key); found != origins_.end()) return found->second;
      const std::size_t dot = key.find_last_of("./");
      if (dot == std::string::npos) return {scene_.name};
      key.resize(dot);
    }
  }

  Scene scene_;
  std::vector<fs::path>* files_read_;
  Origins origins_;
  std::vector<std::string> chain_;
};

}  // namespace

Override Override::parse(std::string_view text) {
  const std::size_t equals = text.find('=');
  if (equals == 0 || equals == std::string_view::npos) {
    throw files::InputError(fmt::format("'{}' must have the form KEY=VALUE", text));
  }
  return {std::string(files::trimmed(text.substr(0, equals))),
          std::string(text.substr(equals + 1))};
}

Scene load(const std::string& name_or_path, const std::vector<Override>& overrides,
           std::vector<fs::path>* files_read, std::vector<std::string>* warnings) {
  Loader loader({.name = name_or_path}, files_read);
  loader.read(name_or_path, {}, {});
  return std::move(loader).finish(overrides, warnings, true);
}

Scene parse(std::string_view text, const std::string& source,
            const std::vector<Override>& overrides) {
  Loader loader({.name = source});
  loader.read_text(text, source, {});
  return std::move(loader).finish(overrides);
}

Scene with(Scene scene, const std::vector<Override>& overrides) {
  return Loader(std::move(scene)).finish(overrides);
}

void assign(Scene& scene, const Override& change) {
  Origins stated;
  read_override(change, scene, stated);
  inherit_keys(scene, stated);
}

}  // namespace impactlab::scene
