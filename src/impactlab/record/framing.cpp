#include "impactlab/record/framing.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "impactlab/files/text.hpp"
#include "impactlab/scene/nodes.hpp"

namespace impactlab::record {
namespace {

constexpr glm::vec3 usual_side{0.38F, 0.34F, 0.86F};
constexpr float body_foresight = 1.5F;  // s
constexpr int foresight_steps = 60;

struct Bounds {
  glm::vec3 low{std::numeric_limits<float>::max()};
  glm::vec3 high{std::numeric_limits<float>::lowest()};

  void add(const glm::vec3& point) {
    low = glm::min(low, point);
    high = glm::max(high, point);
  }
  bool empty() const { return low.x > high.x; }
};

/// Adds a free flight, as far as the first static body's box.
void add_flight(Bounds& bounds, const frame::Frame& frame, const std::vector<Bounds>& obstacles,
                glm::vec3 point, glm::vec3 velocity, float duration) {
  const float step = duration / foresight_steps;
  for (int i = 0; i < foresight_steps; ++i) {
    Bounds swept;
    swept.add(point);
    velocity += frame.gravity * step;
    point += velocity * step;
    swept.add(point);
    for (const Bounds& obstacle : obstacles) {
      if (glm::all(glm::lessThan(swept.low, obstacle.high)) &&
          glm::all(glm::lessThan(obstacle.low, swept.high))) {
        bounds.add(glm::clamp(point, obstacle.low, obstacle.high));
        return;
      }
    }
    bounds.add(point);
  }
}

Bounds action_of(const scene::Scene& scene, const frame::Frame& frame) {
  std::vector<Bounds> obstacles;
  for (const frame::Body& body : frame.bodies) {
    if (body.info->type == frame::BodyType::fixed) obstacles.push_back({body.low, body.high});
  }
  const auto duration = static_cast<float>(scene.duration);
  Bounds bounds;
  for (const frame::Body& body : frame.bodies) {
    if (body.info->type == frame::BodyType::fixed && !body.info->breakable) continue;
    bounds.add(body.low);
    bounds.add(body.high);
    const bool held = std::ranges::any_of(frame.joints, [&](const frame::Joint& joint) {
      return joint.a == body.id || joint.b == body.id;
    });
    if (body.info->type != frame::BodyType::dynamic || held) continue;
    add_flight(bounds, frame, obstacles, body.center_of_mass(), body.velocity,
               std::min(duration, body_foresight));
  }
  for (const frame::Joint& joint : frame.joints) bounds.add(joint.frame_b.position);
  for (const frame::Projectile& projectile : frame.projectiles) {
    bounds.add(projectile.position);
    add_flight(bounds, frame, obstacles, projectile.position, projectile.velocity, duration);
  }
  if (!bounds.empty()) return bounds;
  glm::vec3 floor(0);
  for (const frame::Body& body : frame.bodies) {
    if (is_ground(body)) {
      floor = glm::clamp(glm::vec3(0, body.high.y, 0), body.low, body.high);
    } else {
      bounds.add(body.low);
      bounds.add(body.high);
    }
  }
  if (!bounds.empty()) return bounds;
  // Room to build in.
  return {floor + glm::vec3(-2, 0, -2), floor + glm::vec3(2, 2, 2)};
}

}  // namespace

render::Camera opening_camera(const scene::Scene& scene, const frame::Frame& first) {
  const scene::Camera& stated = scene.direction.camera;
  const auto fov = static_cast<float>(stated.fov);
  if (stated.position && stated.target) return {*stated.position, *stated.target, fov};
  const Bounds action = action_of(scene, first);
  const glm::vec3 middle = locate(first, stated.follow).value_or((action.low + action.high) / 2.0F);
  const glm::vec3 target = stated.target ? glm::vec3(*stated.target) : middle;
  if (stated.position) return {*stated.position, target, fov};
  // A picture is wider than it is high, so height counts for more.
  const glm::vec3 reach =
      glm::max(action.high - target, target - action.low) * glm::vec3(0.75F, 1.15F, 0.75F);
  const float distance =
      1.15F * std::max(glm::length(reach), 0.02F) / std::sin(glm::radians(fov) / 2);
  return {target + usual_side * distance, target, fov};
}

glm::ivec2 frame_size(scene::Video::Shape shape, int shorter_side) {
  const int longer = shorter_side * 16 / 9;
  return {shape == scene::Video::Shape::wide ? longer : shorter_side,
          shape == scene::Video::Shape::upright ? longer : shorter_side};
}

bool is_ground(const frame::Body& body) {
  constexpr float least_width = 15;  // m
  constexpr float least_flatness = 10;
  const glm::vec3 size = body.high - body.low;
  return body.info->type == frame::BodyType::fixed &&
         std::min(size.x, size.z) > std::max(least_width, least_flatness * size.y);
}

std::optional<glm::vec3> locate(const frame::Frame& frame, std::string_view name) {
  if (name.empty()) return std::nullopt;
  if (const frame::Body* body = frame.find(name)) return body->center_of_mass();
  for (const frame::Projectile& projectile : frame.projectiles) {
    if (projectile.info->name == name) return glm::vec3(projectile.position);
  }
  glm::vec3 sum{0};
  float mass = 0;
  for (const frame::Body& body : frame.bodies) {
    if (body.info->source != name && scene::whole_of(body.info->source) != name) continue;
    sum += body.center_of_mass() * body.info->mass;
    mass += body.info->mass;
  }
  return mass > 0 ? std::optional(sum / mass) : std::nullopt;
}

frame::Overlays overlays_of(const scene::Scene& scene) {
  return scene.panel.overlays ? overlays_named(*scene.panel.overlays) : frame::Overlays{};
}

frame::Overlays overlays_named(const scene::Texts& keys) {
  frame::Overlays overlays;
  for (const frame::OverlaySwitch& overlay : frame::overlay_switches)
    overlays.*overlay.flag = false;
  for (const std::string& key : keys) {
    if (const auto* found = frame::find_overlay(files::lowercase(key)))
      overlays.*found->flag = true;
  }
  return overlays;
}

scene::Texts keys_of(const frame::Overlays& overlays) {
  scene::Texts keys;
  for (const frame::OverlaySwitch& overlay : frame::overlay_switches) {
    if (overlays.*overlay.flag) keys.emplace_back(overlay.key);
  }
  return keys;
}

}  // namespace impactlab::record
