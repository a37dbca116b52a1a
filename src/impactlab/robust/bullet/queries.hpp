#pragma once

#include <BulletCollision/BroadphaseCollision/btDbvtBroadphase.h>
#include <BulletCollision/CollisionDispatch/btCollisionDispatcher.h>

#include <atomic>
#include <mutex>

#include "impactlab/geometry/random.hpp"
#include "impactlab/robust/bullet/objects.hpp"

namespace impactlab::robust::detail {

/// Bullet's tree, kept for queries alone. It catches up with the proxies' boxes at the first query
/// after they have changed, so a step without queries pays nothing for it.
class QueryBroadphase : public btDbvtBroadphase {
 public:
  explicit QueryBroadphase(Objects& objects) : objects_(objects) { m_deferedcollide = true; }

  void mark_stale() { is_stale_ = true; }

  btBroadphaseProxy* createProxy(const btVector3& low, const btVector3& high, int shape_type,
                                 void* owner, int group, int mask,
                                 btDispatcher* dispatcher) override;
  void setAabb(btBroadphaseProxy* proxy, const btVector3& low, const btVector3& high,
               btDispatcher* dispatcher) override;
  void rayTest(const btVector3& from, const btVector3& to, btBroadphaseRayCallback& callback,
               const btVector3& low, const btVector3& high) override;
  void aabbTest(const btVector3& low, const btVector3& high,
                btBroadphaseAabbCallback& callback) override;
  void calculateOverlappingPairs(btDispatcher* dispatcher) override;

 private:
  void catch_up();

  Objects& objects_;
  std::atomic<bool> is_stale_ = false;
  std::mutex mutex_;
  geometry::Random scatter_{1};
  int unplaced_ = 0;
};

/// Shows our contacts as Bullet's manifolds, which it fills when they are first asked for.
class ContactDispatcher : public btCollisionDispatcher {
 public:
  ContactDispatcher(btCollisionConfiguration* configuration, State& state, const Objects& objects)
      : btCollisionDispatcher(configuration), state_(state), objects_(objects) {}

  void mark_stale() { is_stale_ = true; }

  int getNumManifolds() const override;
  btPersistentManifold* getManifoldByIndexInternal(int index) override;
  btPersistentManifold** getInternalManifoldPointer() override;

 private:
  void publish();

  State& state_;
  const Objects& objects_;
  std::vector<btPersistentManifold> manifolds_;
  bool is_stale_ = false;
};

}  // namespace impactlab::robust::detail
