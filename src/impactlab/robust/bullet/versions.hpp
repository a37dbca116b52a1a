#pragma once

#include <BulletCollision/BroadphaseCollision/btOverlappingPairCache.h>
#include <BulletCollision/CollisionDispatch/btCollisionObject.h>

// What differs between the versions of Bullet that we support.

static_assert(BT_BULLET_VERSION >= 288, "Impact Lab needs Bullet 2.88 or later");

namespace impactlab::robust::detail {

/// Whether `setIgnoreCollisionCheck` has named any partner. Bullet 2.88 has no getter for that.
inline bool ignores_some_objects(const btCollisionObject& object) {
  struct Access : btCollisionObject {
    static auto list() { return &Access::m_objectsWithoutCollisionCheck; }
  };
  return (object.*Access::list()).size() > 0;
}

/// Asks the filter callback, or else the groups and masks. In Bullet 2.88 the interface lacks the
/// call, so `cache` must be the hashed one that a broadphase makes for itself.
inline bool passes_filter(const btOverlappingPairCache& cache, btBroadphaseProxy* a,
                          btBroadphaseProxy* b) {
  return static_cast<const btHashedOverlappingPairCache&>(cache).needsBroadphaseCollision(a, b);
}

}  // namespace impactlab::robust::detail
