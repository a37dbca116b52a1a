#include "impactlab/robust/bullet/queries.hpp"

#include "impactlab/robust/bullet/convert.hpp"

namespace impactlab::robust::detail {
namespace {

/// Bullet's manifolds hold points up to this far apart.
constexpr double reported_gap = 0.02;

/// Bullet's normal points from its second body to its first, so our A is its B.
void fill(btPersistentManifold& out, const State& state, const Objects& objects,
          const Manifold& manifold, int slot_a, int slot_b, const Material& material,
          const Impact* impact, bool moved_on) {
  const Body& a = state.bodies[slot_a];
  const Body& b = state.bodies[slot_b];
  const double unit = state.settings.length_unit;
  out.setBodies(objects.source(slot_b), objects.source(slot_a));
  out.setContactBreakingThreshold(to_bullet(reported_gap, unit));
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
    shown = {to_bullet(b.pose.to_local(on_b), unit), to_bullet(a.pose.to_local(on_a), unit),
             to_bullet(normal), to_bullet(gap, unit)};
    shown.m_positionWorldOnA = to_bullet(on_b, unit);
    shown.m_positionWorldOnB = to_bullet(on_a, unit);
    shown.m_appliedImpulse = to_bullet(point.impulse, unit);
    shown.m_combinedFriction = material.friction;
    shown.m_combinedRestitution = material.restitution;
    shown.m_combinedRollingFriction = to_bullet(material.rolling_friction, unit);
    shown.m_combinedSpinningFriction = to_bullet(material.spinning_friction, unit);
    const Vec3 friction =
        load > 0 ? Vec3(manifold.friction_force * (point.impulse / load)) : Vec3(0);
    shown.m_lateralFrictionDir1 = to_bullet(along);
    shown.m_lateralFrictionDir2 = to_bullet(beside);
    shown.m_appliedImpulseLateral1 = to_bullet(dot(friction, along), unit);
    shown.m_appliedImpulseLateral2 = to_bullet(dot(friction, beside), unit);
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
  objects_.note_change(*static_cast<const btCollisionObject*>(proxy->m_clientObject));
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
  // By body, so that the order within an island does not depend on the rest of the world.
  for (int slot = 0; slot < std::ssize(state_.bodies); ++slot) {
    for (const auto [other, index] : state_.bodies[slot].pairs) {
      const Pair& pair = state_.pairs[index];
      if (slot != (state_.bodies[pair.b].is_dynamic() ? pair.b : pair.a)) continue;
      for (const Manifold& manifold : pair.manifolds)
        sources.push_back({&manifold, &pair, nullptr});
    }
  }
  for (const Impact& impact : state_.impacts)
    sources.push_back({&impact.manifold, nullptr, &impact});
  if (manifolds_.size() < sources.size()) manifolds_.resize(sources.size());
  state_.workers.each(sources.size(), 256, [&](int i) {
    const auto [manifold, pair, impact] = sources[i];
    if (pair != nullptr) {
      fill(manifolds_[i], state_, objects_, *manifold, pair->a, pair->b, pair->material, nullptr,
           pair->outruns);
    } else {
      fill(manifolds_[i], state_, objects_, *manifold, impact->a, impact->b, impact->material,
           impact, true);
    }
  });
  for (btPersistentManifold& manifold : std::span(manifolds_).first(sources.size())) {
    if (manifold.getNumContacts() == 0) continue;
    manifold.m_index1a = m_manifoldsPtr.size();
    m_manifoldsPtr.push_back(&manifold);
  }
}

}  // namespace impactlab::robust::detail
