#include "impactlab/robust/collision/broad_phase.hpp"

#include <optional>
#include <tuple>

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
  return {collider.aabb_at(body.pose).swept(move).grown(swing + state.contact_margin() / 2 +
                                                        body.watch_margin),
          move};
}

/// Whether no point of a body has left, or will in this step, the slack around where it was.
bool stays_near(const State& state, const Body& body, const Body::Checked& place) {
  if (body.changed) return false;
  const Quat change = conjugate(place.rotation) * body.rotation;
  const double turn =
      2 * length(Vec3(change.x, change.y, change.z)) + length(body.velocity.angular) * state.step;
  return distance(body.pose.origin, place.position) + length(body.velocity.linear) * state.step +
             1.5 * turn * body.collider->core_radius <
         place.slack;
}

/// Dormant pairs are a contact margin apart, which bodies that stay within their slop cannot close.
void note_stirring(State& state, int slot) {
  Body& body = state.bodies[slot];
  if (stays_near(state, body, body.stirred)) return;
  const double slack =
      std::min(state.slop(body.collider->half_thickness), state.settings.contact_margin / 8);
  body.stirred = {body.pose.origin, body.rotation, slack};
  state.stirs[slot] = 1;
}

/// A body looks for new partners only when it leaves its fat AABB, or that has become far too fat.
std::optional<Aabb> new_fat_aabb(State& state, int slot) {
  Body& body = state.bodies[slot];
  if (stays_near(state, body, body.checked)) return std::nullopt;
  const auto [needed, move] = reach_of(state, body, state.step);
  const double room = body.awake ? std::min(body.collider->radius / 16, 0.05) : 0;
  const Aabb fat = state.aabbs.fat(slot);
  if (body.reshaped || body.checked.slack < 0 || !fat.contains(needed) ||
      !needed.grown(4 * room + 3 * length(move)).contains(fat)) {
    body.checked.slack = 0;
    return needed.swept(move).grown(room);
  }
  const Vec3 slack = min(needed.low - fat.low, fat.high - needed.high);
  body.checked = {body.pose.origin, body.rotation, std::min({slack.x, slack.y, slack.z})};
  return std::nullopt;
}

bool wants_pair(const State& state, int a, int b) {
  const Body& first = state.bodies[a];
  const Body& second = state.bodies[b];
  const bool matters = first.is_dynamic() || second.is_dynamic() || first.sensor || second.sensor ||
                       state.host.watches(a) || state.host.watches(b);
  return a != b && matters && state.find_pair(a, b) < 0 && state.host.may_pair(a, b);
}

/// How many partners a body has where its budget does not reach to all.
int few_partners(const State& state) {
  return (state.settings.max_partners + 5) / 6;
}

/// Keeps the nearest of the partners of its own size, so that memory stays in proportion even for
/// thousands of copies at one point.
void limit_partners(State& state, int slot, std::vector<int>& partners) {
  const auto most = static_cast<std::size_t>(state.settings.max_partners);
  const Body& body = state.bodies[slot];
  if (partners.size() <= most || !body.is_dynamic()) return;
  const auto peers = std::ranges::partition(partners, [&](int other) {
    const Body& partner = state.bodies[other];
    return !partner.is_dynamic() || 2 * partner.collider->radius < body.collider->radius ||
           partner.collider->radius > 2 * body.collider->radius;
  });
  if (peers.size() <= most) return;
  const auto kept = peers.begin() + few_partners(state);
  std::ranges::nth_element(peers, kept, {}, [&](int other) {
    const std::uint64_t id = state.bodies[other].id;
    return std::tuple(square(state.bodies[other].pose.origin - body.pose.origin),
                      std::max(id, body.id) - std::min(id, body.id), id);
  });
  partners.erase(kept, partners.end());
  ++state.over_budget;
}

/// The splinters of an explosion each have dozens of others within reach, which pass by too fast
/// for contacts to hold. Those are left to the continuous stage, and the body looks again in the
/// next step.
void leave_out_swarm(State& state, int slot, std::vector<int>& partners) {
  const int most = few_partners(state);
  Body& body = state.bodies[slot];
  if (std::ssize(partners) <= most || !body.flies() || !state.fixes.continuous_collision) return;
  const auto swing = [](const Body& own) {
    return length(own.collider->visible_spin(own.velocity.angular, own.pose.basis)) *
           own.collider->core_radius;
  };
  const double own_swing = swing(body);
  const auto swarm = std::ranges::partition(partners, [&](int other) {
    const Body& partner = state.bodies[other];
    if (other == slot || !partner.flies() || !state.may_collide(slot, other)) return true;
    const double speed =
        distance(body.velocity.linear, partner.velocity.linear) + own_swing + swing(partner);
    return speed * state.step < state.speculative_distance(half_thickness(body, partner));
  });
  if (std::ssize(swarm) <= most) return;
  partners.erase(swarm.begin(), swarm.end());
  body.checked.slack = -1;
  ++state.over_budget;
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
        note_stirring(state, slot);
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
        std::vector<int> partners;
        partners.reserve(32);
        state.aabbs.query(moves[i].fat, [&](int other) { partners.push_back(other); });
        leave_out_swarm(state, slot, partners);
        limit_partners(state, slot, partners);
        std::erase_if(partners, [&](int other) { return !wants_pair(state, slot, other); });
        // The tree's order depends on the whole world.
        state.sort_by_id(partners);
        for (const int other : partners) list.emplace_back(slot, other);
      });
  for (const auto& [a, b] : found) state.pair_up(a, b);
}

void add_pairs_midway(State& state, int slot, double duration) {
  const Aabb needed = reach_of(state, state.bodies[slot], duration).aabb;
  state.aabbs.extend(slot, needed);
  std::vector<int> partners;
  state.aabbs.query(needed, [&](int other) {
    if (wants_pair(state, slot, other)) partners.push_back(other);
  });
  state.sort_by_id(partners);
  for (const int other : partners) state.pair_up(slot, other);
}

}  // namespace impactlab::robust::detail
