#include "impactlab/robust/continuous/next_slice.hpp"

#include "impactlab/robust/collision/broad_phase.hpp"
#include "impactlab/robust/collision/narrow_phase.hpp"
#include "impactlab/robust/core/sleep.hpp"

namespace impactlab::robust::detail {
namespace {

BodyState state_within(const Body& body, double time) {
  if (time >= body.path.end) return body;
  return body.state_at(time);
}

/// Takes back the impulses of the time that is to be solved again, as if they had been steady.
void forget_impulses(State& state, int slot, double time, std::span<const Track> tracks) {
  const Body& body = state.bodies[slot];
  if (tracks[slot].solved_until <= time) return;
  const double kept = time / tracks[slot].solved_until;
  const auto is_own = [&](int other) {
    return !state.is_simulated(other) || state.bodies[other].id > body.id;
  };
  for (const auto [other, pair] : body.pairs) {
    if (!is_own(other)) continue;
    for (Manifold& manifold : state.pairs[pair].manifolds) {
      for (ContactPoint& point : manifold.points()) point.impulse *= static_cast<float>(kept);
    }
  }
  for (Joint* joint : body.joints) {
    if (!is_own(joint->other(slot))) continue;
    joint->history.rewind(tracks[slot].solved_until - time);
    joint->impulse_on_a = joint->impulse_on_a * kept;
    joint->impulse_on_b = joint->impulse_on_b * kept;
  }
}

}  // namespace

Slice solve_next_slice(State& state, Solver& solver, std::vector<Track>& tracks, int slot,
                       double time) {
  Slice slice;
  int slices = 0;
  const auto enrol = [&](int other) {
    if (other < 0 || !state.bodies[other].is_dynamic() || tracks[other].member >= 0) return;
    wake(state, other);
    Body& body = state.bodies[other];
    static_cast<BodyState&>(body) = state_within(body, time);
    forget_impulses(state, other, time, tracks);
    tracks[other].member = static_cast<int>(slice.bodies.size());
    slice.bodies.push_back(other);
    slices = std::max(slices, tracks[other].slices);
  };
  enrol(slot);
  ContactFinder finder;
  for (int i = 0; i < std::ssize(slice.bodies); ++i) {
    const int member = slice.bodies[i];
    for (const Joint* joint : state.bodies[member].joints) {
      if (!joint->is_broken) enrol(joint->other(member));
    }
    add_pairs_midway(state, member, state.step - time);
    for (const auto [other, index] : state.bodies[member].pairs) {
      const int place = tracks[other].member;
      if (place >= 0 && place < i) continue;
      const BodyState& own = state.bodies[member];
      const BodyState partner =
          place >= 0 ? BodyState(state.bodies[other]) : state_within(state.bodies[other], time);
      Pair& pair = state.pairs[index];
      const BodyState& a = pair.a == member ? own : partner;
      const BodyState& b = pair.a == member ? partner : own;
      if (state.needs_permit(pair) && !pair.is_vetoed) pair.is_vetoed = !state.host.permits(index);
      update_pair(state, pair, a, b, time, finder);
      if (state.has_reviews) review_pair(state, index, a, b, time);
      if (pair.is_fast()) slice.pairs.push_back(index);
      state.statuses[index] =
          pair.touching || pair.solved ? PairStatus::connects : PairStatus::loose;
      if (state.statuses[index] == PairStatus::connects) enrol(other);
    }
  }

  Islands islands;
  islands.build(state, slice.bodies);
  solver.run(state, islands.all(), time, slices);
  for (const int member : slice.bodies) {
    Track& track = tracks[member];
    track = {.is_crowded = track.is_crowded,
             .version = track.version + 1,
             .impacts = track.impacts,
             .slices = slices + 1,
             .island_size = static_cast<int>(slice.bodies.size()),
             .crowd = track.crowd,
             .stuck_to = track.stuck_to};
  }
  return slice;
}

}  // namespace impactlab::robust::detail
