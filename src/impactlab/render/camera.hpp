#pragma once

#include <glm/mat4x4.hpp>
#include <glm/vec2.hpp>
#include <glm/vec3.hpp>

#include <optional>

namespace impactlab::render {

struct CameraRay {
  glm::vec3 origin{0};
  glm::vec3 direction{0, 0, -1};  ///< Of unit length.
};

/// A perspective camera that keeps Y up. Pixels count from the top left of a view of `size`.
struct Camera {
  glm::vec3 eye{5, 3, 7};
  glm::vec3 target{0, 1, 0};  ///< Its distance also sets the clip planes and the shadows' reach.
  float fov = 40;             ///< From top to bottom, in degrees.

  float distance() const;
  glm::vec3 forward() const;
  glm::vec3 right() const;
  glm::vec3 up() const;
  float near_plane() const;
  float far_plane() const;

  glm::mat4 view() const;
  glm::mat4 projection(float aspect) const;

  CameraRay ray(glm::vec2 pixel, glm::vec2 size) const;
  /// Nothing for a point behind the camera. The pixel may lie outside the view.
  std::optional<glm::vec2> project(const glm::vec3& point, glm::vec2 size) const;
  /// How many metres a pixel covers at `point`, in a view that is `height` pixels high.
  float pixel_size(const glm::vec3& point, float height) const;

  /// The camera for a view of another shape: if that is taller than wide, the field of view grows
  /// so that the sides of the action stay in the picture.
  Camera fitted(float aspect) const;

  bool operator==(const Camera&) const = default;
};

Camera blend(const Camera& from, const Camera& to, float fraction);

}  // namespace impactlab::render
