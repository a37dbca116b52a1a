#pragma once

#include <cmath>
#include <cstdint>
#include <deque>
#include <map>
#include <optional>

#include "impactlab/frame/frame.hpp"
#include "impactlab/render/sketch.hpp"

namespace impactlab::render {

/// The paths of projectiles, and of the bodies whose look asks for one. Memory is bounded: straight
/// stretches are merged, and the oldest points and paths are forgotten.
class Trails {
 public:
  /// Call it with each step's frame. A frame from before the last one first cuts the paths there.
  void add(const frame::Frame& frame);
  /// Forgets what came after `time`, as when a run branches.
  void cut(double time);
  void clear() { *this = {}; }

  /// Draws the paths as far as `now`, so scrubbing backwards needs no cut.
  void draw(const frame::Frame& now, const std::optional<glm::vec3>& tint, Sketch& sketch) const;

 private:
  struct Point {
    double time;
    glm::vec3 position;
  };
  struct Path {
    std::deque<Point> points;
    glm::vec3 color{1};
    glm::vec3 heading{0};       ///< The direction in which the last stretch set out.
    double seen = 0;            ///< When its owner last existed.
    double stopped = HUGE_VAL;  ///< When its projectile hit.
  };
  using Paths = std::map<std::uint32_t, Path>;

  static void extend(Path& path, const Point& point);

  Paths bodies_;
  Paths projectiles_;
  double time_ = 0;
};

}  // namespace impactlab::render
