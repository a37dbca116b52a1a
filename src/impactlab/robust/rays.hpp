#pragma once

#include <BulletCollision/CollisionDispatch/btCollisionWorld.h>

#include <limits>

namespace impactlab::robust {

/// Stands in for `world.rayTest` in any Bullet world, with the same callbacks, filters and flags,
/// and the exact hits of `cast_ray`. It searches the world's broadphase, so a body that was moved
/// by hand needs `updateSingleAabb` first, and only one thread may search a world at a time.
void ray_test(const btCollisionWorld& world, const btVector3& from, const btVector3& to,
              btCollisionWorld::RayResultCallback& callback,
              double ignored_margin = std::numeric_limits<double>::infinity());

}  // namespace impactlab::robust
