#pragma once

#include <array>
#include <cstdint>
#include <filesystem>
#include <string_view>
#include <vector>

#include "impactlab/geometry/mesh.hpp"

namespace impactlab::scene {

enum class UpAxis : std::uint8_t { x, y, z };

inline constexpr std::array<std::string_view, 6> mesh_extensions{".obj", ".gltf", ".glb",
                                                                 ".fbx", ".stl",  ".ply"};
inline constexpr std::uintmax_t max_mesh_bytes = std::uintmax_t{1} << 30U;

struct MeshFile {
  /// All of its parts, each where its node puts it, in the file's own units and axes. Corners that
  /// coincide are one vertex.
  geometry::TriangleMesh mesh;
  UpAxis up = UpAxis::y;                          ///< As the file declares it; only FBX does.
  std::vector<std::filesystem::path> companions;  ///< The other files that went into it.
};

/// Whether its extension is that of OBJ, glTF, GLB, FBX, STL or PLY.
bool is_mesh_file(const std::filesystem::path& path);

/// Throws files::InputError, naming the file, if it is missing, damaged, empty or too large.
MeshFile read_mesh(const std::filesystem::path& path);

}  // namespace impactlab::scene
