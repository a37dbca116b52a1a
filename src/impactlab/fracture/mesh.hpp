#pragma once

#include <array>
#include <cstdint>
#include <vector>

namespace impactlab::fracture {

struct Vertex {
  std::array<float, 3> position{};
  std::array<float, 3> normal{};
  /// The triangle of the asset's mesh that it lies on, from which a game can interpolate its own
  /// attributes. For an asset from a shape it is 0, and on a face that breaking laid bare, -1.
  int triangle = 0;

  bool inner() const { return triangle < 0; }
};

/// A surface to draw, in the asset's frame.
struct Mesh {
  std::vector<Vertex> vertices;
  std::vector<std::uint32_t> indices;  ///< Three to a triangle, anticlockwise from outside.
};

}  // namespace impactlab::fracture
