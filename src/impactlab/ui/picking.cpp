#include "impactlab/ui/picking.hpp"

#include <glm/common.hpp>
#include <glm/geometric.hpp>

#include <algorithm>
#include <cmath>
#include <limits>

namespace impactlab::ui {
namespace {

bool meets_box(const render::CameraRay& ray, const frame::Model& model, float reach) {
  constexpr float skin = 1e-4F;
  float enters = 0;
  for (int axis = 0; axis < 3; ++axis) {
    const float to_low = (model.low[axis] - skin - ray.origin[axis]) / ray.direction[axis];
    const float to_high = (model.high[axis] + skin - ray.origin[axis]) / ray.direction[axis];
    enters = std::max(enters, std::min(to_low, to_high));
    reach = std::min(reach, std::max(to_low, to_high));
  }
  return enters <= reach;
}

/// In the model's frame. Triangles count from both sides, since a mesh may be open.
std::optional<Hit> hit_model(const render::CameraRay& ray, const frame::Model& model, float reach) {
  constexpr float seam = 1e-5F;  // so that no ray slips between two triangles
  std::optional<Hit> hit;
  for (std::size_t i = 0; i + 2 < model.indices.size(); i += 3) {
    const glm::vec3 corner = model.vertices[model.indices[i]].position;
    const glm::vec3 first = model.vertices[model.indices[i + 1]].position - corner;
    const glm::vec3 second = model.vertices[model.indices[i + 2]].position - corner;
    const glm::vec3 normal = glm::cross(first, second);
    const float facing = -glm::dot(ray.direction, normal);
    if (facing == 0) continue;
    const glm::vec3 offset = ray.origin - corner;
    const glm::vec3 swing = glm::cross(offset, ray.direction);
    const float u = glm::dot(second, swing) / facing;
    const float v = -glm::dot(first, swing) / facing;
    const float distance = glm::dot(offset, normal) / facing;
    if (!(u >= -seam && v >= -seam && u + v <= 1 + seam && distance > 0 && distance < reach)) {
      continue;
    }
    reach = distance;
    hit = Hit{.normal = glm::normalize(facing > 0 ? normal : -normal), .distance = distance};
  }
  return hit;
}

}  // namespace

std::optional<Hit> pick(const frame::Body& body, const render::CameraRay& ray, float reach) {
  const render::CameraRay local{body.pose.to_local(ray.origin),
                                glm::conjugate(body.pose.orientation) * ray.direction};
  if (!body.info->model || !meets_box(local, *body.info->model, reach)) return std::nullopt;
  const std::optional<Hit> hit = hit_model(local, *body.info->model, reach);
  if (!hit) return std::nullopt;
  return Hit{body.id, ray.origin + hit->distance * ray.direction,
             body.pose.orientation * hit->normal, hit->distance};
}

std::optional<Hit> pick(const frame::Frame& frame, const render::CameraRay& ray, float reach) {
  std::optional<Hit> nearest;
  for (const frame::Body& body : frame.bodies) {
    if (const std::optional<Hit> hit = pick(body, ray, nearest ? nearest->distance : reach)) {
      nearest = hit;
    }
  }
  return nearest;
}

std::optional<Hit> pick_near(const frame::Frame& frame, const render::CameraRay& ray, float slack) {
  std::optional<Hit> best = pick(frame, ray);
  if (best && frame.find(best->body)->info->type != frame::BodyType::fixed) return best;
  const float behind = best ? best->distance : std::numeric_limits<float>::infinity();
  for (const frame::Body& body : frame.bodies) {
    if (body.info->type != frame::BodyType::dynamic || !body.info->model) continue;
    const glm::vec3 center = body.center_of_mass();
    const float distance = glm::dot(center - ray.origin, ray.direction);
    const glm::vec3 size = body.info->model->high - body.info->model->low;
    const float radius = std::min({size.x, size.y, size.z}) / 2;
    const float miss =
        (glm::distance(center, ray.origin + distance * ray.direction) - radius) / distance;
    // A body on the ground is a little behind the point where the ray meets the ground before it.
    if (distance <= 0 || miss > slack || distance > behind * (1 + 4 * slack)) continue;
    slack = std::max(miss, 0.0F);
    best = {body.id, center, -ray.direction, distance};
  }
  return best;
}

}  // namespace impactlab::ui
