#pragma once

#include "robust/rig.hpp"

// What games are made of. Each builder adds to a rig, and returns the body that matters most.

namespace impactlab::test {

enum class Link : char { ball_joint, hinge, cone_twist, six_dof };

struct Rope {
  btVector3 anchor{0, 5, 0};
  btVector3 direction{1, 0, 0};
  int links = 10;
  btScalar link_length = 0.25F;
  btScalar link_mass = 0.3F;
  btScalar load = 30;  ///< In kg, at its end.
  Link link = Link::ball_joint;
  int strands = 1;  ///< Two make a swing.
};

robust::Body& build_rope(Rig& rig, const Rope& rope);

/// Interlocked rings with no joints. The last is the load; the first is fixed.
robust::Body& build_rings(Rig& rig, const Rope& chain);

struct Bridge {
  btVector3 start{0, 5, 0};
  int planks = 10;
  btScalar pitch = 0.4F;
  btScalar plank_mass = 1;
  btScalar sag = 0;  ///< The angle of its first plank, in radians.
  Link link = Link::ball_joint;
};

/// Planks along X, with two joints to each gap. Returns the middle one.
robust::Body& build_bridge(Rig& rig, const Bridge& bridge);

/// A level square of rods between knots, hung by its corners. Returns a knot in the middle.
robust::Body& build_net(Rig& rig, const btVector3& center, int cells, btScalar cell_size);

/// A figure of 11 parts, 1.8 m and 70 kg at a scale of 1, upright along the Y of `pose`. Returns
/// its hips.
robust::Body& build_ragdoll(Rig& rig, const btTransform& pose,
                            const btVector3& velocity = {0, 0, 0}, btScalar scale = 1);

/// A chassis on four hinged wheels, which rolls along X at `speed`.
robust::Body& build_cart(Rig& rig, const btVector3& ground_point, btScalar scale,
                         btScalar mass_ratio, btScalar speed);

/// A compound of six boxes, about `size` high.
btCollisionShape* chair(Rig& rig, btScalar size);

/// A square of triangles in rolling hills, no higher than zero and no lower than `-depth`.
btCollisionShape* hills(Rig& rig, int cells, btScalar cell_size, btScalar depth);

}  // namespace impactlab::test
