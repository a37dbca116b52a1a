#pragma once

#include <BulletDynamics/Dynamics/btDiscreteDynamicsWorld.h>
#include <BulletDynamics/Dynamics/btRigidBody.h>

#include "impactlab/capture/records.hpp"

// Bullet's types as ours, and what it has no getter for.

static_assert(BT_BULLET_VERSION >= 288, "Impact Lab needs Bullet 2.88 or later");

namespace impactlab::capture::detail {

inline float to_float(btScalar number, float unit = 1) {
  return static_cast<float>(number) * unit;
}

inline Vector to_vector(const btVector3& vector, float unit = 1) {
  return {to_float(vector.x(), unit), to_float(vector.y(), unit), to_float(vector.z(), unit)};
}

inline Pose to_pose(const btTransform& transform, float unit) {
  const btQuaternion turn = transform.getRotation();
  return {to_vector(transform.getOrigin(), unit),
          {to_float(turn.x()), to_float(turn.y()), to_float(turn.z()), to_float(turn.w())}};
}

struct ObjectMembers : btCollisionObject {
  static auto ignored() { return &ObjectMembers::m_objectsWithoutCollisionCheck; }
};

struct WorldMembers : btDiscreteDynamicsWorld {
  static auto remainder() { return &WorldMembers::m_localTime; }
  static auto fixed_step() { return &WorldMembers::m_fixedTimeStep; }
  static auto actions() { return &WorldMembers::m_actions; }
};

/// Null for the one other kind of world, btSimpleDynamicsWorld. Bullet may be built without RTTI.
inline const btDiscreteDynamicsWorld* as_discrete(const btDynamicsWorld& world) {
  return world.getWorldType() == BT_SIMPLE_DYNAMICS_WORLD
             ? nullptr
             : static_cast<const btDiscreteDynamicsWorld*>(&world);
}

}  // namespace impactlab::capture::detail
