#include "impactlab/scene/terrain.hpp"

#include <array>
#include <numbers>

#include "impactlab/geometry/random.hpp"
#include "impactlab/scene/fields.hpp"

namespace impactlab::scene {
namespace {

/// A sum of plane waves that run in different directions. Their lengths differ too, so that no
/// pattern shows.
class Hills {
 public:
  explicit Hills(const Terrain& terrain) : height_(terrain.height) {
    using std::numbers::pi;
    geometry::Random random(terrain.seed, "terrain");
    double heading = random.uniform(0, pi);
    for (Wave& wave : waves_) {
      heading += random.uniform(0.7, 1.3) * pi / wave_count;
      const double length = terrain.wavelength * random.uniform(0.7, 1.3);
      wave = {glm::dvec2(std::cos(heading), std::sin(heading)) * (2 * pi / length),
              random.uniform(0, 2 * pi)};
    }
  }

  double height_at(const glm::dvec2& point) const {
    double sum = 0;
    for (const Wave& wave : waves_) sum += std::sin(glm::dot(wave.vector, point) + wave.phase);
    return height_ * sum / wave_count;
  }

 private:
  static constexpr int wave_count = 4;
  struct Wave {
    glm::dvec2 vector{0};  ///< rad/m.
    double phase = 0;
  };

  double height_;
  std::array<Wave, wave_count> waves_;
};

}  // namespace

void describe(Terrain& terrain, Fields& fields) {
  fields.add(terrain.size, {.key = "size",
                            .unit = "m",
                            .help = "The extents along X and Z, or one number for both.",
                            .range = {1e-3, 1e5},
                            .slider = {1, 1000},
                            .logarithmic = true,
                            .uniform = true});
  fields.add(terrain.cells,
             {.key = "cells",
              .help = "Along X and Z, or one number for both. Each is two triangles.",
              .range = {1, 1e5},
              .slider = {1, 400},
              .uniform = true});
  fields.add(terrain.height, {.key = "height",
                              .unit = "m",
                              .help = "No hill rises more than this above `position`, and no "
                                      "hollow sinks more below it.",
                              .range = {0, 1e4},
                              .slider = {0, 10}});
  fields.add(terrain.wavelength, {.key = "wavelength",
                                  .unit = "m",
                                  .help = "About how far it is from one hill to the next.",
                                  .range = {1e-3, 1e5},
                                  .slider = {1, 200},
                                  .logarithmic = true});
}

geometry::TriangleMesh mesh_of(const Terrain& terrain) {
  const Hills hills(terrain);
  const int row = terrain.cells.x + 1;
  geometry::TriangleMesh mesh;
  mesh.triangles.reserve(terrain.triangle_count());
  for (int z = 0; z <= terrain.cells.y; ++z) {
    for (int x = 0; x < row; ++x) {
      const glm::dvec2 point = (glm::dvec2(x, z) / glm::dvec2(terrain.cells) - 0.5) * terrain.size;
      mesh.vertices.emplace_back(point.x, hills.height_at(point), point.y);
      if (x == terrain.cells.x || z == terrain.cells.y) continue;
      const int corner = z * row + x;
      mesh.triangles.emplace_back(corner, corner + row, corner + 1);
      mesh.triangles.emplace_back(corner + 1, corner + row, corner + row + 1);
    }
  }
  return mesh;
}

}  // namespace impactlab::scene
