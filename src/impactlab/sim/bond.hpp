#pragma once

#include <BulletDynamics/ConstraintSolver/btTypedConstraint.h>

#include <memory>
#include <optional>

#include "impactlab/frame/joint.hpp"
#include "impactlab/robust/types.hpp"
#include "impactlab/sim/world.hpp"

namespace impactlab::sim {

/// The force (N) and torque (N m) that something is stated to break at.
struct Rating {
  std::optional<double> force;
  std::optional<double> torque;

  robust::Strength strength() const;
  /// Fills in a joint's force, torque and load.
  void report(const robust::Load& load, frame::Joint& joint) const;
};

/// A constraint that is in the world for as long as this lives, with collisions between its bodies
/// off. A broken one stays there too, as in any Bullet program, unless `force_breaking` removed it.
class Bond {
 public:
  Bond(World& world, std::unique_ptr<btTypedConstraint> constraint);
  ~Bond();
  Bond(const Bond&) = delete;
  Bond& operator=(const Bond&) = delete;

  btTypedConstraint& constraint() const { return *constraint_; }
  bool is_broken() const { return !constraint_->isEnabled(); }
  bool holds(const Entity& entity) const;
  void wake() const;

  /// The torque is about `anchor`, the joint's point in the world.
  robust::Load load(const btVector3& anchor) const;

 private:
  World& world_;
  btJointFeedback feedback_;
  std::unique_ptr<btTypedConstraint> constraint_;
};

}  // namespace impactlab::sim
