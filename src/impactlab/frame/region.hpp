#pragma once

#include <string>
#include <vector>

#include "impactlab/frame/body.hpp"

namespace impactlab::frame {

/// A body or projectile whose centre has been in a region. It outlasts the visitor.
struct Visit {
  std::string name;
  double entry_time = 0;  ///< When it first came in.
  bool inside = false;    ///< Now, or when it was last seen.
  bool passed = false;    ///< It has left by another side than it came in by.
};

/// A named box or sphere that nothing collides with.
struct Region {
  std::string name;
  Pose pose;
  glm::vec3 half_size{0.5F};  ///< Of a sphere, its radius three times.
  bool round = false;
  std::vector<Visit> visits;  ///< In order of arrival.
};

/// How much is left of one of the scene's breakable bodies, over all its copies.
struct Breakable {
  std::string name;
  float standing = 1;
};

}  // namespace impactlab::frame
