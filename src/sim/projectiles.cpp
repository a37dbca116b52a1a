#include "impactlab/sim/behaviour.hpp"

namespace impactlab::sim {

std::unique_ptr<Behaviour> make_projectiles(World&) {
  return std::make_unique<Behaviour>();
}

}  // namespace impactlab::sim
