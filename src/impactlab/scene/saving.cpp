#include "impactlab/scene/saving.hpp"

#include <fmt/core.h>
#include <xxhash.h>

#include <algorithm>

#include "impactlab/files/errors.hpp"
#include "impactlab/files/output_file.hpp"
#include "impactlab/files/text.hpp"
#include "impactlab/scene/catalog.hpp"
#include "impactlab/scene/loader.hpp"
#include "impactlab/scene/meshes.hpp"
#include "impactlab/scene/writer.hpp"

namespace impactlab::scene {
namespace {

namespace fs = std::filesystem;

/// The first line of a saved file. Its checksum of the rest shows any later edit.
std::string stamp(std::string_view rest) {
  return fmt::format(
      "# Saved by Impact Lab ({:08x}). Once edited, this file is never saved over.\n",
      XXH32(rest.data(), rest.size(), 0));
}

std::optional<std::string> saved_text(const fs::path& path) {
  std::error_code ignored;
  if (!fs::is_regular_file(path, ignored)) return std::nullopt;
  try {
    const std::string text = files::read_text(path, max_file_bytes);
    std::string rest = text.substr(text.find('\n') + 1);
    if (text.starts_with(stamp(rest))) return rest;
  } catch (const files::InputError&) {
    return std::nullopt;
  }
  return std::nullopt;
}

/// The built-in name or path that a saved file extends; empty if it stands alone.
std::string original_of(std::string_view text, const fs::path& folder) {
  constexpr std::string_view opening = "\nextends = \"";
  std::size_t at = text.find(opening);
  if (at == std::string_view::npos) return {};
  std::string name;
  for (at += opening.size(); at + 1 < text.size() && text[at] != '"'; ++at)
    name += text[text[at] == '\\' ? ++at : at];
  return builtin_text(name) ? name : fs::absolute(folder / name).lexically_normal().string();
}

/// Nothing if it cannot be read. Refuses to save over a file that it is made from.
std::optional<Scene> load_original(const std::string& original, const fs::path& path) {
  std::vector<fs::path> chain;
  std::optional<Scene> base;
  try {
    if (!original.empty()) base = load(original, {}, &chain);
  } catch (const files::InputError&) {
    return std::nullopt;
  }
  std::error_code ignored;
  if (std::ranges::any_of(
          chain, [&](const fs::path& link) { return fs::equivalent(link, path, ignored); }))
    throw files::InputError({path.string()}, "this scene extends it; choose another name");
  return base;
}

}  // namespace

std::string extending(const Scene& scene, const std::string& base_name, const Scene& base,
                      const fs::path& folder) {
  std::string name = base_name;
  if (!builtin_text(name)) {
    name = path_from(folder, name);
    if (builtin_text(name)) name = "./" + name;
  }
  return write_changes(scene, base, name, folder);
}

bool is_saved_file(const fs::path& path) {
  return saved_text(path).has_value();
}

void save(const Scene& scene, const std::string& source, const fs::path& path) {
  std::error_code ignored;
  if (fs::exists(path, ignored) && !is_saved_file(path)) {
    throw files::InputError(
        {path.string()},
        "it was written or edited by hand, so it is not saved over; choose another name");
  }
  const std::optional<std::string> earlier =
      builtin_text(source) ? std::nullopt : saved_text(source);
  const std::string original =
      earlier ? original_of(*earlier, fs::path(source).parent_path()) : source;
  const std::optional<Scene> base = load_original(original, path);
  const std::string text = base ? extending(scene, original, *base, path.parent_path())
                                : write_beside(scene, path.parent_path());
  files::write_file(path, stamp(text) + text, files::Replace::any);
}

bool differs(const Scene& scene, const Scene& other) {
  return write_changes(scene, other, "") != write_changes({}, {}, "");
}

}  // namespace impactlab::scene
