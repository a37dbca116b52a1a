#pragma once

#include <LinearMath/btVector3.h>

#include <functional>
#include <limits>

class btCollisionObject;

namespace impactlab::robust {

/// Wall time in milliseconds.
struct StageTimes {
  double broadphase = 0;
  double narrowphase = 0;
  double solver = 0;
  double continuous = 0;
};

/// How the surfaces of two bodies act on each other.
struct PairMaterial {
  btScalar friction = 0;
  btScalar restitution = 0;
  btScalar rolling_friction = 0;   ///< The greatest torque over the normal force, in metres.
  btScalar spinning_friction = 0;  ///< Likewise, about the normal.
  /// An impact ends all relative motion, and the step ends with the two bodies touching.
  bool sticky = false;
};

using MaterialRule =
    std::function<void(const btCollisionObject&, const btCollisionObject&, PairMaterial&)>;

/// The time over which a joint's load is averaged, in seconds: one step at the lowest usual rate.
inline constexpr double load_window = 1.0 / 30;

/// The load at which a joint breaks, in N and N·m.
struct Strength {
  btScalar force = std::numeric_limits<btScalar>::infinity();
  btScalar torque = std::numeric_limits<btScalar>::infinity();
  /// Whether only tension and shear count.
  bool compression_is_free = false;
  /// A unit vector in body A's frame that points from B into A. Compression pushes A along it.
  btVector3 normal_in_a{1, 0, 0};
};

/// In world axes; the torque is about the joint's anchor.
struct Load {
  btVector3 force{0, 0, 0};
  btVector3 torque{0, 0, 0};
};

}  // namespace impactlab::robust
