#include "impactlab/robust/core/bullet_parts.hpp"

namespace impactlab::robust::detail {
namespace {

/// Bullet's manifolds hold points up to this far apart.
constexpr double reported_gap = 0.02;

/// Bullet's normal points from its second body to its first, so our A is its B.
void fill(btPersistentManifold& out, const State& state, const Manifold& manifold, int slot_a,
          int slot_b, const PairMaterial& material, const Impact* impact, bool moved_on) {
  const Object& a = state.objects[slot_a];
  const Object& b = state.objects[slot_b];
  out.setBodies(b.source, a.source);
  out.setContactBreakingThreshold(static_cast<btScalar>(reported_gap));
  out.setContactProcessingThreshold(BT_LARGE_FLOAT);
  const Vec3 normal = a.pose.basis * manifold.normal;
  const Vec3 along = perpendicular(normal);
  const Vec3 beside = cross(normal, along);
  float load = 0;
  for (const ContactPoint& point : manifold.points()) load += point.force;
  int count = 0;
  for (int i = 0; i < manifold.count; ++i) {
    const ContactPoint& point = manifold.storage[i];
    const Vec3 core = b.pose(point.on_b);
    double gap = dot(core - a.pose.origin, normal) - point.level;
    // Where the bodies have since gone far, being behind the contact's plane is no overlap.
    if (moved_on) gap = std::max(gap, std::min(double{point.separation}, 0.0));
    if (point.impulse == 0 && impact == nullptr && gap > reported_gap) continue;
    const Vec3 on_b = core - normal * double{point.radius};
    const Vec3 on_a = impact != nullptr ? a.pose(impact->on_a[i]) : on_b - normal * gap;
    btManifoldPoint& shown = out.getContactPoint(count++);
    shown = {to_bullet(b.pose.to_local(on_b)), to_bullet(a.pose.to_local(on_a)), to_bullet(normal),
             static_cast<btScalar>(gap)};
    shown.m_positionWorldOnA = to_bullet(on_b);
    shown.m_positionWorldOnB = to_bullet(on_a);
    shown.m_appliedImpulse = point.impulse;
    shown.m_combinedFriction = material.friction;
    shown.m_combinedRestitution = material.restitution;
    shown.m_combinedRollingFriction = material.rolling_friction;
    shown.m_combinedSpinningFriction = material.spinning_friction;
    const Vec3 friction =
        load > 0 ? Vec3(manifold.friction_force * (point.impulse / load)) : Vec3(0);
    shown.m_lateralFrictionDir1 = to_bullet(along);
    shown.m_lateralFrictionDir2 = to_bullet(beside);
    shown.m_appliedImpulseLateral1 = static_cast<btScalar>(dot(friction, along));
    shown.m_appliedImpulseLateral2 = static_cast<btScalar>(dot(friction, beside));
  }
  out.setNumContacts(count);
}

}  // namespace

// Bodies that arrive in order, as a level's do, would grow Bullet's tree into a list. Each goes in
// at a scattered place instead, until the first query puts it right.
btBroadphaseProxy* QueryBroadphase::createProxy(const btVector3& low, const btVector3& high,
                                                int shape_type, void* owner, int group, int mask,
                                                btDispatcher* dispatcher) {
  const btVector3 place = to_bullet(scatter_.in_cube());
  btBroadphaseProxy* proxy =
      btDbvtBroadphase::createProxy(place, place, shape_type, owner, group, mask, dispatcher);
  setAabb(proxy, low, high, dispatcher);
  ++unplaced_;
  return proxy;
}

void QueryBroadphase::setAabb(btBroadphaseProxy* proxy, const btVector3& low, const btVector3& high,
                              btDispatcher* /*dispatcher*/) {
  proxy->m_aabbMin = low;
  proxy->m_aabbMax = high;
  mark_stale();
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

void QueryBroadphase::calculateOverlappingPairs(btDispatcher* /*dispatcher*/) {
  catch_up();
}

void QueryBroadphase::catch_up() {
  if (!is_stale_) return;
  const std::scoped_lock lock(mutex_);
  if (!is_stale_) return;
  // Proxies never leave the first stage, since Bullet's own search for pairs never runs.
  btDbvt& tree = m_sets[DYNAMIC_SET];
  const bool rebuilds = 4 * std::exchange(unplaced_, 0) > tree.m_leaves;
  for (btDbvtProxy* proxy = m_stageRoots[0]; proxy != nullptr; proxy = proxy->links[1]) {
    btDbvtVolume box = btDbvtVolume::FromMM(proxy->m_aabbMin, proxy->m_aabbMax);
    if (rebuilds) {
      proxy->leaf->volume = box;
    } else if (NotEqual(box, proxy->leaf->volume)) {
      tree.update(proxy->leaf, box);
    }
  }
  constexpr int leaves_built_bottom_up = 4;
  if (rebuilds) tree.optimizeTopDown(leaves_built_bottom_up);
  tree.optimizeIncremental(1 + tree.m_leaves / 100);
  is_stale_ = false;
}

int ContactDispatcher::getNumManifolds() const {
  const_cast<ContactDispatcher*>(this)->publish();
  return btCollisionDispatcher::getNumManifolds();
}

btPersistentManifold* ContactDispatcher::getManifoldByIndexInternal(int index) {
  publish();
  return btCollisionDispatcher::getManifoldByIndexInternal(index);
}

btPersistentManifold** ContactDispatcher::getInternalManifoldPointer() {
  publish();
  return btCollisionDispatcher::getInternalManifoldPointer();
}

void ContactDispatcher::publish() {
  if (!std::exchange(is_stale_, false)) return;
  // Manifolds that Bullet made, for a character controller say, stay in the list.
  int kept = 0;
  const std::less<const btPersistentManifold*> before;
  for (int i = 0; i < m_manifoldsPtr.size(); ++i) {
    btPersistentManifold* manifold = m_manifoldsPtr[i];
    if (before(manifold, manifolds_.data()) ||
        !before(manifold, manifolds_.data() + manifolds_.size())) {
      manifold->m_index1a = kept;
      m_manifoldsPtr[kept++] = manifold;
    }
  }
  m_manifoldsPtr.resize(kept);

  struct Source {
    const Manifold* manifold;
    const Pair* pair;
    const Impact* impact;
  };
  std::vector<Source> sources;
  const auto exists = [&](int slot) { return state_.objects[slot].source != nullptr; };
  for (const Pair& pair : state_.pairs) {
    if (pair.manifolds.empty() || !exists(pair.a) || !exists(pair.b)) continue;
    for (const Manifold& manifold : pair.manifolds) sources.push_back({&manifold, &pair, nullptr});
  }
  for (const Impact& impact : state_.impacts) {
    if (exists(impact.a) && exists(impact.b))
      sources.push_back({&impact.manifold, nullptr, &impact});
  }
  if (manifolds_.size() < sources.size()) manifolds_.resize(sources.size());
  state_.workers.each(sources.size(), 256, [&](int i) {
    const auto [manifold, pair, impact] = sources[i];
    if (pair != nullptr) {
      fill(manifolds_[i], state_, *manifold, pair->a, pair->b, pair->material, nullptr,
           pair->outruns);
    } else {
      fill(manifolds_[i], state_, *manifold, impact->a, impact->b, impact->material, impact, true);
    }
  });
  for (btPersistentManifold& manifold : std::span(manifolds_).first(sources.size())) {
    if (manifold.getNumContacts() == 0) continue;
    manifold.m_index1a = m_manifoldsPtr.size();
    m_manifoldsPtr.push_back(&manifold);
  }
}

}  // namespace impactlab::robust::detail
