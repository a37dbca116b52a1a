#pragma once

#include <glm/vec2.hpp>

#include <optional>
#include <span>

#include "impactlab/render/camera.hpp"
#include "impactlab/replay/replay.hpp"
#include "impactlab/ui/display.hpp"
#include "impactlab/ui/lab.hpp"

namespace impactlab::ui {

/// Where the views look from.
struct Viewpoint {
  render::Camera camera;
  render::Camera home;     ///< The scene's own.
  std::string follow;      ///< The body that the camera keeps its place beside.
  bool centering = false;  ///< The camera glides until that body is in the middle.
};

/// Angles are in radians, to the right and downwards as the mouse moves.
void orbit(render::Camera& camera, glm::vec2 angles);
void look_around(render::Camera& camera, glm::vec2 angles);
/// So that what lies at the target stays under the mouse, in a view `height` pixels high.
void pan(render::Camera& camera, glm::vec2 pixels, float height);
/// Scales the camera's distance from `center`, which keeps its place in the picture.
void zoom(render::Camera& camera, const glm::vec3& center, float factor);
/// `way` is to the right, up and forwards, in units of the distance to the target.
void fly(render::Camera& camera, const glm::vec3& way);

/// From the same side, at the distance that shows all that moves.
render::Camera framing(const render::Camera& camera, const frame::Frame& frame);
/// The same for a box.
render::Camera framing(render::Camera camera, const glm::vec3& low, const glm::vec3& high);

/// Moves the camera with the body that it follows, or along a replay's path until the user takes
/// it over.
class CameraRig {
 public:
  CameraRig(const Lab& lab, Viewpoint& viewpoint, const Display& display)
      : lab_(lab), viewpoint_(viewpoint), display_(display) {}

  void update();

 private:
  const Lab& lab_;
  Viewpoint& viewpoint_;
  const Display& display_;
  std::uint64_t opening_ = 0;
  std::string followed_;
  std::optional<glm::vec3> last_place_;
  std::optional<render::Camera> on_path_;  ///< Where the replay's path last put it.
};

}  // namespace impactlab::ui
