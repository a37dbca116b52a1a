#include "impactlab/sim/filtering.hpp"

#include "impactlab/sim/world.hpp"

namespace impactlab::sim {

void refilter(World& world, Entity& entity) {
  btBroadphaseProxy* proxy = entity.body->getBroadphaseHandle();
  if (proxy == nullptr) return;
  const scene::FilterBits wanted = filter_of(entity);
  if (wanted == scene::FilterBits{proxy->m_collisionFilterGroup, proxy->m_collisionFilterMask})
    return;
  proxy->m_collisionFilterGroup = wanted.group;
  proxy->m_collisionFilterMask = wanted.mask;
  // Bullet's own broadphase asks the filter only as it makes a pair.
  if (world.engine.robust() == nullptr) world.bullet().refreshBroadphaseProxy(entity.body.get());
  world.bullet().updateSingleAabb(entity.body.get());
}

}  // namespace impactlab::sim
