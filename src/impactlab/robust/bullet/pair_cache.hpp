#pragma once

#include <BulletCollision/BroadphaseCollision/btOverlappingPairCache.h>

#include "impactlab/robust/bullet/manifolds.hpp"
#include "impactlab/robust/bullet/objects.hpp"

class btCollisionDispatcher;

namespace impactlab::robust::detail {

/// Bullet's list of pairs, as a copy of ours. It holds only those of ghost objects, which learn of
/// their overlaps from it, until the game first asks for any other.
class PairCache : public btHashedOverlappingPairCache {
 public:
  PairCache(State& state, const Links& links, Objects& objects, Manifolds& manifolds)
      : state_(state), links_(links), objects_(objects), manifolds_(manifolds) {}

  btCollisionDispatcher* dispatcher = nullptr;

  void pair_added(int pair);
  void pair_removed(int pair);
  /// Asks the near callback, which lets a pair touch by running its algorithm.
  bool passes_near_callback(int pair, const btDispatcherInfo& info);

  btBroadphasePair* findPair(btBroadphaseProxy* first, btBroadphaseProxy* second) override;
  btBroadphasePair* getOverlappingPairArrayPtr() override;
  const btBroadphasePair* getOverlappingPairArrayPtr() const override;
  btBroadphasePairArray& getOverlappingPairArray() override;
  int getNumOverlappingPairs() const override;
  using btHashedOverlappingPairCache::processAllOverlappingPairs;
  void processAllOverlappingPairs(btOverlapCallback* callback, btDispatcher* owner) override;
  void cleanProxyFromPairs(btBroadphaseProxy* proxy, btDispatcher* owner) override;
  void removeOverlappingPairsContainingProxy(btBroadphaseProxy* proxy,
                                             btDispatcher* owner) override;

 private:
  class Algorithm;

  bool is_copied(const Pair& pair) const;
  btBroadphasePair* copy(int pair);
  void copy_all() const;

  State& state_;
  const Links& links_;
  Objects& objects_;
  Manifolds& manifolds_;
  bool is_complete_ = false;
  bool has_run_algorithm_ = false;
};

}  // namespace impactlab::robust::detail
