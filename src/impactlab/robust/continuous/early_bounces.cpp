#include "impactlab/robust/continuous/early_bounces.hpp"

#include "impactlab/robust/solver/contact_rows.hpp"

namespace impactlab::robust::detail {
namespace {

/// Bounces the pair's deferred points that are within `reach` of touching, and hands them to the
/// solver.
void bounce_now(State& state, Pair& pair, double reach, ConstraintSystem& system) {
  constexpr int passes = 4;
  const std::array<Body*, 2> bodies{&state.bodies[pair.a], &state.bodies[pair.b]};
  system.members.assign(2, {});
  for (int i = 0; i < 2; ++i) {
    const Body& body = *bodies[i];
    system.members[i].velocity = body.velocity;
    if (body.is_simulated())
      system.members[i].set_mass(body, body.pose.basis, body.inertia.inverse);
  }
  for (Manifold& manifold : pair.manifolds) {
    Manifold nearby = manifold;
    for (int i = 0; i < manifold.count; ++i) {
      ContactPoint& point = manifold.storage[i];
      nearby.storage[i].deferred = !point.deferred || point.separation > reach;
      if (point.separation <= reach) point.deferred = false;
    }
    if (std::ranges::all_of(nearby.points(), &ContactPoint::deferred)) continue;
    pair.solved = true;
    system.truncate(0);
    ContactRows::add(nearby, {}, state.settings.slop, system, {0, bodies[0]}, {1, bodies[1]},
                     false);
    system.prepare(system.members[0].mass + system.members[1].mass);
    for (int pass = 0; pass < passes; ++pass) system.relax();
    for (Row& row : system.rows) {
      system.set_impulse(system.constraints[0], row,
                         row.impulse * (1 + std::min(pair.material.restitution, 1.0F)));
      manifold.storage[0].impulse += static_cast<float>(row.impulse);
    }
  }
  for (int i = 0; i < 2; ++i) bodies[i]->velocity = system.members[i].velocity;
  pair.rebound = 0;
}

}  // namespace

void bounce_early(State& state, std::span<const Island> islands) {
  if (state.fixes.exact_bounce && std::ssize(state.fast_pairs) <= state.settings.max_bounces)
    return;
  const double margin = state.contact_margin() / 2;
  ConstraintSystem system;
  std::vector<Pair*> bounces;
  for (const Island& island : islands) {
    bounces.clear();
    for (const int index : island.pairs) {
      Pair& pair = state.pairs[index];
      if (pair.rebound == 0) continue;
      if (!state.fixes.exact_bounce && !pair.material.sticky) {
        bounce_now(state, pair, margin, system);
      } else if (state.is_simulated(pair.a) && state.is_simulated(pair.b)) {
        bounces.push_back(&pair);
      }
    }
    if (std::ssize(bounces) <= state.settings.max_bounces) continue;
    ++state.over_budget;
    std::ranges::stable_sort(bounces, {}, [](const Pair* pair) { return -pair->rebound; });
    for (Pair* pair : std::span(bounces).subspan(state.settings.max_bounces)) {
      float nearest = std::numeric_limits<float>::max();
      for (const Manifold& manifold : pair->manifolds) {
        for (const ContactPoint& point : manifold.points())
          nearest = std::min(nearest, point.separation);
      }
      if (pair->due < state.step) bounce_now(state, *pair, nearest + margin, system);
      pair->rebound = 0;
      pair->solved = true;
      for (Manifold& manifold : pair->manifolds) {
        for (ContactPoint& point : manifold.points()) point.deferred = false;
      }
    }
  }
}

}  // namespace impactlab::robust::detail
