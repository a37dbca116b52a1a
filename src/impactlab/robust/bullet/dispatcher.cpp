#include "impactlab/robust/bullet/dispatcher.hpp"

#include <BulletCollision/CollisionDispatch/btCollisionConfiguration.h>

namespace impactlab::robust::detail {

Dispatcher::Dispatcher(btCollisionConfiguration* configuration, Manifolds& manifolds,
                       const btOverlappingPairCache* own_pairs, std::function<void()> find_contacts)
    : btCollisionDispatcher(configuration),
      manifolds_(manifolds),
      own_pairs_(own_pairs),
      find_contacts_(std::move(find_contacts)) {}

bool Dispatcher::has_own_algorithm() {
  // Bullet itself asks games to register algorithms for these.
  const auto is_optional = [](int type) {
    return type == GIMPACT_SHAPE_PROXYTYPE || type == BOX_2D_SHAPE_PROXYTYPE ||
           type == CONVEX_2D_SHAPE_PROXYTYPE;
  };
  for (int a = 0; a < MAX_BROADPHASE_COLLISION_TYPES; ++a) {
    for (int b = 0; b < MAX_BROADPHASE_COLLISION_TYPES; ++b) {
      if (!is_optional(a) && !is_optional(b) &&
          m_doubleDispatchContactPoints[a][b] !=
              getCollisionConfiguration()->getCollisionAlgorithmCreateFunc(a, b)) {
        return true;
      }
    }
  }
  return false;
}

int Dispatcher::getNumManifolds() const {
  auto& self = const_cast<Dispatcher&>(*this);
  manifolds_.list(self.m_manifoldsPtr, self.own_count_);
  return m_manifoldsPtr.size();
}

// The list stays as it was counted, so that a loop over it may remove bodies.
btPersistentManifold* Dispatcher::getManifoldByIndexInternal(int index) {
  if (index == 0) getNumManifolds();
  return m_manifoldsPtr[index];
}

btPersistentManifold** Dispatcher::getInternalManifoldPointer() {
  return getNumManifolds() > 0 ? &m_manifoldsPtr[0] : nullptr;
}

void Dispatcher::releaseManifold(btPersistentManifold* manifold) {
  const int index = manifold->m_index1a;
  if (index >= own_count_ && index < m_manifoldsPtr.size() && m_manifoldsPtr[index] == manifold) {
    btCollisionDispatcher::releaseManifold(manifold);
  }
}

void Dispatcher::dispatchAllCollisionPairs(btOverlappingPairCache* pairs,
                                           const btDispatcherInfo& info, btDispatcher* dispatcher) {
  if (pairs == own_pairs_) return find_contacts_();
  btCollisionDispatcher::dispatchAllCollisionPairs(pairs, info, dispatcher);
}

}  // namespace impactlab::robust::detail
