#include "impactlab/render/walls.hpp"

#include <algorithm>
#include <cmath>

namespace impactlab::render {
namespace {

constexpr float smallest_wall = 0.7F;  // m, of a dynamic body's middle side
constexpr float fastest_wall = 1.5F;   // m/s
constexpr std::size_t most_faces = 4000;
constexpr std::size_t faces_in_cluster = 24;

bool stands_in_the_way(const frame::Body& body) {
  const frame::BodyInfo& info = *body.info;
  if (info.model == nullptr) return false;
  if (info.type != frame::BodyType::dynamic) return true;
  const glm::vec3 size = info.model->high - info.model->low;
  return std::clamp(size.x, std::min(size.y, size.z), std::max(size.y, size.z)) > smallest_wall &&
         glm::length(body.velocity) < fastest_wall;
}

}  // namespace

Bounds Bounds::of(const frame::Model& model, const frame::Pose& pose) {
  const glm::vec3 half = (model.high - model.low) / 2.0F;
  const glm::mat3 axes = glm::mat3_cast(pose.orientation);
  const glm::vec3 reach =
      glm::abs(axes[0]) * half.x + glm::abs(axes[1]) * half.y + glm::abs(axes[2]) * half.z;
  const glm::vec3 centre = pose.to_world(model.low + half);
  return {centre - reach, centre + reach};
}

bool Bounds::is_crossed(const glm::vec3& from, const glm::vec3& to) const {
  const glm::vec3 way = to - from + 1e-12F;
  const glm::vec3 first = glm::min((low - from) / way, (high - from) / way);
  const glm::vec3 last = glm::max((low - from) / way, (high - from) / way);
  return std::max({first.x, first.y, first.z, 0.0F}) <= std::min({last.x, last.y, last.z, 1.0F});
}

std::vector<Wall> walls_of(const frame::Frame& frame) {
  std::vector<Wall> walls;
  for (const frame::Body& body : frame.bodies) {
    if (stands_in_the_way(body))
      walls.push_back({body.info->model, body.pose, Bounds::of(*body.info->model, body.pose)});
  }
  return walls;
}

Enclosure::Enclosure(std::span<const Wall> walls, const glm::vec3& centre, float radius) {
  const Bounds reach = Bounds::around(centre, radius);
  std::vector<Face> faces;
  for (const Wall& wall : walls) {
    if (!wall.bounds.overlaps(reach)) continue;
    const Bounds local_reach = Bounds::around(wall.pose.to_local(centre), radius);
    const frame::Model& model = *wall.model;
    for (std::size_t i = 0; i + 2 < model.indices.size(); i += 3) {
      Bounds local;
      for (std::size_t k = 0; k < 3; ++k) local.add(model.vertices[model.indices[i + k]].position);
      if (!local.overlaps(local_reach)) continue;
      Face face{};
      for (std::size_t k = 0; k < 3; ++k) {
        face.corners.at(k) = wall.pose.to_world(model.vertices[model.indices[i + k]].position);
        face.bounds.add(face.corners.at(k));
      }
      const auto& [a, b, c] = face.corners;
      face.normal = glm::normalize(glm::cross(b - a, c - a));
      if (std::isfinite(face.normal.x)) faces.push_back(face);
    }
  }
  if (faces.size() > most_faces) {
    // Those that look largest from the centre matter most.
    std::ranges::stable_sort(faces, {}, [&](const Face& face) {
      return face.bounds.distance(centre) / glm::distance(face.bounds.low, face.bounds.high);
    });
    faces.resize(most_faces);
  }
  for (const Face& face : faces) {
    if (clusters_.empty() || clusters_.back().faces.size() == faces_in_cluster)
      clusters_.emplace_back();
    clusters_.back().faces.push_back(face);
    clusters_.back().bounds.add(face.bounds.low);
    clusters_.back().bounds.add(face.bounds.high);
  }
}

std::optional<Enclosure::Hit> Enclosure::cast(const glm::vec3& from, const glm::vec3& to) const {
  const Bounds swept{glm::min(from, to), glm::max(from, to)};
  std::optional<Hit> nearest;
  for (const Cluster& cluster : clusters_) {
    if (!cluster.bounds.overlaps(swept)) continue;
    for (const Face& face : cluster.faces) {
      const auto& [a, b, c] = face.corners;
      const float before = glm::dot(from - a, face.normal);
      const float after = glm::dot(to - a, face.normal);
      if ((before > 0) == (after > 0)) continue;
      const float fraction = before / (before - after);
      if (nearest && nearest->fraction <= fraction) continue;
      const glm::vec3 point = glm::mix(from, to, fraction);
      // Faces overlap by a hair, so that nothing slips between two.
      const auto within = [&](const glm::vec3& p, const glm::vec3& q) {
        return glm::dot(glm::cross(q - p, point - p), face.normal) >= -1e-4F * glm::distance(p, q);
      };
      if (within(a, b) && within(b, c) && within(c, a))
        nearest = Hit{fraction, before > 0 ? face.normal : -face.normal};
    }
  }
  return nearest;
}

glm::vec4 Enclosure::screen(const glm::vec3& centre, float radius, const glm::vec3& eye) const {
  glm::vec4 plane{0};
  float nearest = radius;
  for (const Cluster& cluster : clusters_) {
    if (cluster.bounds.distance(centre) >= nearest) continue;
    for (const Face& face : cluster.faces) {
      const float ball_side = glm::dot(centre - face.corners[0], face.normal);
      const float eye_side = glm::dot(eye - face.corners[0], face.normal);
      if (ball_side < 0 || eye_side >= 0) continue;
      const float distance = std::max(ball_side, face.bounds.distance(centre));
      if (distance >= nearest) continue;
      nearest = distance;
      plane = {face.normal, -eye_side};
    }
  }
  return plane;
}

}  // namespace impactlab::render
