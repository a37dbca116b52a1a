#pragma once

#include "impactlab/fracture/damage/hits.hpp"
#include "impactlab/fracture/world/parts.hpp"

class btPersistentManifold;

namespace impactlab::fracture::detail {

/// Reads what contacts and joints have done to the parts in a step.
class LoadReader {
 public:
  explicit LoadReader(Parts& parts) : parts_(parts) {}

  /// Notes the velocities that collisions will be judged by.
  void before_step();
  /// Returns the hits, and adds all other impulses to the parts' `pressed`.
  std::vector<Hit> after_step(double length);

 private:
  /// What is known of an object, at its place in the world's array.
  struct Motion {
    const btCollisionObject* object = nullptr;
    Twist before;
    std::uint64_t step = 0;  ///< The last that it began awake.
    double length = 0;       ///< Of that step.
  };

  const Motion* motion_of(const btCollisionObject& object) const;
  Vec3 velocity_before(const btCollisionObject& object, const btVector3& arm) const;
  bool is_anything_near(double length) const;
  void read_manifold(const btPersistentManifold& manifold, RigidPart& part, int side,
                     double length);
  void read_joints(double length);
  void read_welds(RigidPart& part, double length) const;
  std::optional<Hit> as_hit(RigidPart& part, const Patch& patch) const;

  Parts& parts_;
  std::vector<Motion> motions_;

  std::uint64_t step_ = 0;
  /// For the joints on parts that have none of their own. A sleeping joint keeps its last.
  std::unordered_map<btTypedConstraint*, std::unique_ptr<btJointFeedback>> feedbacks_;
  std::vector<btTypedConstraint*> joints_;
};

}  // namespace impactlab::fracture::detail
