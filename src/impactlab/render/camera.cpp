#include "impactlab/render/camera.hpp"

#include <glm/ext/matrix_clip_space.hpp>
#include <glm/ext/matrix_transform.hpp>

#include <algorithm>
#include <cmath>

namespace impactlab::render {
namespace {

constexpr float least_distance = 1e-4F;
constexpr float narrowest_aspect = 1;

float half_height(const Camera& camera) {
  return std::tan(glm::radians(camera.fov) / 2);
}

}  // namespace

float Camera::distance() const {
  return std::max(glm::distance(eye, target), least_distance);
}

glm::vec3 Camera::forward() const {
  const float length = glm::distance(eye, target);
  return length > 0 ? (target - eye) / length : glm::vec3(0, 0, -1);
}

glm::vec3 Camera::right() const {
  const glm::vec3 side = glm::cross(forward(), glm::vec3(0, 1, 0));
  return glm::length(side) > 1e-6F ? glm::normalize(side) : glm::vec3(1, 0, 0);
}

glm::vec3 Camera::up() const {
  return glm::cross(right(), forward());
}

float Camera::near_plane() const {
  // Far from its target, a camera may still stand close to the ground.
  return std::min(distance() / 40, std::max(0.2F, distance() / 500));
}

float Camera::far_plane() const {
  return std::max(distance() * 200, 2000.0F);
}

glm::mat4 Camera::view() const {
  return glm::translate(glm::lookAt(glm::vec3(0), forward(), up()), -eye);
}

glm::mat4 Camera::projection(float aspect) const {
  return glm::perspective(glm::radians(fov), aspect, near_plane(), far_plane());
}

CameraRay Camera::ray(glm::vec2 pixel, glm::vec2 size) const {
  const glm::vec2 slope = (2.0F * pixel - size) / size.y * half_height(*this);
  return {eye, glm::normalize(forward() + slope.x * right() - slope.y * up())};
}

std::optional<glm::vec2> Camera::project(const glm::vec3& point, glm::vec2 size) const {
  const glm::vec3 offset = point - eye;
  const float depth = glm::dot(offset, forward());
  if (!(depth > near_plane())) return std::nullopt;
  const glm::vec2 slope = glm::vec2(glm::dot(offset, right()), -glm::dot(offset, up())) / depth;
  return (slope / half_height(*this) * size.y + size) / 2.0F;
}

float Camera::pixel_size(const glm::vec3& point, float height) const {
  return std::max(glm::dot(point - eye, forward()), near_plane()) * 2 * half_height(*this) / height;
}

Camera Camera::fitted(float aspect) const {
  if (aspect >= narrowest_aspect) return *this;
  return {eye, target, glm::degrees(2 * std::atan(half_height(*this) * narrowest_aspect / aspect))};
}

Camera blend(const Camera& from, const Camera& to, float fraction) {
  return {glm::mix(from.eye, to.eye, fraction), glm::mix(from.target, to.target, fraction),
          glm::mix(from.fov, to.fov, fraction)};
}

}  // namespace impactlab::render
