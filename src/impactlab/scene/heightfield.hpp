#pragma once

#include <glm/vec2.hpp>

#include <optional>
#include <vector>

#include "impactlab/geometry/mesh.hpp"

namespace impactlab::scene {

struct Fields;
struct Problem;

/// The keys of `shape = "heightfield"`.
struct Heightfield {
  std::vector<std::vector<double>> heights;  ///< `[z][x]`.
  glm::dvec2 spacing{1};                     ///< Along X and Z.

  int columns() const { return heights.empty() ? 0 : static_cast<int>(heights.front().size()); }
  int rows() const { return static_cast<int>(heights.size()); }
};

void describe(Heightfield& field, bool used, Fields& fields);
std::optional<Problem> find_problem(const Heightfield& field);

/// Centred in X and Z, with each cell cut as `btHeightfieldTerrainShape` cuts it by default.
geometry::TriangleMesh mesh_of(const Heightfield& field);

}  // namespace impactlab::scene
