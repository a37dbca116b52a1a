#pragma once

#include <assimp/matrix4x4.h>

#include <optional>

#include "impactlab/scene/mesh_file.hpp"

// The readers of each format. They run in a process of their own, and throw std::runtime_error with
// the cause. An image that lies in another file is left with that file's name and no bytes.

namespace impactlab::scene::mesh {

using Matrix = aiMatrix4x4t<double>;

glm::dmat4 to_glm(const Matrix& matrix);

/// Gathers a file's nodes, and holds them to the limit on triangles.
class NodeCollector {
 public:
  explicit NodeCollector(MeshFile& file) : file_(file) {}

  /// The primitives are in the node's own frame. Only the vertices that they use are kept.
  void add(std::string name, std::string parent, const Matrix& transform,
           const std::vector<MeshPrimitive>& primitives);

 private:
  MeshFile& file_;
  std::size_t triangles_ = 0;
};

/// Nothing for what only Assimp reads: glTF 1, and meshes that Draco has compressed.
std::optional<MeshFile> read_gltf(const std::filesystem::path& path);

frame::AlphaMode alpha_mode_named(std::string_view name);

MeshFile read_with_assimp(const std::filesystem::path& path);

/// The file that a mesh in `folder` means by `name`, which may be percent-encoded, in another
/// letter case, or a path on the artist's machine.
std::optional<std::filesystem::path> locate(const std::filesystem::path& folder, std::string name);

std::string percent_decoded(std::string_view text);

/// The whole of a regular file of at most `max_mesh_bytes`.
std::string read_bytes(const std::filesystem::path& path);

/// Replaces each image by a PNG or JPEG file, or else drops it with a warning.
void load_images(MeshFile& file, const std::filesystem::path& folder);

}  // namespace impactlab::scene::mesh
