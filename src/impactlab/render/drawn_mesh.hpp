#pragma once

#include <glm/ext/vector_uint4_sized.hpp>
#include <glm/vec2.hpp>

#include <cstdint>
#include <vector>

#include "impactlab/frame/body.hpp"

namespace impactlab::render {

struct DrawnVertex {
  glm::vec3 position;
  glm::vec3 normal;
  glm::vec2 marks{0};  ///< See shaders/surface.glsl.
  std::int32_t body = 0;
  glm::vec2 uv{0};
  glm::u16vec4 color{0xffff};
};

struct DrawnMesh {
  std::vector<DrawnVertex> vertices;
  std::vector<std::uint32_t> indices;
  std::vector<frame::Section> sections;  ///< `dress` makes them cover the indices.

  /// Joins four vertices, given in order round the edge, facing the way their normals do.
  void add_quad(std::uint32_t a, std::uint32_t b, std::uint32_t c, std::uint32_t d);
  void add_triangle(std::uint32_t a, std::uint32_t b, std::uint32_t c);
};

/// What is made of a model before it is drawn.
enum class Dressing : std::uint8_t {
  plain,     ///< Itself; an open mesh also gets a back.
  bevelled,  ///< A box gets narrow bevels, which catch the light and part it from its neighbours.
  glazed,    ///< The narrow faces of a pane are marked, so that glass shows its edges.
  grenade    ///< A grenade that fills its bounds stands in for it.
};

DrawnMesh dress(const frame::Model& model, Dressing dressing);

/// A segmented body with fuse, lever and ring, upright between two corners.
DrawnMesh grenade_mesh(const glm::vec3& low, const glm::vec3& high);

}  // namespace impactlab::render
