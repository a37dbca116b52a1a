#include "impactlab/robust/bullet/pair_cache.hpp"

#include <BulletCollision/CollisionDispatch/btCollisionDispatcher.h>

namespace impactlab::robust::detail {

/// Finds nothing itself, but leads to the pair's manifolds.
class PairCache::Algorithm : public btCollisionAlgorithm {
 public:
  Algorithm(PairCache& cache, int pair) : cache_(cache), pair_(pair) {}

  void processCollision(const btCollisionObjectWrapper* /*first*/,
                        const btCollisionObjectWrapper* /*second*/,
                        const btDispatcherInfo& /*info*/, btManifoldResult* /*result*/) override {
    cache_.has_run_algorithm_ = true;
  }
  btScalar calculateTimeOfImpact(btCollisionObject* /*first*/, btCollisionObject* /*second*/,
                                 const btDispatcherInfo& /*info*/,
                                 btManifoldResult* /*result*/) override {
    return 1;
  }
  void getAllContactManifolds(btManifoldArray& manifolds) override {
    cache_.manifolds_.collect(pair_, manifolds);
  }

 private:
  PairCache& cache_;
  int pair_;
};

bool PairCache::is_copied(const Pair& pair) const {
  return is_complete_ || links_[pair.a].is_ghost || links_[pair.b].is_ghost;
}

/// Null if the filter has changed its mind.
btBroadphasePair* PairCache::copy(int pair) {
  btBroadphaseProxy* first = links_[state_.pairs[pair].a].source->getBroadphaseHandle();
  btBroadphaseProxy* second = links_[state_.pairs[pair].b].source->getBroadphaseHandle();
  btBroadphasePair* copied = btHashedOverlappingPairCache::findPair(first, second);
  if (copied == nullptr) copied = addOverlappingPair(first, second);
  if (copied != nullptr && copied->m_algorithm == nullptr) {
    copied->m_algorithm =
        new (dispatcher->allocateCollisionAlgorithm(sizeof(Algorithm))) Algorithm(*this, pair);
  }
  return copied;
}

void PairCache::copy_all() const {
  auto& self = const_cast<PairCache&>(*this);
  if (std::exchange(self.is_complete_, true)) return;
  for (int pair = 0; pair < std::ssize(state_.pairs); ++pair) {
    if (state_.pairs[pair].a >= 0) self.copy(pair);
  }
}

void PairCache::pair_added(int pair) {
  if (is_copied(state_.pairs[pair])) copy(pair);
}

void PairCache::pair_removed(int pair) {
  const Pair& own = state_.pairs[pair];
  if (!is_copied(own)) return;
  removeOverlappingPair(links_[own.a].source->getBroadphaseHandle(),
                        links_[own.b].source->getBroadphaseHandle(), dispatcher);
}

bool PairCache::passes_near_callback(int pair, const btDispatcherInfo& info) {
  copy_all();
  btBroadphasePair* copied = copy(pair);
  has_run_algorithm_ = false;
  if (copied != nullptr) dispatcher->getNearCallback()(*copied, *dispatcher, info);
  return has_run_algorithm_;
}

btBroadphasePair* PairCache::findPair(btBroadphaseProxy* first, btBroadphaseProxy* second) {
  const auto is_ghost = [&](const btBroadphaseProxy* proxy) {
    const int slot = links_.slot_of(*proxy);
    return slot >= 0 && links_[slot].is_ghost;
  };
  if (!is_ghost(first) && !is_ghost(second)) copy_all();
  return btHashedOverlappingPairCache::findPair(first, second);
}

btBroadphasePair* PairCache::getOverlappingPairArrayPtr() {
  copy_all();
  return btHashedOverlappingPairCache::getOverlappingPairArrayPtr();
}

const btBroadphasePair* PairCache::getOverlappingPairArrayPtr() const {
  copy_all();
  return btHashedOverlappingPairCache::getOverlappingPairArrayPtr();
}

btBroadphasePairArray& PairCache::getOverlappingPairArray() {
  copy_all();
  return btHashedOverlappingPairCache::getOverlappingPairArray();
}

int PairCache::getNumOverlappingPairs() const {
  copy_all();
  return btHashedOverlappingPairCache::getNumOverlappingPairs();
}

void PairCache::processAllOverlappingPairs(btOverlapCallback* callback, btDispatcher* owner) {
  copy_all();
  btHashedOverlappingPairCache::processAllOverlappingPairs(callback, owner);
}

void PairCache::cleanProxyFromPairs(btBroadphaseProxy* proxy, btDispatcher* /*owner*/) {
  if (const int slot = links_.slot_of(*proxy); slot >= 0) objects_.forget_contacts(slot);
}

void PairCache::removeOverlappingPairsContainingProxy(btBroadphaseProxy* proxy,
                                                      btDispatcher* /*owner*/) {
  const int slot = links_.slot_of(*proxy);
  if (slot < 0) return;
  state_.remove_pairs(slot);
  objects_.forget_contacts(slot);
}

}  // namespace impactlab::robust::detail
