#pragma once

#include <memory>
#include <vector>

#include "impactlab/robust/collision/contact_finder.hpp"

namespace impactlab::robust::detail {

/// The public `PairMaterial`, in metres.
struct Material {
  float friction = 0;
  float restitution = 0;
  float rolling_friction = 0;
  float spinning_friction = 0;
  bool sticky = false;
};

enum class PairStatus : char {
  dormant,  ///< Out of reach, and so until one of its bodies stirs.
  loose,
  connects,  ///< Touches or is solved, so its bodies are in one island.
};

/// Two bodies whose AABBs overlap. A is the larger, or the one with a mesh.
struct Pair {
  int a = -1;  ///< Slots; -1 in a free pair.
  int b = -1;
  int link_a = 0;  ///< Its place in each body's list of pairs.
  int link_b = 0;
  bool touching = false;   ///< Now or within the step.
  bool solved = false;     ///< The solver has some of its points in this step.
  bool outruns = false;    ///< Moves too far in a step for its contacts to cover.
  bool is_vetoed = false;  ///< By the game, for this step.
  bool slams = false;      ///< A face is about to land flat and hard, and the solver is to stop it.
  float rebound = 0;      ///< The speed of the bounce that is left to the continuous stage, if any.
  float due = 0;          ///< When in the step that bounce is expected.
  float steady_load = 0;  ///< The sum of its points' steady forces.
  Material material;
  std::vector<Manifold> manifolds;
  SeparationCache cache;
  std::unique_ptr<PartCache> parts;  ///< Unless both shapes are convex.

  /// B as seen from A when the manifolds were built. They serve until it has moved.
  Vec3 built_position{0};
  Quat built_rotation{1, 0, 0, 0};
  double built_reach = -1;
  double rocked = 0;  ///< How far it has moved since the oldest of them was.

  PairStatus status() const {
    if (touching || solved) return PairStatus::connects;
    return manifolds.empty() && built_reach >= 0 && !outruns ? PairStatus::dormant
                                                             : PairStatus::loose;
  }
  bool is_fast() const { return outruns || rebound > 0; }
  bool is_soft() const { return !manifolds.empty() && manifolds.front().is_soft(); }
};

/// A collision that the continuous stage resolved within the last step.
struct Impact {
  int pair = 0;
  Material material;
  Manifold manifold;  ///< Its forces are impulses.
  Pose a;             ///< Where the bodies were.
  Pose b;
};

}  // namespace impactlab::robust::detail
