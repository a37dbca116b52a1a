#pragma once

#include <LinearMath/btVector3.h>

#include "impactlab/robust/collision/collider.hpp"

class btCollisionShape;

namespace impactlab::robust::detail {

/// Enough about a shape to notice that it was replaced, scaled or edited.
struct ShapeSignature {
  const btCollisionShape* shape = nullptr;
  int type = 0;
  int revision = 0;
  btVector3 low{0, 0, 0};
  btVector3 high{0, 0, 0};

  static ShapeSignature of(const btCollisionShape& shape);
  bool operator==(const ShapeSignature&) const = default;
};

/// A dynamic body's meshes become convex pieces, so that they collide with other meshes too.
Collider make_collider(const btCollisionShape& shape, bool dynamic, bool exact_surfaces,
                       double unit);

}  // namespace impactlab::robust::detail
