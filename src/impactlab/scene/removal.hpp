#pragma once

#include <string>
#include <vector>

#include "impactlab/scene/item.hpp"
#include "impactlab/scene/scene.hpp"

namespace impactlab::scene {

struct Removal {
  Scene scene;
  std::vector<std::string> dependents;  ///< The keys that could not stand without what is gone.
};

/// A checked copy without the items, and without whatever refers to them: joints, actions, plots
/// and so on. A gun that aimed at a body keeps aiming at its place. Throws files::InputError.
Removal without(Scene scene, const Items& items);

}  // namespace impactlab::scene
