#pragma once

#include <BulletCollision/BroadphaseCollision/btDbvtBroadphase.h>

#include <atomic>
#include <mutex>

#include "impactlab/geometry/random.hpp"
#include "impactlab/robust/bullet/objects.hpp"

namespace impactlab::robust::detail {

/// Bullet's tree, kept for queries alone. It catches up with the proxies' boxes at the first query
/// after they have changed, so a step without queries pays nothing for it.
class QueryBroadphase : public btDbvtBroadphase {
 public:
  /// `find_pairs` stands in for Bullet's search for pairs.
  QueryBroadphase(btOverlappingPairCache* pairs, const Links& links, Objects& objects,
                  std::function<void()> find_pairs)
      : btDbvtBroadphase(pairs),
        links_(links),
        objects_(objects),
        find_pairs_(std::move(find_pairs)) {}

  void note_moves(std::span<const int> slots);

  btBroadphaseProxy* createProxy(const btVector3& low, const btVector3& high, int shape_type,
                                 void* owner, int group, int mask,
                                 btDispatcher* dispatcher) override;
  void destroyProxy(btBroadphaseProxy* proxy, btDispatcher* dispatcher) override;
  void setAabb(btBroadphaseProxy* proxy, const btVector3& low, const btVector3& high,
               btDispatcher* dispatcher) override;
  void rayTest(const btVector3& from, const btVector3& to, btBroadphaseRayCallback& callback,
               const btVector3& low, const btVector3& high) override;
  void aabbTest(const btVector3& low, const btVector3& high,
                btBroadphaseAabbCallback& callback) override;
  void getBroadphaseAabb(btVector3& low, btVector3& high) const override;
  void calculateOverlappingPairs(btDispatcher* /*dispatcher*/) override { find_pairs_(); }

 private:
  void add_pending(btDbvtProxy& proxy);
  void catch_up();

  const Links& links_;
  Objects& objects_;
  std::function<void()> find_pairs_;
  MovedSlots moved_;
  /// Proxies whose leaves are missing or out of date. Their `stage` is their place here, or -1.
  std::vector<btDbvtProxy*> pending_;
  std::atomic<bool> is_stale_ = false;
  std::mutex mutex_;
  geometry::Random scatter_{1};
};

}  // namespace impactlab::robust::detail
