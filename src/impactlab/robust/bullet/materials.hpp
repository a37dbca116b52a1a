#pragma once

#include "impactlab/robust/bullet/links.hpp"
#include "impactlab/robust/core/state.hpp"
#include "impactlab/robust/types.hpp"

namespace impactlab::robust::detail {

/// How the surfaces of two objects act on each other.
class Materials {
 public:
  Materials(const State& state, const Links& links) : state_(state), links_(links) {}

  MaterialRule game_rule;
  MaterialRule sticky_rule;  ///< It follows the game's.

  /// Whether the game has replaced one of Bullet's `gCalculateCombined` functions.
  static bool has_own_formulas();

  /// By Bullet's usual formulas. From any thread.
  Material usual(int a, int b) const;
  Surface surface(int a, int b, const Vec3& point, const Vec3& normal) const;

  /// By the game's formulas. From the stepping thread.
  Material own(int a, int b) const;
  void give_own_spring(int a, int b, Surface& surface) const;

 private:
  Material ruled(int a, int b, PairMaterial material) const;
  bool has_spring(int a, int b) const;

  const State& state_;
  const Links& links_;
};

}  // namespace impactlab::robust::detail
