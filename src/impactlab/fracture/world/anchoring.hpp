#pragma once

#include "impactlab/fracture/world/rigid_part.hpp"

namespace impactlab::fracture::detail {

/// Gives a part feet wherever it touches an object, which is the body of `beneath` unless that is
/// null. Returns their area. Pieces that are bonded already get no more.
double add_mount(RigidPart& part, btCollisionObject& object, RigidPart* beneath);

}  // namespace impactlab::fracture::detail
