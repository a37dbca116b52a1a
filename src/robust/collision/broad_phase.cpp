#include "impactlab/robust/collision/broad_phase.hpp"

#include <optional>

namespace impactlab::robust::detail {
namespace {

/// The space in which a body wants contacts, and how far it moves there.
struct Reach {
  Aabb aabb;
  Vec3 move;
};

Reach reach_of(const State& state, const Body& body, double duration) {
  const Collider& collider = *body.collider;
  const double limit =
      body.is_dynamic() ? state.speculative_distance(collider.half_thickness) : infinity;
  const Vec3 move = no_longer_than(body.velocity.linear * duration, limit);
  const double angle =
      length(collider.visible_spin(body.velocity.angular, body.pose.basis)) * duration;
  const double swing = std::min(limit, std::min(angle, 2.0) * collider.core_radius);
  return {collider.aabb_at(body.pose).swept(move).grown(swing + state.contact_margin() / 2), move};
}

/// A body looks for new partners only when it leaves its fat AABB, or that has become far too fat.
std::optional<Aabb> new_fat_aabb(const State& state, int slot) {
  const Body& body = state.bodies[slot];
  const auto [needed, move] = reach_of(state, body, state.step);
  const double room = body.awake ? std::min(body.collider->radius / 16, 0.05) : 0;
  const Aabb fat = state.aabbs.fat(slot);
  if (!body.reshaped && fat.contains(needed) &&
      needed.grown(4 * room + 3 * length(move)).contains(fat)) {
    return std::nullopt;
  }
  return needed.swept(move).grown(room);
}

bool wants_pair(const State& state, int a, int b) {
  const Body& first = state.bodies[a];
  const Body& second = state.bodies[b];
  const bool matters = first.is_dynamic() || second.is_dynamic() || first.sensor || second.sensor ||
                       state.host.watches(a) || state.host.watches(b);
  return a != b && matters && state.find_pair(a, b) < 0 && state.host.may_pair(a, b);
}

void drop_pairs(State& state, int slot) {
  Body& body = state.bodies[slot];
  const Aabb fat = state.aabbs.fat(slot);
  for (int link = static_cast<int>(body.pairs.size()) - 1; link >= 0; --link) {
    const auto [other, pair] = body.pairs[link];
    if (body.reshaped || !fat.overlaps(state.aabbs.fat(other))) state.remove_pair(pair);
  }
  body.reshaped = false;
}

}  // namespace

void update_pairs(State& state) {
  constexpr int bodies_per_chunk = 128;
  constexpr int queries_per_chunk = 32;
  struct Move {
    int slot;
    Aabb fat;
  };
  state.sort_by_id(state.active);
  const auto moves = state.workers.collect<Move>(
      state.active.size(), bodies_per_chunk, [&](int i, std::vector<Move>& list) {
        const int slot = state.active[i];
        if (const std::optional<Aabb> fat = new_fat_aabb(state, slot)) list.push_back({slot, *fat});
      });
  for (const Move& move : moves) state.aabbs.set(move.slot, move.fat);
  for (const Move& move : moves) drop_pairs(state, move.slot);
  std::vector<int> awake = state.active;
  std::erase_if(awake, [&](int slot) { return !state.bodies[slot].awake; });
  state.aabbs.commit(awake);

  using Slots = std::pair<int, int>;
  const auto found = state.workers.collect<Slots>(
      moves.size(), queries_per_chunk, [&](int i, std::vector<Slots>& list) {
        const int slot = moves[i].slot;
        const auto first = std::ssize(list);
        state.aabbs.query(moves[i].fat, [&](int other) {
          if (wants_pair(state, slot, other)) list.emplace_back(slot, other);
        });
        // The tree's order depends on the whole world.
        std::ranges::sort(list.begin() + first, list.end(), {},
                          [&](const Slots& slots) { return state.bodies[slots.second].id; });
      });
  for (const auto& [a, b] : found) {
    if (state.find_pair(a, b) < 0) state.add_pair(a, b);
  }
}

void add_pairs_midway(State& state, int slot, double duration) {
  const Aabb needed = reach_of(state, state.bodies[slot], duration).aabb;
  state.aabbs.extend(slot, needed);
  std::vector<int> partners;
  state.aabbs.query(needed, [&](int other) {
    if (wants_pair(state, slot, other)) partners.push_back(other);
  });
  state.sort_by_id(partners);
  for (const int other : partners) state.add_pair(slot, other);
}

}  // namespace impactlab::robust::detail
