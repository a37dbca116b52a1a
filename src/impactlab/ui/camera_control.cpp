#include "impactlab/ui/camera_control.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

#include "impactlab/record/framing.hpp"
#include "impactlab/ui/display.hpp"
#include "impactlab/ui/lab.hpp"

namespace impactlab::ui {
namespace {

constexpr float steepest_pitch = 1.55F;
constexpr float least_distance = 0.02F;
constexpr float greatest_distance = 20'000;
constexpr double glide_time = 0.12;  // s

/// `offset` turned about Y and towards it, stopping short of the poles.
glm::vec3 turned(const glm::vec3& offset, glm::vec2 angles) {
  const float length = glm::length(offset);
  if (!(length > 0)) return offset;
  const float yaw = std::atan2(offset.x, offset.z) - angles.x;
  const float pitch = std::clamp(std::asin(std::clamp(offset.y / length, -1.0F, 1.0F)) + angles.y,
                                 -steepest_pitch, steepest_pitch);
  return length * glm::vec3(std::sin(yaw) * std::cos(pitch), std::sin(pitch),
                            std::cos(yaw) * std::cos(pitch));
}

void shift(render::Camera& camera, const glm::vec3& way) {
  camera.eye += way;
  camera.target += way;
}

render::Camera along(std::span<const replay::CameraSample> path, double time) {
  const auto camera = [](const replay::CameraSample& at) {
    return render::Camera{at.eye, at.target, at.fov};
  };
  const auto next = std::ranges::lower_bound(path, time, {}, &replay::CameraSample::time);
  if (next == path.begin()) return camera(path.front());
  if (next == path.end()) return camera(path.back());
  const replay::CameraSample& before = *std::prev(next);
  return render::blend(camera(before), camera(*next),
                       static_cast<float>((time - before.time) / (next->time - before.time)));
}

}  // namespace

void orbit(render::Camera& camera, glm::vec2 angles) {
  camera.eye = camera.target + turned(camera.eye - camera.target, angles);
}

void look_around(render::Camera& camera, glm::vec2 angles) {
  camera.target = camera.eye - turned(camera.eye - camera.target, angles);
}

void pan(render::Camera& camera, glm::vec2 pixels, float height) {
  shift(camera, (camera.up() * pixels.y - camera.right() * pixels.x) *
                    camera.pixel_size(camera.target, height));
}

void zoom(render::Camera& camera, const glm::vec3& center, float factor) {
  const float distance = camera.distance();
  factor = std::clamp(distance * factor, least_distance, greatest_distance) / distance;
  camera.eye = center + (camera.eye - center) * factor;
  camera.target = center + (camera.target - center) * factor;
}

void fly(render::Camera& camera, const glm::vec3& way) {
  shift(camera, (camera.right() * way.x + glm::vec3(0, way.y, 0) + camera.forward() * way.z) *
                    camera.distance());
}

render::Camera framing(const render::Camera& camera, const frame::Frame& frame) {
  glm::vec3 low(std::numeric_limits<float>::max());
  glm::vec3 high = -low;
  const auto include = [&](const glm::vec3& from, const glm::vec3& to) {
    low = glm::min(low, from);
    high = glm::max(high, to);
  };
  for (const frame::Body& body : frame.bodies) {
    if (body.info->type != frame::BodyType::fixed) include(body.low, body.high);
  }
  for (const frame::Projectile& projectile : frame.projectiles) {
    include(projectile.position - 2.0, projectile.position + 2.0);
  }
  if (low.x > high.x) {
    for (const frame::Body& body : frame.bodies) {
      if (!record::is_ground(body)) include(body.low, body.high);
    }
  }
  return low.x > high.x ? camera : framing(camera, low, high);
}

render::Camera framing(render::Camera camera, const glm::vec3& low, const glm::vec3& high) {
  const float radius = std::max(glm::distance(low, high) / 2, least_distance);
  const glm::vec3 back = -camera.forward();
  camera.target = (low + high) / 2.0F;
  camera.eye = camera.target + back * radius * 1.15F / std::sin(glm::radians(camera.fov) / 2);
  return camera;
}

void CameraRig::update() {
  const session::Session& session = lab_.session();
  if (std::exchange(opening_, lab_.openings()) != lab_.openings()) {
    last_place_.reset();
    on_path_.reset();
    if (!session.camera_path().empty()) on_path_ = viewpoint_.camera;
  }
  if (on_path_ && session.is_replay() && viewpoint_.camera == *on_path_ && !viewpoint_.centering) {
    on_path_ = viewpoint_.camera = along(session.camera_path(), session.time());
    return;
  }
  on_path_.reset();

  if (std::exchange(followed_, viewpoint_.follow) != viewpoint_.follow) last_place_.reset();
  const std::optional<glm::vec3> found =
      viewpoint_.follow.empty() ? std::nullopt : record::locate(lab_.frame(0), viewpoint_.follow);
  if (!found) {
    viewpoint_.centering = false;
    return;
  }
  const glm::vec3 place = *found;
  shift(viewpoint_.camera, place - last_place_.value_or(place));
  last_place_ = place;
  if (viewpoint_.centering) {
    const glm::vec3 way = place - viewpoint_.camera.target;
    shift(viewpoint_.camera,
          way * static_cast<float>(1 - std::exp(-display_.frame_time / glide_time)));
    viewpoint_.centering = glm::length(way) > viewpoint_.camera.distance() * 1e-3F;
  }
}

}  // namespace impactlab::ui
