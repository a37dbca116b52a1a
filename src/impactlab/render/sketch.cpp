#include "impactlab/render/sketch.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace impactlab::render {
namespace {

constexpr float turn = 2 * std::numbers::pi_v<float>;
constexpr float sides_of_a_circle = 32;

glm::vec3 perpendicular(const glm::vec3& unit) {
  const glm::vec3 other = std::abs(unit.y) < 0.9F ? glm::vec3(0, 1, 0) : glm::vec3(1, 0, 0);
  return glm::normalize(glm::cross(unit, other));
}

}  // namespace

void Sketch::line(const glm::vec3& from, const glm::vec3& to, const Pen& pen) {
  strokes_.push_back({from, pen.width, to,
                      pen.on_top  ? 1.0F
                      : pen.glows ? -1.0F
                                  : 0.0F,
                      pen.color});
}

void Sketch::path(std::span<const glm::vec3> points, const Pen& pen) {
  for (std::size_t i = 1; i < points.size(); ++i) line(points[i - 1], points[i], pen);
}

void Sketch::dot(const glm::vec3& point, const Pen& pen) {
  line(point, point, pen);
}

void Sketch::arrow(const glm::vec3& from, const glm::vec3& to, const Pen& pen) {
  const float length = glm::distance(from, to);
  if (!(length > 0)) return;
  line(from, to, pen);
  const glm::vec3 along = (to - from) / length;
  const glm::vec3 u = perpendicular(along);
  const glm::vec3 v = glm::cross(along, u);
  const float head = 0.16F * length;
  for (const glm::vec3& side : {u, -u, v, -v}) line(to, to + head * (0.35F * side - along), pen);
}

void Sketch::arc(const glm::vec3& center, const glm::vec3& u, const glm::vec3& v, float from,
                 float to, const Pen& pen) {
  const float share = std::min(1.0F, std::abs(to - from) / turn);
  const int sides = std::max(1, static_cast<int>(std::ceil(share * sides_of_a_circle)));
  const auto point = [&](int i) {
    const float angle = glm::mix(from, to, static_cast<float>(i) / static_cast<float>(sides));
    return center + std::cos(angle) * u + std::sin(angle) * v;
  };
  for (int i = 0; i < sides; ++i) line(point(i), point(i + 1), pen);
}

void Sketch::circle(const glm::vec3& center, const glm::vec3& normal, float radius,
                    const Pen& pen) {
  const glm::vec3 axis = glm::normalize(normal);
  const glm::vec3 u = perpendicular(axis);
  arc(center, radius * u, radius * glm::cross(axis, u), 0, turn, pen);
}

void Sketch::sphere(const frame::Pose& pose, float radius, const Pen& pen) {
  const glm::mat3 basis = glm::mat3_cast(pose.orientation);
  for (int axis = 0; axis < 3; ++axis) circle(pose.position, basis[axis], radius, pen);
}

void Sketch::box(const frame::Pose& pose, const glm::vec3& low, const glm::vec3& high,
                 const Pen& pen) {
  const auto corner = [&](int bits) {
    return pose.to_world(
        glm::mix(low, high, glm::bvec3((bits & 1) != 0, (bits & 2) != 0, (bits & 4) != 0)));
  };
  for (int bits = 0; bits < 8; ++bits) {
    for (const int axis : {1, 2, 4}) {
      if ((bits & axis) == 0) line(corner(bits), corner(bits | axis), pen);
    }
  }
}

void Sketch::axes(const frame::Pose& pose, float length, const Pen& pen) {
  const glm::mat3 colors{{0.95F, 0.26F, 0.24F}, {0.36F, 0.85F, 0.3F}, {0.25F, 0.5F, 1.0F}};
  const glm::mat3 basis = glm::mat3_cast(pose.orientation);
  for (int axis = 0; axis < 3; ++axis) {
    line(pose.position, pose.position + length * basis[axis],
         {glm::vec4(colors[axis], pen.color.a), pen.width, pen.on_top});
  }
}

void Sketch::append(const Sketch& other) {
  strokes_.insert(strokes_.end(), other.strokes_.begin(), other.strokes_.end());
}

}  // namespace impactlab::render
