#include "impactlab/robust/bullet/broadphase.hpp"

namespace impactlab::robust::detail {

void QueryBroadphase::note_moves(std::span<const int> slots) {
  moved_.add(slots);
  if (!slots.empty()) is_stale_ = true;
}

void QueryBroadphase::add_pending(btDbvtProxy& proxy) {
  if (proxy.stage >= 0) return;
  proxy.stage = static_cast<int>(pending_.size());
  pending_.push_back(&proxy);
  is_stale_ = true;
}

btBroadphaseProxy* QueryBroadphase::createProxy(const btVector3& low, const btVector3& high,
                                                int /*shape_type*/, void* owner, int group,
                                                int mask, btDispatcher* /*dispatcher*/) {
  auto* proxy = new btDbvtProxy(low, high, owner, group, mask);
  proxy->m_uniqueId = ++m_gid;
  proxy->leaf = nullptr;
  proxy->stage = -1;
  add_pending(*proxy);
  return proxy;
}

void QueryBroadphase::destroyProxy(btBroadphaseProxy* proxy, btDispatcher* dispatcher) {
  m_paircache->removeOverlappingPairsContainingProxy(proxy, dispatcher);
  const auto* own = static_cast<btDbvtProxy*>(proxy);
  if (own->leaf != nullptr) m_sets[DYNAMIC_SET].remove(own->leaf);
  if (const int place = own->stage; place >= 0) {
    (pending_[place] = pending_.back())->stage = place;
    pending_.pop_back();
  }
  delete own;
}

void QueryBroadphase::setAabb(btBroadphaseProxy* proxy, const btVector3& low, const btVector3& high,
                              btDispatcher* /*dispatcher*/) {
  proxy->m_aabbMin = low;
  proxy->m_aabbMax = high;
  add_pending(*static_cast<btDbvtProxy*>(proxy));
  if (const int slot = links_.slot_of(*proxy); slot >= 0) objects_.note_change(slot);
}

void QueryBroadphase::rayTest(const btVector3& from, const btVector3& to,
                              btBroadphaseRayCallback& callback, const btVector3& low,
                              const btVector3& high) {
  catch_up();
  btDbvtBroadphase::rayTest(from, to, callback, low, high);
}

void QueryBroadphase::aabbTest(const btVector3& low, const btVector3& high,
                               btBroadphaseAabbCallback& callback) {
  catch_up();
  btDbvtBroadphase::aabbTest(low, high, callback);
}

void QueryBroadphase::getBroadphaseAabb(btVector3& low, btVector3& high) const {
  const_cast<QueryBroadphase*>(this)->catch_up();
  btDbvtBroadphase::getBroadphaseAabb(low, high);
}

void QueryBroadphase::catch_up() {
  constexpr int leaves_built_bottom_up = 4;
  constexpr int few_leaves = 16;
  if (!is_stale_) return;
  const std::scoped_lock lock(mutex_);
  if (!is_stale_) return;
  for (const int slot : moved_.all()) {
    btCollisionObject* source = links_[slot].source;
    if (source != nullptr) add_pending(*static_cast<btDbvtProxy*>(source->getBroadphaseHandle()));
  }
  moved_.clear();

  btDbvt& tree = m_sets[DYNAMIC_SET];
  const auto unplaced = std::ranges::count(pending_, nullptr, &btDbvtProxy::leaf);
  const bool rebuilds = unplaced > few_leaves + tree.m_leaves / 4;
  for (btDbvtProxy* proxy : pending_) {
    proxy->stage = -1;
    btDbvtVolume box = btDbvtVolume::FromMM(proxy->m_aabbMin, proxy->m_aabbMax);
    if (proxy->leaf == nullptr) {
      // Bodies that arrive in order, as a level's do, would grow the tree into a list. Until it is
      // rebuilt, each goes in at a scattered place.
      const btVector3 place = to_bullet(scatter_.in_cube());
      proxy->leaf = tree.insert(rebuilds ? btDbvtVolume::FromMM(place, place) : box, proxy);
    } else if (!rebuilds && NotEqual(box, proxy->leaf->volume)) {
      tree.update(proxy->leaf, box);
    }
  }
  if (rebuilds) {
    for (btDbvtProxy* proxy : pending_) {
      proxy->leaf->volume = btDbvtVolume::FromMM(proxy->m_aabbMin, proxy->m_aabbMax);
    }
    tree.optimizeTopDown(leaves_built_bottom_up);
  }
  tree.optimizeIncremental(1 + static_cast<int>(pending_.size() / 100));
  pending_.clear();
  is_stale_ = false;
}

}  // namespace impactlab::robust::detail
