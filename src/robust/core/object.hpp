#pragma once

#include <memory>

#include "impactlab/robust/collision/collider.hpp"
#include "impactlab/robust/core/path.hpp"

class btCollisionObject;
class btRigidBody;

namespace impactlab::robust::detail {

enum class Kind : unsigned char { fixed, kinematic, dynamic };

/// Our copy of a Bullet object. Bullet's stays the truth: it is read before every step, and written
/// after it.
struct Object {
  btCollisionObject* source = nullptr;  ///< Null in a free slot.
  btRigidBody* body = nullptr;          ///< Null for ghosts and plain collision objects.
  Kind kind = Kind::fixed;
  bool awake = false;      ///< For a kinematic body: moving.
  bool changed = true;     ///< Added, moved or edited by the user since the last step.
  bool reshaped = false;   ///< Its contacts are worthless.
  bool sensor = false;     ///< Reports contacts, but pushes nothing.
  bool filters = false;    ///< Ignores some other objects.
  bool supported = false;  ///< Something that does not move held it in the last step.
  int island = -1;         ///< Shared by the bodies that fell asleep together.
  std::shared_ptr<const Collider> collider;

  // At the start of a step until the solver has run, then at its end.
  Pose pose;
  Quat rotation{1, 0, 0, 0};
  Twist velocity;

  double mass = 0;
  Vec3 inverse_mass{0};  ///< Along each world axis.
  Vec3 angular_factor{1};
  Inertia inertia;
  Vec3 acceleration{0};  ///< From gravity and the user's forces.
  Vec3 torque{0};
  Path path;

  /// Where it was when it last moved enough to stay awake, and how long ago.
  struct Anchor {
    Vec3 position{0};
    Quat rotation{1, 0, 0, 0};
    double time = 0;
  } rest, rattle;

  /// What Bullet's object held when we last looked, to notice the user's changes.
  struct Seen {
    ShapeSignature shape;
    btTransform transform = btTransform::getIdentity();
    btVector3 velocity{0, 0, 0};
    btVector3 spin{0, 0, 0};
    btVector3 gravity{0, 0, 0};
    btScalar inverse_mass = 0;
    btTransform motion_state = btTransform::getIdentity();
  } seen;

  bool is_dynamic() const { return kind == Kind::dynamic; }
  bool is_moving_body() const { return awake && is_dynamic(); }

  void place(const Vec3& position, const Quat& orientation) {
    rotation = normalize(orientation);
    pose = {mat3_cast(rotation), position};
  }

  /// The matrix R for which R Rᵀ is the inverse inertia in world axes.
  Mat3 inverse_inertia_root(const Mat3& basis, const Vec3& inverse) const {
    const Vec3 root = sqrt(inverse);
    return {basis[0] * angular_factor * root.x, basis[1] * angular_factor * root.y,
            basis[2] * angular_factor * root.z};
  }

  Vec3 spin_from(const Vec3& angular_impulse) const {
    return pose.basis * ((angular_impulse * pose.basis) * inertia.inverse) * angular_factor;
  }

  /// Moves to where the path ends.
  void arrive(double end) {
    place(path.position_at(end), path.tumble.at(end - path.start));
    velocity = path.velocity_at(end, inertia, pose.basis);
  }
};

}  // namespace impactlab::robust::detail
