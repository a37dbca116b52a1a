#include "impactlab/render/solids.hpp"

#include <glm/gtc/constants.hpp>

#include <cmath>
#include <stdexcept>
#include <string>

namespace impactlab::render {
namespace {

// These make solids in the unit cube about the Y axis, from y = 0 up.

void add_flat(DrawnMesh& mesh, const std::vector<glm::vec3>& corners) {
  const glm::vec3 normal = glm::cross(corners[1] - corners[0], corners[2] - corners[0]);
  const auto first = static_cast<std::uint32_t>(mesh.vertices.size());
  for (const glm::vec3& corner : corners) mesh.vertices.push_back({corner, normal});
  for (std::uint32_t k = 2; k < corners.size(); ++k)
    mesh.add_triangle(first, first + k - 1, first + k);
}

/// An outline, anticlockwise as seen from +X, drawn out along X.
DrawnMesh prism(const std::vector<glm::vec2>& outline_zy) {
  DrawnMesh mesh;
  std::vector<glm::vec3> near;
  std::vector<glm::vec3> far;
  for (std::size_t i = 0; i < outline_zy.size(); ++i) {
    const glm::vec2 a = outline_zy[i];
    const glm::vec2 b = outline_zy[(i + 1) % outline_zy.size()];
    add_flat(mesh, {{0.5F, a.y, a.x}, {-0.5F, a.y, a.x}, {-0.5F, b.y, b.x}, {0.5F, b.y, b.x}});
    near.emplace_back(0.5F, a.y, a.x);
    far.emplace(far.begin(), -0.5F, a.y, a.x);
  }
  add_flat(mesh, near);
  add_flat(mesh, far);
  return mesh;
}

/// Turns an outline about Y. Each of its points is a radius, a height and that normal's two parts.
DrawnMesh lathe(const std::vector<glm::vec4>& outline, int sides, float roughness,
                geometry::Random& random) {
  DrawnMesh mesh;
  const auto count = static_cast<std::uint32_t>(sides);
  for (const glm::vec4& point : outline) {
    for (std::uint32_t side = 0; side < count; ++side) {
      const float angle =
          glm::two_pi<float>() * static_cast<float>(side) / static_cast<float>(count);
      const glm::vec3 way{std::cos(angle), 0, std::sin(angle)};
      const glm::vec3 lump = glm::vec3(random.in_cube()) * roughness * point.x;
      mesh.vertices.push_back({way * point.x + glm::vec3(0, point.y, 0) + lump,
                               way * point.z + glm::vec3(0, point.w, 0) + lump});
    }
  }
  for (std::uint32_t row = 0; row + 1 < outline.size(); ++row) {
    for (std::uint32_t side = 0; side < count; ++side) {
      const std::uint32_t a = row * count + side;
      const std::uint32_t b = row * count + (side + 1) % count;
      if (outline[row].x > 0) mesh.add_triangle(a, b, b + count);
      if (outline[row + 1].x > 0) mesh.add_triangle(a, b + count, a + count);
    }
  }
  return mesh;
}

DrawnMesh unit_solid(std::string_view shape, float taper, int sides, geometry::Random& random) {
  if (shape == "box") return prism({{0.5F, 0}, {-0.5F, 0}, {-0.5F * taper, 1}, {0.5F * taper, 1}});
  if (shape == "roof") return prism({{0.5F, 0}, {-0.5F, 0}, {0, 1}});
  DrawnMesh mesh;
  if (shape == "pane") {
    add_flat(mesh, {{-0.5F, 0, 0}, {0.5F, 0, 0}, {0.5F, 1, 0}, {-0.5F, 1, 0}});
  } else if (shape == "patch") {
    add_flat(mesh, {{-0.5F, 0, 0.5F}, {0.5F, 0, 0.5F}, {0.5F, 0, -0.5F}, {-0.5F, 0, -0.5F}});
  } else if (shape == "cylinder") {
    const float lean = (1 - taper) / 2;
    mesh =
        lathe({{0.5F, 0, 1, lean}, {taper / 2, 1, 1, lean}}, sides, taper == 0 ? 0.14F : 0, random);
    std::vector<glm::vec3> lid(taper > 0 ? sides : 0);
    for (std::size_t i = 0; i < lid.size(); ++i) lid[i] = mesh.vertices[2 * sides - 1 - i].position;
    if (!lid.empty()) add_flat(mesh, lid);
  } else if (shape == "blob") {
    const int rows = sides / 2;
    std::vector<glm::vec4> outline(rows + 1);
    for (int row = 0; row <= rows; ++row) {
      const float angle = glm::pi<float>() * static_cast<float>(row) / static_cast<float>(rows);
      const float radius = row % rows == 0 ? 0 : std::sin(angle);
      outline[row] = {radius / 2, (1 - std::cos(angle)) / 2, radius, -std::cos(angle)};
    }
    mesh = lathe(outline, sides, 1.2F / static_cast<float>(sides), random);
  } else {
    throw std::logic_error("no solid is named " + std::string(shape));
  }
  return mesh;
}

}  // namespace

DrawnMesh solid_mesh(std::string_view shape, const glm::vec3& size, float taper, int sides,
                     geometry::Random& random) {
  DrawnMesh mesh = unit_solid(shape, taper, sides, random);
  for (DrawnVertex& vertex : mesh.vertices) {
    vertex.position *= size;
    vertex.normal = glm::normalize(vertex.normal / glm::max(size, 1e-3F));
  }
  return mesh;
}

}  // namespace impactlab::render
