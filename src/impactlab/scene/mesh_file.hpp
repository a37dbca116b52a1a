#pragma once

#include <glm/mat4x4.hpp>
#include <glm/vec2.hpp>

#include <array>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "impactlab/frame/art.hpp"

namespace impactlab::scene {

enum class UpAxis : std::uint8_t { x, y, z };

inline constexpr std::array<std::string_view, 6> mesh_extensions{".obj", ".gltf", ".glb",
                                                                 ".fbx", ".stl",  ".ply"};
inline constexpr std::uintmax_t max_mesh_bytes = std::uintmax_t{1} << 30U;

/// Triangles of one material, where their node puts them, in the file's own units and axes.
struct MeshPrimitive {
  std::vector<glm::dvec3> positions;
  // Each of these is empty, or as long as `positions`.
  std::vector<glm::vec3> normals;
  std::vector<glm::vec2> uvs;
  std::vector<glm::vec4> colors;
  std::vector<glm::ivec3> triangles;
  int material = -1;  ///< Its place among the file's, if it has one.
};

struct MeshNode {
  std::string name;
  std::string parent;       ///< The name of the node above it.
  glm::dmat4 transform{1};  ///< From its own frame to the file's.
  std::vector<MeshPrimitive> primitives;
};

struct MeshFile {
  std::vector<MeshNode> nodes;  ///< Those that have triangles, parents first.
  std::vector<std::shared_ptr<const frame::PbrMaterial>> materials;
  // As the file declares them; only FBX does.
  UpAxis up = UpAxis::y;
  bool upside_down = false;
  double unit = 1;  ///< In metres.
  /// Whether its nodes' own axes have Y up as well, as those of glTF do.
  bool upright_nodes = false;
  std::vector<std::string> companions;  ///< The other files that went into it.
  std::vector<std::string> warnings;    ///< What could not be read, such as a missing texture.
};

/// Whether its extension is that of OBJ, glTF, GLB, FBX, STL or PLY.
bool is_mesh_file(const std::filesystem::path& path);

/// Throws files::InputError, naming the file, if it is missing, damaged, empty or too large.
MeshFile read_mesh(const std::filesystem::path& path);

}  // namespace impactlab::scene
