#include "impactlab/scene/direction.hpp"

#include "impactlab/scene/fields.hpp"
#include "impactlab/scene/validation.hpp"

namespace impactlab::scene {

void describe(Camera& camera, Fields& fields) {
  fields.add(camera.position, {.key = "position",
                               .unit = "m",
                               .help = "Where the eye is. By default it frames the moving bodies.",
                               .live = true});
  fields.add(camera.target,
             {.key = "target", .unit = "m", .help = "The point that it looks at.", .live = true});
  fields.add(camera.fov, {.key = "fov",
                          .unit = "°",
                          .help = "The vertical field of view.",
                          .range = {5, 120},
                          .live = true});
  fields.add(camera.follow, {.key = "follow", .help = "A body to move along with.", .live = true});
}

void describe(Direction& direction, Fields& fields) {
  fields.table(direction.camera, "camera", "The view that the scene opens with.");
}

std::optional<Problem> find_problem(const Direction& direction, const Scene& scene) {
  if (direction.camera.follow.empty()) return std::nullopt;
  return find_missing_body(scene, "camera.follow", direction.camera.follow);
}

}  // namespace impactlab::scene
