#pragma once

#include <BulletCollision/CollisionDispatch/btCollisionDispatcher.h>

#include <functional>

#include "impactlab/robust/bullet/manifolds.hpp"

namespace impactlab::robust::detail {

/// Lists our manifolds, and after them those that Bullet makes for queries and ghost objects.
class Dispatcher : public btCollisionDispatcher {
 public:
  /// `find_contacts` stands in for a walk over `own_pairs`.
  Dispatcher(btCollisionConfiguration* configuration, Manifolds& manifolds,
             const btOverlappingPairCache* own_pairs, std::function<void()> find_contacts);

  bool has_near_callback() const { return getNearCallback() != defaultNearCallback; }
  /// Whether the game has registered an algorithm for shapes that Bullet's defaults deal with.
  bool has_own_algorithm();

  int getNumManifolds() const override;
  btPersistentManifold* getManifoldByIndexInternal(int index) override;
  btPersistentManifold** getInternalManifoldPointer() override;
  void releaseManifold(btPersistentManifold* manifold) override;
  void dispatchAllCollisionPairs(btOverlappingPairCache* pairs, const btDispatcherInfo& info,
                                 btDispatcher* dispatcher) override;

 private:
  Manifolds& manifolds_;
  const btOverlappingPairCache* own_pairs_;
  std::function<void()> find_contacts_;
  int own_count_ = 0;
};

}  // namespace impactlab::robust::detail
