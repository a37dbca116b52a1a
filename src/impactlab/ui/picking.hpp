#pragma once

#include <limits>
#include <optional>

#include "impactlab/frame/frame.hpp"
#include "impactlab/render/camera.hpp"

namespace impactlab::ui {

struct Hit {
  frame::BodyId body = frame::no_body;
  glm::vec3 point{0};
  glm::vec3 normal{0, 1, 0};  ///< Towards the ray's origin.
  float distance = 0;
};

/// The nearest drawn surface along a ray, within `reach` metres.
std::optional<Hit> pick(const frame::Frame& frame, const render::CameraRay& ray,
                        float reach = std::numeric_limits<float>::infinity());
std::optional<Hit> pick(const frame::Body& body, const render::CameraRay& ray, float reach);

/// The same, but a moving body that the ray misses by less than `slack` radians wins over scenery,
/// so that small things can be caught.
std::optional<Hit> pick_near(const frame::Frame& frame, const render::CameraRay& ray, float slack);

}  // namespace impactlab::ui
