#include "impactlab/scene/catalog.hpp"

#include <algorithm>
#include <array>
#include <tuple>

namespace impactlab::scene {
namespace {

struct EmbeddedFile {
  std::string_view path;
  std::string_view text;

  /// Empty for a file that is not a scene.
  std::string_view scene_name() const {
    constexpr std::string_view extension = ".toml";
    return path.ends_with(extension) ? path.substr(0, path.size() - extension.size()) : "";
  }
};

constexpr auto embedded_files = std::to_array<EmbeddedFile>({
#include "scenes.inc"
});

}  // namespace

std::vector<std::string> builtin_names() {
  std::vector<std::string> names;
  for (const EmbeddedFile& file : embedded_files) {
    const std::string_view name = file.scene_name();
    if (!name.empty() && !name.substr(name.rfind('/') + 1).starts_with('_'))
      names.emplace_back(name);
  }
  std::ranges::sort(names, {}, [](std::string_view name) {
    return std::tuple(name != opening_scene, name.find('/') != std::string_view::npos, name);
  });
  return names;
}

std::optional<std::string_view> builtin_text(std::string_view name) {
  const auto* found = std::ranges::find(embedded_files, name, &EmbeddedFile::scene_name);
  if (name.empty() || found == embedded_files.end()) return std::nullopt;
  return found->text;
}

}  // namespace impactlab::scene
