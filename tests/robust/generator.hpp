#pragma once

#include <string>

#include "robust/rig.hpp"

namespace impactlab::test {

/// A scene of game content that follows from a seed: its kind, sizes, masses and step rate.
struct GeneratedScene {
  explicit GeneratedScene(int scene_seed);

  /// Adds the scene, which stands in a closed room with thin walls about the origin.
  void build(Rig& rig);
  bool is_in_room(const btVector3& point) const;

  int seed;
  btScalar rate;
  btScalar scale;  ///< Of its lengths.

  // Known once it is built:
  std::string description;
  bool comes_to_rest = false;  ///< Friction ends its motion.
  bool is_crash = false;
  std::vector<robust::Body*> chain;  ///< Rings that must stay in each other.
};

}  // namespace impactlab::test
