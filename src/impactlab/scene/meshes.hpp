#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "impactlab/scene/ignored.hpp"
#include "impactlab/scene/reader.hpp"
#include "impactlab/scene/scene.hpp"

namespace impactlab::scene {

/// Makes what the keys of a scene's meshes call for, reading each file at most once and only if
/// they have changed. A problem's key is relative to the top level.
class MeshResolver {
 public:
  /// `files_read` receives the files, even on failure.
  explicit MeshResolver(std::vector<std::filesystem::path>* files_read);
  ~MeshResolver();
  MeshResolver(const MeshResolver&) = delete;
  MeshResolver& operator=(const MeshResolver&) = delete;

  /// Gives each split body its nodes, and those their keys.
  std::optional<Problem> split(Scene& scene, const Origins& origins);
  /// Gives each mesh its vertices, triangles, parts and art.
  std::optional<Problem> resolve(Scene& scene);

 private:
  class State;
  std::unique_ptr<State> state_;
};

/// What could not be read from the mesh files, and which were scaled by their own units; each once.
std::vector<IgnoredKey> mesh_warnings(const Scene& scene);

/// The scene with each mesh but terrains as plain vertices, triangles and parts, so that it needs
/// no other file.
Scene with_meshes_inline(Scene scene);

/// The scene without what loading would make again, and with files named relative to `folder`.
Scene with_meshes_by_file(Scene scene, const std::filesystem::path& folder);

/// How a file in `folder` names `path`: relatively, unless they share only the root.
std::string path_from(const std::filesystem::path& folder, const std::filesystem::path& path);

/// A sentence, if the body's mesh file is so large that it is likely to be in centimetres.
std::optional<std::string> unit_hint(const Body& body);

}  // namespace impactlab::scene
