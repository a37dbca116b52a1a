#include "impactlab/scene/heightfield.hpp"

#include <fmt/core.h>

#include "impactlab/scene/fields.hpp"
#include "impactlab/scene/validation.hpp"

namespace impactlab::scene {

void describe(Heightfield& field, bool used, Fields& fields) {
  fields.add(field.heights, {.key = "heights",
                             .unit = "m",
                             .help = "Of a height field, above `position`: a list along Z of rows "
                                     "along X. The grid is centred on `position` in X and Z.",
                             .range = {-1e5, 1e5},
                             .used = used,
                             .is_shape = true});
  fields.add(field.spacing,
             {.key = "spacing",
              .unit = "m",
              .help = "Between a height field's points along X and Z, or one number for both.",
              .range = {1e-3, 1e5},
              .slider = {0.05, 20},
              .logarithmic = true,
              .used = used,
              .is_shape = true,
              .uniform = true});
}

std::optional<Problem> find_problem(const Heightfield& field) {
  if (field.heights.empty())
    return Problem{"shape", "a height field needs heights, such as [[0, 0], [0, 1]]"};
  for (int row = 1; row < field.rows(); ++row) {
    if (std::ssize(field.heights[row]) == field.columns()) continue;
    return Problem{"heights",
                   fmt::format("all rows must be as long as row 0, which has {}; row {} has {}",
                               field.columns(), row, field.heights[row].size())};
  }
  if (field.rows() < 2 || field.columns() < 2)
    return Problem{"heights", "it needs at least two rows of two"};
  const glm::dvec2 cells(field.columns() - 1, field.rows() - 1);
  if (2 * cells.x * cells.y > static_cast<double>(max_triangles)) {
    return Problem{"heights", fmt::format("they make {} triangles, more than the limit of {}",
                                          2 * cells.x * cells.y, max_triangles)};
  }
  const glm::dvec2 reach = cells * field.spacing / 2.0;
  if (std::max(reach.x, reach.y) > any_place.high)
    return Problem{"spacing", "the field reaches over 1,000 km from its centre"};
  return std::nullopt;
}

geometry::TriangleMesh mesh_of(const Heightfield& field) {
  const int row = field.columns();
  const glm::dvec2 middle = glm::dvec2(row - 1, field.rows() - 1) / 2.0;
  geometry::TriangleMesh mesh;
  mesh.vertices.reserve(field.heights.size() * row);
  mesh.triangles.reserve(2 * field.heights.size() * row);
  for (int z = 0; z < field.rows(); ++z) {
    for (int x = 0; x < row; ++x) {
      const glm::dvec2 point = (glm::dvec2(x, z) - middle) * field.spacing;
      mesh.vertices.emplace_back(point.x, field.heights[z].at(x), point.y);
      if (x + 1 == row || z + 1 == field.rows()) continue;
      const int corner = z * row + x;
      mesh.triangles.emplace_back(corner, corner + row, corner + 1);
      mesh.triangles.emplace_back(corner + 1, corner + row, corner + row + 1);
    }
  }
  return mesh;
}

}  // namespace impactlab::scene
