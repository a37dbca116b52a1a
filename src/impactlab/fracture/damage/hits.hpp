#pragma once

#include "impactlab/fracture/damage/structure.hpp"

namespace impactlab::fracture::detail {

/// A collision with a part, whose impulse both bodies have had as if nothing broke.
struct Hit {
  RigidPart* part = nullptr;
  Patch patch;  ///< With the impulse that the part has had.
  /// The collision's own impulse over that: more where a step ended before the collision did.
  double completion = 1;
  btCollisionObject* hitter = nullptr;  ///< Null for a strike.

  Hit* twin = nullptr;  ///< The same collision, if the hitter may break too.
  double speed = 0;     ///< At which they closed.
  /// The most force that a hitter which can break has in it.
  double strongest = infinity;
  double full_speed = 0;  ///< With their sliding.
  double size = 0;        ///< Of the hitter.
  /// Of a hitter that cannot break, as the step began, in the world.
  std::optional<Twist> motion_before;

  // What came of it.
  double borne = 1;  ///< The share of the impulse that the part had when it gave way.
  double reach = 0;  ///< Of the crushed zone.
  bool is_undone = false;
};

/// From the centre of what has touched a part to the point of contact, in the world.
btVector3 hitter_arm(const RigidPart& part, const Patch& patch, const btCollisionObject& hitter);

struct Damage {
  std::shared_ptr<Structure> structure;
  Vec3 point{0};  ///< In the world.
};

/// Splits the pieces and opens the bonds that hits overload. What gives way no longer stops the
/// hitter, so that gets back the rest of its impulse, and then meets only the loose pieces; their
/// impulses are left in each structure's `kicks`.
std::vector<Damage> take_hits(std::span<Hit> hits);

}  // namespace impactlab::fracture::detail
