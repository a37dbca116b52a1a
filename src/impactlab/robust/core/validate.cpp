#include "impactlab/robust/core/validate.hpp"

#include "impactlab/robust/joints/joint.hpp"

namespace impactlab::robust::detail {

bool are_bodies_valid(const State& state) {
  std::size_t listed = 0;
  for (int slot = 0; slot < std::ssize(state.bodies); ++slot) {
    const Body& body = state.bodies[slot];
    listed += body.is_listed ? 1 : 0;
    if (state.marks[slot] >= 0 || (body.awake && !body.is_listed)) return false;
    if (body.awake && body.kind == Kind::fixed) return false;
    if (body.sleeping_island >= 0 &&
        (body.awake ||
         std::ranges::count(state.sleeping_islands[body.sleeping_island], slot) != 1)) {
      return false;
    }
    const auto is_its = [&](const Joint* joint) { return joint->a == slot || joint->b == slot; };
    if (!std::ranges::all_of(body.joints, is_its)) return false;
  }
  return listed == state.active.size();
}

bool are_pairs_valid(const State& state) {
  for (int index = 0; index < std::ssize(state.pairs); ++index) {
    const Pair& pair = state.pairs[index];
    if (pair.a < 0) continue;
    const Body::PairLink& in_a = state.bodies[pair.a].pairs[pair.link_a];
    const Body::PairLink& in_b = state.bodies[pair.b].pairs[pair.link_b];
    if (in_a.pair != index || in_b.pair != index || in_a.other != pair.b || in_b.other != pair.a) {
      return false;
    }
  }
  // Each body that moves is where the index has it.
  return state.aabbs.is_valid() && std::ranges::all_of(state.active, [&](int slot) {
           const Body& body = state.bodies[slot];
           const Aabb aabb = body.collider->aabb_at(body.pose);
           bool is_found = false;
           state.aabbs.query(aabb, [&](int other) { is_found = is_found || other == slot; });
           return is_found && state.aabbs.fat(slot).contains(aabb);
         });
}

bool are_islands_valid(const State& state, std::span<const Island> islands) {
  std::vector<int> island_of(state.bodies.size(), -1);
  for (int i = 0; i < std::ssize(islands); ++i) {
    for (const int slot : islands[i].bodies) {
      if (std::exchange(island_of[slot], i) >= 0 || !state.is_simulated(slot)) return false;
    }
  }
  for (int i = 0; i < std::ssize(islands); ++i) {
    const auto is_within = [&](int slot) {
      return !state.is_simulated(slot) || island_of[slot] == i;
    };
    for (const int index : islands[i].pairs) {
      if (!is_within(state.pairs[index].a) || !is_within(state.pairs[index].b)) return false;
    }
    for (const Joint* joint : islands[i].joints) {
      if (!is_within(joint->a) || !is_within(joint->b)) return false;
    }
  }
  return true;
}

}  // namespace impactlab::robust::detail
