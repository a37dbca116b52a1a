#include <impactlab/robust/world.hpp>

#include "level.hpp"

std::unique_ptr<btDiscreteDynamicsWorld> create_world() {
  return std::make_unique<impactlab::robust::World>();
}
