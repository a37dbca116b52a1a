#pragma once

#include <array>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "impactlab/frame/frame.hpp"

namespace impactlab::render {

struct Bounds {
  glm::vec3 low{1e30F};
  glm::vec3 high{-1e30F};

  static Bounds around(const glm::vec3& centre, float radius) {
    return {centre - radius, centre + radius};
  }
  /// Of a model in a pose.
  static Bounds of(const frame::Model& model, const frame::Pose& pose);

  void add(const glm::vec3& point) {
    low = glm::min(low, point);
    high = glm::max(high, point);
  }
  bool overlaps(const Bounds& other) const {
    return low.x <= other.high.x && low.y <= other.high.y && low.z <= other.high.z &&
           other.low.x <= high.x && other.low.y <= high.y && other.low.z <= high.z;
  }
  float distance(const glm::vec3& point) const {
    return glm::distance(point, glm::clamp(point, low, high));
  }
  bool is_crossed(const glm::vec3& from, const glm::vec3& to) const;
  bool operator==(const Bounds&) const = default;
};

/// A body that fire, smoke and chips cannot pass, where it stood at some moment.
struct Wall {
  std::shared_ptr<const frame::Model> model;
  frame::Pose pose;
  Bounds bounds;

  bool operator==(const Wall&) const = default;
};

/// The static and kinematic bodies of a frame, and the large ones that nearly stand still.
std::vector<Wall> walls_of(const frame::Frame& frame);

/// The triangles of the walls near one place.
class Enclosure {
 public:
  struct Hit {
    float fraction;
    glm::vec3 normal;  ///< Against the ray.
  };

  Enclosure() = default;
  Enclosure(std::span<const Wall> walls, const glm::vec3& centre, float radius);

  std::optional<Hit> cast(const glm::vec3& from, const glm::vec3& to) const;

  /// The plane of the nearest face that cuts a ball and has the eye on its other side: its normal
  /// away from the eye, and its distance from the eye. Zero if there is none.
  glm::vec4 screen(const glm::vec3& centre, float radius, const glm::vec3& eye) const;

 private:
  struct Face {
    std::array<glm::vec3, 3> corners;
    glm::vec3 normal;
    Bounds bounds;
  };
  /// A run of neighbouring faces.
  struct Cluster {
    Bounds bounds;
    std::vector<Face> faces;
  };

  std::vector<Cluster> clusters_;
};

}  // namespace impactlab::render
