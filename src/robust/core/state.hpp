#pragma once

#include <cstdint>
#include <memory>
#include <unordered_map>
#include <vector>

#include "impactlab/robust/core/object.hpp"
#include "impactlab/robust/core/pair.hpp"
#include "impactlab/robust/core/workers.hpp"
#include "impactlab/robust/fixes.hpp"
#include "impactlab/robust/solver/joint.hpp"

class btOverlappingPairCache;

namespace impactlab::robust::detail {

/// The overlap that resting contacts keep, so that they do not come and go.
inline constexpr double resting_overlap = 5e-5;

/// Everything that the stages of a step share.
struct State {
  State(const Fixes& chosen, int threads) : fixes(chosen), workers(threads) {}

  Fixes fixes;
  Workers workers;
  MaterialRule material_rule;
  btOverlappingPairCache* bullet_pairs = nullptr;  ///< For its filter, and to feed ghost objects.
  bool portable = false;  ///< Whether to do without optional vector instructions.
  double step = 0;
  double gravity = 0;       ///< The magnitude.
  double bounce_speed = 0;  ///< Slower impacts do not bounce.

  std::vector<Object> objects;
  std::vector<int> free_slots;
  std::vector<int> removed_slots;  ///< They become free once their pairs are gone.
  std::vector<int> woken_islands;
  int next_island = 0;

  std::vector<Box> boxes;  ///< By object, with room to move.
  BoxTree tree;
  std::size_t tree_wear = 0;  ///< Boxes changed since the tree was built.
  std::vector<Pair> pairs;
  std::unordered_map<std::uint64_t, int> pair_indices;
  std::size_t unsorted_pairs = 0;  ///< Added since the pairs were last put in order.
  std::vector<int> active_pairs;   ///< Those with manifolds or a flag, and something awake.
  std::vector<Impact> impacts;

  std::vector<std::unique_ptr<Joint>> joints;

  /// The slot of an object, or -1 if it is not in this world.
  int slot_of(const btCollisionObject& source) const;

  static std::uint64_t pair_key(int a, int b) {
    return static_cast<std::uint64_t>(std::min(a, b)) << 32U |
           static_cast<unsigned>(std::max(a, b));
  }
  const Pair* find_pair(int a, int b) const {
    const auto entry = pair_indices.find(pair_key(a, b));
    return entry == pair_indices.end() ? nullptr : &pairs[entry->second];
  }

  /// Puts two slots in the order of a Pair.
  std::pair<int, int> ordered(int a, int b) const;
  /// Whether the user's filters let two objects push each other.
  bool may_collide(int a, int b) const;
  PairMaterial material(const Object& a, const Object& b) const;

  /// Surfaces nearer than this have contacts. It covers a step's fall from rest.
  double contact_margin() const { return 2e-3 + std::min(gravity * step * step, 0.05); }

  bool bounces(const PairMaterial& material, double approach) const;
};

/// Without the cure, a step turns a body by at most 45 degrees, as in Bullet.
inline Vec3 limited_spin(const State& state, const Vec3& spin) {
  if (state.fixes.exact_spin) return spin;
  const double greatest = SIMD_HALF_PI / 2 / state.step;
  return square(spin) > square(greatest) ? normalize(spin) * greatest : spin;
}

/// Half the thickness of the thinner body that can be pushed.
inline double half_thickness(const Object& a, const Object& b) {
  if (a.is_dynamic() != b.is_dynamic()) return (a.is_dynamic() ? a : b).collider->half_thickness;
  return std::min(a.collider->half_thickness, b.collider->half_thickness);
}

/// An overlap of less than this is no collision.
inline double overlap_tolerance(double half_thickness) {
  return std::clamp(half_thickness / 4, 4 * resting_overlap, 10 * resting_overlap);
}

/// How far ahead contacts are made. Faster movement is swept instead.
inline double lookahead(double half_thickness) {
  return std::max(2 * half_thickness, 0.02);
}

}  // namespace impactlab::robust::detail
