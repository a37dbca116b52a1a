#pragma once

#include <FractureDemo/btFractureDynamicsWorld.h>

#include "demos/browser.hpp"

namespace impactlab::demos {

/// The fracture example derives a world of its own, and compiled code cannot be given another base
/// class. So this moves its bodies into a world of the profile that overrides `solveConstraints` as
/// the example's does, and has the example's code break them there.
Running move_fracture_example(btFractureDynamicsWorld& original, Profile profile, int threads);

}  // namespace impactlab::demos
