#pragma once

#include "robust/rig.hpp"

namespace impactlab::test {

/// Cubes of 1 m in square layers, on the ground. The top one comes last.
void build_pyramid(Rig& rig, int layers);

/// Hulls of 12 points, falling in layers into a pit of `width` by 4 m about the origin.
void build_debris(Rig& rig, int count, btScalar width);

/// A door of 0.9 x 2 x 0.04 m about (0, 1, 0), cut into long splinters that lie face to face.
void build_splinters(Rig& rig, int count, geometry::Random& random);

}  // namespace impactlab::test
