#pragma once

#include <atomic>
#include <memory>
#include <vector>

#include "impactlab/robust/collision/aabb_index.hpp"
#include "impactlab/robust/core/assert.hpp"
#include "impactlab/robust/core/body.hpp"
#include "impactlab/robust/core/host.hpp"
#include "impactlab/robust/core/pair.hpp"
#include "impactlab/robust/core/workers.hpp"
#include "impactlab/robust/fixes.hpp"
#include "impactlab/robust/settings.hpp"

namespace impactlab::robust::detail {

/// Everything that the stages of a step share. A body is named by its slot in `bodies`.
struct State {
  State(Host& world, const Fixes& chosen, int threads)
      : host(world), fixes(chosen), workers(threads) {}

  Host& host;
  Fixes fixes;
  Settings settings;
  Workers workers;
  bool portable = false;     ///< Whether to run the plain kernels.
  bool has_vetoes = false;   ///< Whether the game has a say in every pair, in every step.
  bool has_reviews = false;  ///< Whether it looks at contacts before they act.
  double step = 0;
  double gravity = 0;       ///< The magnitude.
  double bounce_speed = 0;  ///< Slower impacts do not bounce.
  /// How often an island has run into a budget, in all steps so far.
  std::atomic<std::int64_t> over_budget = 0;

  std::vector<Body> bodies;
  /// The bodies that are awake or were changed. The stages walk this, never `bodies`.
  std::vector<int> active;
  std::vector<std::vector<int>> sleeping_islands;
  std::vector<int> free_sleeping_islands;

  AabbIndex aabbs;
  std::vector<Pair> pairs;
  std::vector<int> fast_pairs;  ///< Those that are about to bounce, or outrun their contacts.
  std::vector<Impact> impacts;

  // Small tables beside the large records, for the loops that cannot be spread over threads.
  std::vector<PairStatus> statuses;  ///< By pair.
  std::vector<char>
      stirs;  ///< By slot: it has moved enough in this step to reach a dormant partner.
  std::vector<int> marks;  ///< By slot; -1 except within a stage.
  bool has_had_kinematic_body = false;
  bool has_had_vetoing_body = false;
  std::uint64_t last_id = 0;

  int add_body();
  /// Its joints must have been detached.
  void remove_body(int slot);
  /// Lists a body in `active`.
  void activate(int slot);
  void sort_by_id(std::span<int> slots) const;

  /// The index of the two bodies' pair, which is made if need be; -1 if the game refuses that.
  int pair_up(int first, int second);
  /// Without asking the game.
  int add_pair(int a, int b);
  void remove_pair(int index);
  void remove_pairs(int slot);
  /// After a body's shape was edited: its contacts are found anew, and inherit the old forces.
  void renew_pairs(int slot);
  /// The index of the pair, or -1.
  int find_pair(int a, int b) const;
  /// Puts two slots in the order of a Pair.
  std::pair<int, int> ordered(int a, int b) const;

  /// Whether the game's filters let two bodies push each other.
  bool may_collide(int a, int b) const;
  bool needs_permit(const Pair& pair) const {
    return has_vetoes || (has_had_vetoing_body && (bodies[pair.a].vetoes || bodies[pair.b].vetoes));
  }
  bool bounces(const Material& material, double approach) const;
  bool is_simulated(int slot) const { return slot >= 0 && bodies[slot].is_simulated(); }

  /// Surfaces nearer than this have contacts.
  double contact_margin() const {
    constexpr double greatest_fall = 0.05;
    return settings.contact_margin + std::min(gravity * step * step, greatest_fall);
  }
  /// An overlap of less than this is no collision.
  double slop(double half_thickness) const { return std::min(half_thickness / 8, settings.slop); }
  double speculative_distance(double half_thickness) const {
    return std::max(2 * half_thickness, settings.speculative_distance);
  }

 private:
  std::vector<int> free_slots_;
  std::vector<int> free_pairs_;
};

inline void prefetch_links(const Body& body) {
  if (body.pairs.empty()) return;
  prefetch(body.pairs.front());
  prefetch(body.pairs.back());
}

/// Without the cure, a step turns a body by at most 45 degrees, as in Bullet.
inline Vec3 limited_spin(const State& state, const Vec3& spin) {
  if (state.fixes.exact_spin) return spin;
  const double greatest = std::numbers::pi / 4 / state.step;
  return square(spin) > square(greatest) ? normalize(spin) * greatest : spin;
}

/// Half the thickness of the thinner body that can be pushed.
inline double half_thickness(const Body& a, const Body& b) {
  if (a.is_dynamic() != b.is_dynamic()) return (a.is_dynamic() ? a : b).collider->half_thickness;
  return std::min(a.collider->half_thickness, b.collider->half_thickness);
}

}  // namespace impactlab::robust::detail
