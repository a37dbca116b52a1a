#include "impactlab/robust/core/state.hpp"

#include "impactlab/robust/core/sleep.hpp"

namespace impactlab::robust::detail {
namespace {

/// The index of an unused item, which is made if there is none.
template <class Item>
int take_free(std::vector<Item>& items, std::vector<int>& unused) {
  if (unused.empty()) {
    items.emplace_back();
    return static_cast<int>(items.size()) - 1;
  }
  const int index = unused.back();
  unused.pop_back();
  return index;
}

}  // namespace

int State::add_body() {
  const int slot = take_free(bodies, free_slots_);
  bodies[slot].id = ++last_id;
  stirs.resize(bodies.size());
  marks.resize(bodies.size(), -1);
  return slot;
}

void State::remove_body(int slot) {
  Body& body = bodies[slot];
  ROBUST_ASSERT(body.exists() && body.joints.empty());
  remove_pairs(slot);
  if (body.sleeping_island >= 0) leave_sleeping_island(*this, slot);
  aabbs.remove(slot);

  // It may stay in `active` until the next step clears that.
  const bool is_listed = body.is_listed;
  body = {};
  body.is_listed = is_listed;
  free_slots_.push_back(slot);
}

void State::activate(int slot) {
  if (!std::exchange(bodies[slot].is_listed, true)) active.push_back(slot);
}

void State::sort_by_id(std::span<int> slots) const {
  const auto id = [&](int slot) { return bodies[slot].id; };
  if (!std::ranges::is_sorted(slots, {}, id)) std::ranges::sort(slots, {}, id);
}

int State::pair_up(int first, int second) {
  if (const int index = find_pair(first, second); index >= 0) return index;
  const auto [a, b] = ordered(first, second);
  return host.accepts(a, b) ? add_pair(a, b) : -1;
}

int State::add_pair(int a, int b) {
  ROBUST_ASSERT(a != b && find_pair(a, b) < 0);
  const int index = take_free(pairs, free_pairs_);
  statuses.resize(pairs.size());
  statuses[index] = PairStatus::loose;
  pairs[index] = {.a = a,
                  .b = b,
                  .link_a = static_cast<int>(bodies[a].pairs.size()),
                  .link_b = static_cast<int>(bodies[b].pairs.size())};
  bodies[a].pairs.push_back({b, index});
  bodies[b].pairs.push_back({a, index});
  host.pair_added(index);
  return index;
}

void State::remove_pair(int index) {
  Pair& pair = pairs[index];
  if (fixes.careful_sleep && pair.touching) {
    wake(*this, pair.a);
    wake(*this, pair.b);
  }
  host.pair_removed(index);
  for (const auto& [slot, link] : {std::pair(pair.a, pair.link_a), {pair.b, pair.link_b}}) {
    std::vector<Body::PairLink>& links = bodies[slot].pairs;
    ROBUST_ASSERT(links[link].pair == index);
    Pair& moved = pairs[links.back().pair];
    (moved.a == slot ? moved.link_a : moved.link_b) = link;
    links[link] = links.back();
    links.pop_back();
  }
  pair = {};
  free_pairs_.push_back(index);
}

void State::remove_pairs(int slot) {
  const std::vector<Body::PairLink>& links = bodies[slot].pairs;
  if (links.empty()) return;
  std::erase_if(impacts, [&](const Impact& impact) {
    return pairs[impact.pair].a == slot || pairs[impact.pair].b == slot;
  });
  while (!links.empty()) remove_pair(links.back().pair);
}

void State::renew_pairs(int slot) {
  for (const auto [other, index] : bodies[slot].pairs) {
    Pair& pair = pairs[index];
    if (ordered(slot, other).first != pair.a) bodies[slot].reshaped = true;
    pair.built_reach = -1;
    pair.cache = {};
    pair.parts.reset();
  }
}

int State::find_pair(int a, int b) const {
  if (bodies[a].pairs.size() > bodies[b].pairs.size()) std::swap(a, b);
  const auto link = std::ranges::find(bodies[a].pairs, b, &Body::PairLink::other);
  return link == bodies[a].pairs.end() ? -1 : link->pair;
}

std::pair<int, int> State::ordered(int a, int b) const {
  const auto rank = [&](int slot) {
    const Collider& collider = *bodies[slot].collider;
    return std::pair(collider.meshes.empty() ? collider.radius : infinity, ~bodies[slot].id);
  };
  return rank(a) > rank(b) ? std::pair(a, b) : std::pair(b, a);
}

bool State::may_collide(int a, int b) const {
  const Body& first = bodies[a];
  const Body& second = bodies[b];
  return !first.sensor && !second.sensor && host.may_pair(a, b) &&
         !((first.filters || second.filters) && host.ignores(a, b));
}

bool State::bounces(const Material& material, double approach) const {
  return !material.sticky && approach > bounce_speed &&
         material.restitution * approach > bounce_speed / 4;
}

}  // namespace impactlab::robust::detail
