#pragma once

#include <BulletCollision/BroadphaseCollision/btDbvt.h>
#include <glm/vec3.hpp>

#include <functional>
#include <optional>
#include <unordered_map>
#include <vector>

#include "impactlab/sim/activity.hpp"

namespace impactlab::sim {

/// Where a straight path meets one convex part of a body, or a mesh. The normals are in the body's
/// frame, and are missing where the path starts or ends inside.
struct Crossing {
  std::optional<glm::dvec3> entry;
  std::optional<glm::dvec3> exit;
};

/// The static and kinematic bodies as they are drawn. Blasts and the count of tunnelled bodies use
/// these exact tests rather than Bullet's rays, so that they judge every profile alike.
class Obstacles {
 public:
  explicit Obstacles(const Activity& activity) : activity_(activity) {}

  void add(const Entity& entity);
  void remove(const Entity& entity);

  /// Catches up with bodies that have moved, and says whether any had.
  bool update();
  /// False only if nothing that moved in the last `update` came near this point.
  bool may_have_passed(const btVector3& point) const;

  /// Whether a path enters any obstacle but `ignored`, and those that its filter lets it pass.
  bool blocks(const btVector3& from, const btVector3& to, const Entity& ignored) const;

  /// Reports how a point that went from `from` to `to` in the last step met each obstacle, in that
  /// obstacle's moving frame.
  void follow(const btVector3& from, const btVector3& to,
              const std::function<void(const Entity&, const Crossing&)>& report) const;

 private:
  struct Leaf {
    const Entity* entity;
    btDbvtNode* node;
    btTransform transform;  ///< At the last update.
  };

  void near_path(const btVector3& from, const btVector3& to,
                 const std::function<void(const Entity&)>& visit) const;

  const Activity& activity_;
  btDbvt tree_;
  std::unordered_map<frame::BodyId, Leaf> leaves_;
  std::vector<btDbvtVolume> swept_;  ///< By those that moved in the last update.
};

}  // namespace impactlab::sim
