#pragma once

#include <LinearMath/btVector3.h>

#include <cstdint>
#include <functional>

#include "impactlab/robust/collision/collider.hpp"

class btCollisionShape;

namespace impactlab::robust::detail {

/// Enough about a shape to notice that it was replaced, scaled or edited.
struct ShapeSignature {
  const btCollisionShape* shape = nullptr;
  int type = 0;
  int parts = 0;             ///< Children or vertices.
  std::uint64_t places = 0;  ///< A digest of the children's transforms.
  btVector3 low{0, 0, 0};
  btVector3 high{0, 0, 0};

  static ShapeSignature of(const btCollisionShape& shape);
  bool operator==(const ShapeSignature&) const = default;
};

struct ColliderOptions {
  /// A dynamic body's meshes become convex pieces, so that they collide with other meshes too.
  bool dynamic;
  double ignored_margin;  ///< See `Settings`.
  double unit;
  std::function<void()> on_distance_field;  ///< Such a shape is left out.
};

Collider make_collider(const btCollisionShape& shape, const ColliderOptions& options);

}  // namespace impactlab::robust::detail
