#include "impactlab/sim/behaviour.hpp"

namespace impactlab::sim {

std::unique_ptr<Behaviour> make_rays(World&) {
  return std::make_unique<Behaviour>();
}

}  // namespace impactlab::sim
