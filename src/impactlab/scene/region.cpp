#include "impactlab/scene/region.hpp"

#include <array>

#include "impactlab/scene/fields.hpp"

namespace impactlab::scene {

void describe(Region& region, Fields& fields) {
  static constexpr std::array<std::string_view, 2> kinds{"box", "sphere"};
  const bool is_box = region.kind == Region::Kind::box;
  fields.add(region.kind, {.key = "shape", .help = "A box or a sphere.", .choices = kinds});
  fields.add(region.position, {.key = "position",
                               .unit = "m",
                               .help = "Of its centre.",
                               .range = any_place,
                               .slider = {-10, 10}});
  fields.add(region.rotation, {.key = "rotation",
                               .unit = "°",
                               .help = "About the fixed X, then Y, then Z axes.",
                               .range = {-3600, 3600},
                               .slider = {-180, 180},
                               .used = is_box});
  fields.add(region.size, {.key = "size",
                           .unit = "m",
                           .help = "A box's full lengths.",
                           .range = {1e-4, 1e6},
                           .slider = {0.01, 20},
                           .logarithmic = true,
                           .used = is_box,
                           .uniform = true});
  fields.add(region.radius, {.key = "radius",
                             .unit = "m",
                             .help = "Of a sphere.",
                             .range = {1e-4, 1e6},
                             .slider = {0.01, 20},
                             .logarithmic = true,
                             .used = !is_box});
}

}  // namespace impactlab::scene
