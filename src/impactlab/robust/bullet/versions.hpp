#pragma once

#include <BulletCollision/CollisionDispatch/btCollisionObject.h>

// What differs between the versions of Bullet that we support, and what none has a getter for.

static_assert(BT_BULLET_VERSION >= 288, "Impact Lab needs Bullet 2.88 or later");

namespace impactlab::robust::detail {

struct ObjectAccess : btCollisionObject {
  static auto ignored() { return &ObjectAccess::m_objectsWithoutCollisionCheck; }
  static auto has_rule() { return &ObjectAccess::m_checkCollideWith; }
};

/// Whether `setIgnoreCollisionCheck` has named any partner.
inline bool ignores_some_objects(const btCollisionObject& object) {
  return (object.*ObjectAccess::ignored()).size() > 0;
}

/// Whether `checkCollideWithOverride` has a say.
inline bool has_collision_rule(const btCollisionObject& object) {
  return object.*ObjectAccess::has_rule() != 0;
}

}  // namespace impactlab::robust::detail
