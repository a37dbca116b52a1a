#pragma once

#include "impactlab/sim/entity.hpp"

namespace impactlab::sim {

class World;

inline scene::FilterBits filter_of(const Entity& entity) {
  return entity.source->filter.bits(entity.is_dynamic());
}

inline bool may_collide(const Entity& a, const Entity& b) {
  return filter_of(a).meets(filter_of(b));
}

/// Gives a body that is in the world the scene's present `group` and `mask`, if it has others.
void refilter(World& world, Entity& entity);

}  // namespace impactlab::sim
