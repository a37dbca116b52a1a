#include <glm/gtc/constants.hpp>

#include <algorithm>
#include <array>
#include <cmath>
#include <span>

#include "impactlab/render/drawn_mesh.hpp"

// The grenade is modelled with a radius of 1, its shell from y = -1 to 1 and its fuse above.
namespace impactlab::render {
namespace {

constexpr float fuse_top = 1.52F;

// The values of `marks.y` in shaders/materials/grenade.glsl.
constexpr float groove = -1;
constexpr float paint = 0;
constexpr float steel = 1;
constexpr float band = 2;

/// A grid of `columns` by `rows` quads over the vertices that `at(u, v)` gives for 0 to 1.
void add_patch(DrawnMesh& mesh, unsigned columns, unsigned rows, const auto& at) {
  const auto first = static_cast<std::uint32_t>(mesh.vertices.size());
  for (unsigned row = 0; row <= rows; ++row) {
    for (unsigned column = 0; column <= columns; ++column) {
      const glm::vec2 share = glm::vec2(column, row) / glm::vec2(columns, rows);
      mesh.vertices.push_back(at(share.x, share.y));
      const std::uint32_t last = first + row * (columns + 1) + column;
      if (row > 0 && column > 0)
        mesh.add_quad(last, last - 1, last - columns - 2, last - columns - 1);
    }
  }
}

glm::vec3 on_sphere(float longitude, float latitude) {
  return {std::cos(latitude) * std::cos(longitude), std::sin(latitude),
          std::cos(latitude) * std::sin(longitude)};
}

/// One raised segment of the shell, between two corners given as longitude and latitude.
void add_segment(DrawnMesh& mesh, glm::vec2 from, glm::vec2 to) {
  constexpr float slope = 0.17F;  // of the segment's width, on each side
  constexpr float groove_radius = 0.9F;
  const auto first = static_cast<std::uint32_t>(mesh.vertices.size());
  const glm::vec2 middle = (from + to) / 2.0F;
  const glm::vec3 outward = on_sphere(middle.x, middle.y);
  for (const glm::vec2 corner : {from, glm::vec2(to.x, from.y), to, glm::vec2(from.x, to.y)}) {
    const glm::vec2 inner = glm::mix(corner, middle, 2 * slope);
    const glm::vec3 foot = on_sphere(corner.x, corner.y);
    const glm::vec3 top = on_sphere(inner.x, inner.y);
    const glm::vec3 flank = glm::normalize(outward + glm::normalize(foot - outward));
    mesh.vertices.push_back({foot * groove_radius, flank, {0, groove}});
    mesh.vertices.push_back({top * 1.01F, top, {0, paint}});
  }
  mesh.add_quad(first + 1, first + 3, first + 5, first + 7);
  for (unsigned side = 0; side < 8; side += 2) {
    const unsigned next = (side + 2) % 8;
    mesh.add_quad(first + side, first + next, first + next + 1, first + side + 1);
  }
}

/// Turns a line, from its lower or outer end to the other as radius and height, about the axis.
void add_turned(DrawnMesh& mesh, glm::vec2 from, glm::vec2 to, float part) {
  const glm::vec2 normal = glm::normalize(glm::vec2(to.y - from.y, from.x - to.x));
  add_patch(mesh, 10, 1, [&](float u, float v) {
    const glm::vec3 out = on_sphere(glm::two_pi<float>() * u, 0);
    const glm::vec2 point = glm::mix(from, to, v);
    const glm::vec3 up{0, 1, 0};
    return DrawnVertex{out * point.x + up * point.y, out * normal.x + up * normal.y, {0, part}};
  });
}

/// A bent strip of sheet steel, from the top of the fuse down the side.
void add_lever(DrawnMesh& mesh) {
  constexpr std::array<glm::vec2, 7> spine{{{-0.32F, 1.36F},
                                            {-0.28F, fuse_top},
                                            {0.3F, fuse_top},
                                            {0.62F, 1.12F},
                                            {0.95F, 0.55F},
                                            {1.06F, 0},
                                            {1.0F, -0.45F}}};
  constexpr float half_width = 0.17F;
  constexpr float thickness = 0.07F;
  for (std::size_t i = 0; i + 1 < spine.size(); ++i) {
    const glm::vec2 along = glm::normalize(spine.at(i + 1) - spine.at(i));
    const glm::vec3 out{-along.y, along.x, 0};
    const auto point = [&](float u) {
      return glm::vec3(glm::mix(spine.at(i), spine.at(i + 1), u), 0);
    };
    for (const float side : {-1.0F, 1.0F}) {
      const glm::vec3 across{0, 0, side};
      add_patch(mesh, 1, 1, [&](float u, float v) {
        return DrawnVertex{point(u) + across * half_width * (2 * v - 1), out * side, {0, steel}};
      });
      add_patch(mesh, 1, 1, [&](float u, float v) {
        return DrawnVertex{
            point(u) + across * half_width - out * thickness * v, across, {0, steel}};
      });
    }
  }
}

void add_ring(DrawnMesh& mesh) {
  constexpr glm::vec3 centre{-0.3F, 1.08F, 0.5F};
  const glm::vec3 across = glm::normalize(glm::vec3(1, 0, 0.35F));
  const glm::vec3 axis = glm::normalize(glm::cross(across, glm::vec3(0, 1, -0.6F)));
  add_patch(mesh, 14, 4, [&](float u, float v) {
    const glm::vec3 out = glm::angleAxis(glm::two_pi<float>() * u, axis) * across;
    const glm::vec3 normal =
        std::cos(glm::two_pi<float>() * v) * out + std::sin(glm::two_pi<float>() * v) * axis;
    return DrawnVertex{centre + 0.33F * out + 0.04F * normal, normal, {0, steel}};
  });
}

DrawnMesh upright_grenade() {
  constexpr glm::ivec2 segments{10, 5};
  constexpr glm::vec2 start{0, -1.2F};
  const glm::vec2 step = glm::vec2(glm::two_pi<float>(), 2.2F) / glm::vec2(segments);
  DrawnMesh mesh;
  for (int row = 0; row < segments.y; ++row) {
    for (int column = 0; column < segments.x; ++column) {
      const glm::vec2 from = start + step * glm::vec2(column, row);
      add_segment(mesh, from, from + step);
    }
  }
  add_turned(mesh, {0, -1}, {0.3F, -0.99F}, paint);
  add_turned(mesh, {0.3F, -0.99F}, {0.36F, -0.8F}, paint);
  add_turned(mesh, {0.53F, 0.72F}, {0.4F, 0.98F}, band);
  add_turned(mesh, {0.4F, 0.98F}, {0.25F, 1.02F}, paint);
  add_turned(mesh, {0.25F, 1.02F}, {0.27F, 1.48F}, steel);
  add_turned(mesh, {0.27F, 1.48F}, {0, 1.49F}, steel);
  add_lever(mesh);
  add_ring(mesh);
  return mesh;
}

}  // namespace

DrawnMesh grenade_mesh(const glm::vec3& low, const glm::vec3& high) {
  const glm::vec3 half = glm::max((high - low) / 2.0F, 1e-6F);
  // In squat bounds the shell stays nearly round, and the fuse stands out of them.
  const float shell =
      std::max(2 * half.y / (1 + fuse_top), 0.95F * std::min({half.x, half.y, half.z}));
  const glm::vec3 scale{half.x, shell, half.z};
  const glm::vec3 centre = low + scale;
  DrawnMesh mesh = upright_grenade();
  for (DrawnVertex& vertex : mesh.vertices) {
    vertex.position = centre + vertex.position * scale;
    vertex.normal = glm::normalize(vertex.normal / scale);
  }
  return mesh;
}

}  // namespace impactlab::render
