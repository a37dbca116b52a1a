#include "impactlab/robust/rays.hpp"

#include <BulletCollision/NarrowPhaseCollision/btRaycastCallback.h>

#include "impactlab/robust/ray_cast.hpp"
#include "impactlab/robust/ray_convex.hpp"

namespace impactlab::robust {
namespace {

class Search : public btBroadphaseRayCallback {
 public:
  Search(const btVector3& from, const btVector3& to, btCollisionWorld::RayResultCallback& callback,
         double ignored_margin)
      : from_(rays::widen(from)),
        to_(rays::widen(to)),
        callback_(callback),
        ignored_margin_(ignored_margin) {
    const btVector3 direction = (to - from).normalized();
    for (int axis = 0; axis < 3; ++axis) {
      m_rayDirectionInverse[axis] = direction[axis] == 0 ? BT_LARGE_FLOAT : 1 / direction[axis];
      m_signs[axis] = m_rayDirectionInverse[axis] < 0 ? 1 : 0;
    }
    m_lambda_max = from.distance(to);
  }

  bool process(const btBroadphaseProxy* proxy) override {
    if (callback_.m_closestHitFraction == 0) return false;
    auto& object = *static_cast<btCollisionObject*>(proxy->m_clientObject);
    if (callback_.needsCollision(object.getBroadphaseHandle())) {
      cast_ray(
          *object.getCollisionShape(), object.getWorldTransform(), from_, to_,
          [this, &object](const RayHit& hit) { return report(object, hit); }, ignored_margin_);
    }
    return true;
  }

 private:
  double report(const btCollisionObject& object, const RayHit& hit) {
    using Flags = btTriangleRaycastCallback;
    const auto is_set = [this](unsigned flag) { return (callback_.m_flags & flag) != 0; };
    const auto fraction = static_cast<btScalar>(hit.fraction);
    const bool filtered = hit.back_face && is_set(Flags::kF_FilterBackfaces);
    if (!filtered && fraction < callback_.m_closestHitFraction) {
      const bool unflip = hit.back_face && is_set(Flags::kF_KeepUnflippedNormal);
      btCollisionWorld::LocalShapeInfo piece{hit.part, hit.index};
      btCollisionWorld::LocalRayResult result(&object, hit.index >= 0 ? &piece : nullptr,
                                              rays::narrow(unflip ? -hit.normal : hit.normal),
                                              fraction);
      callback_.addSingleResult(result, true);
    }
    return callback_.m_closestHitFraction;
  }

  glm::dvec3 from_;
  glm::dvec3 to_;
  btCollisionWorld::RayResultCallback& callback_;
  double ignored_margin_;
};

}  // namespace

void ray_test(const btCollisionWorld& world, const btVector3& from, const btVector3& to,
              btCollisionWorld::RayResultCallback& callback, double ignored_margin) {
  if (!(from.distance2(to) > 0)) return;
  Search search(from, to, callback, ignored_margin);
  // Bullet's own rayTest is const in the same way: the search only borrows a stack.
  const_cast<btCollisionWorld&>(world).getBroadphase()->rayTest(from, to, search);
}

}  // namespace impactlab::robust
