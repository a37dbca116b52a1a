#include "impactlab/scene/projectile.hpp"

#include "impactlab/scene/fields.hpp"

namespace impactlab::scene {

void describe(Projectile& projectile, Fields& fields) {
  fields.add(projectile.position, {.key = "position", .unit = "m", .help = "Where it starts."});
}

void describe(Air& air, Fields& fields) {
  fields.add(air.wind, {.key = "wind", .unit = "m/s", .help = "The air's velocity.", .live = true});
}

std::optional<Problem> find_problem(const Projectile&, const Scene&) {
  return std::nullopt;
}

}  // namespace impactlab::scene
