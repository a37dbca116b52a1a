#pragma once

#include "level.hpp"

/// A volume that notices what is inside it, and stops nothing.
class Trigger {
 public:
  Trigger(Level& level, btCollisionShape& shape, const btVector3& place);

  /// The objects that touch its shape, not just its bounding box.
  std::vector<const btCollisionObject*> contents();

 private:
  btDiscreteDynamicsWorld& world_;
  btPairCachingGhostObject& ghost_;
};
