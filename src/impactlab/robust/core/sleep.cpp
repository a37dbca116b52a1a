#include "impactlab/robust/core/sleep.hpp"

#include "impactlab/robust/joints/joint.hpp"

namespace impactlab::robust::detail {
namespace {

/// So many times the sleep distance for so many times as long counts as rest too. That allows no
/// faster drift, and keeps one rattling splinter from holding a whole heap awake.
constexpr double wide_patience = 3;
/// An embedded body stays awake this long, to be moved out; then it counts as jammed.
constexpr double longest_extraction = 4;
/// With nothing to hold it, a body has to be truly still. In m/s.
constexpr double floating_speed = 1e-5;

void rouse(State& state, int slot) {
  Body& body = state.bodies[slot];
  body.awake = true;
  body.sleeping_island = -1;
  body.rest = {.tight = {body.pose.origin, body.rotation},
               .wide = {body.pose.origin, body.rotation}};
  state.activate(slot);
  state.host.woke(slot);
}

/// How far a movement takes a body's surface, in units of the sleep distance.
double reach_of(const State& state, const Body& body, const Vec3& shift, const Vec3& own_turn) {
  const Collider& collider = *body.collider;
  const double allowed = std::min(state.settings.sleep_distance, collider.radius / 10);
  const Vec3 arms = collider.reach_from_axes + (collider.radius - collider.core_radius);
  return std::max(length(shift) / body.linear_sleep_scale,
                  length(own_turn * arms) / body.angular_sleep_scale) /
         allowed;
}

double strayed(const State& state, const Body& body, const Rest::Anchor& anchor) {
  const Quat change = conjugate(anchor.rotation) * body.rotation;
  return reach_of(state, body, body.pose.origin - anchor.position,
                  2.0 * Vec3(change.x, change.y, change.z));
}

// A body is at rest once no part of it has left a small neighbourhood for a while. Unlike a speed
// limit, this tells a tremble from a slow drift.
bool stays_put(const State& state, Body& body) {
  Rest& rest = body.rest;
  rest.tight.time += state.step;
  rest.wide.time += state.step;
  if (!(strayed(state, body, rest.tight) < 1)) rest.tight = {body.pose.origin, body.rotation};
  rest.excursion = std::max(rest.excursion, strayed(state, body, rest.wide));
  if (!(rest.excursion < wide_patience)) {
    rest.wide = {body.pose.origin, body.rotation};
    rest.travel = rest.excursion = 0;
  }
  const double time = state.settings.sleep_time;
  return rest.tight.time > time || rest.wide.time > time * wide_patience;
}

// A slow swing stays put too, where it turns round. With no friction to stop it, a body must be
// all but still, or have gone to and fro within its neighbourhood.
bool has_stopped_swinging(const State& state, Body& body) {
  constexpr double still_share = 1.0 / 16;
  constexpr double to_and_fro = 4;
  Rest& rest = body.rest;
  const double time = state.settings.sleep_time;
  const double speed =
      reach_of(state, body, body.velocity.linear, body.velocity.angular * body.pose.basis);
  rest.travel += speed * state.step;
  rest.still_time = speed * time < still_share ? rest.still_time + state.step : 0;
  return rest.still_time > time || rest.travel > to_and_fro * rest.excursion;
}

bool is_at_rest(const State& state, Body& body) {
  const bool stays = stays_put(state, body);
  const auto rubs = [](const Joint* joint) { return joint->memory.rubs; };
  const bool swings = !std::ranges::all_of(body.joints, rubs) && !has_stopped_swinging(state, body);
  if (body.supported) return stays && (body.has_contact || !swings);
  const double speed =
      length(body.velocity.linear) + length(body.velocity.angular) * body.collider->radius;
  return stays && speed < floating_speed;
}

/// Bullet's rule.
bool has_been_slow(const State& state, Body& body, double time) {
  constexpr double usual_speed = 0.8;
  const bool is_slow = length(body.velocity.linear) < usual_speed * body.linear_sleep_scale &&
                       length(body.velocity.angular) < body.angular_sleep_scale;
  body.rest.tight.time = is_slow ? body.rest.tight.time + state.step : 0;
  return body.rest.tight.time > time;
}

bool is_embedded(const State& state, const Pair& pair) {
  const Body& a = state.bodies[pair.a];
  const Body& b = state.bodies[pair.b];
  const auto has_time = [](const Body& body) {
    return body.is_simulated() && body.rest.wide.time < longest_extraction;
  };
  const double depth = std::min(3 * state.settings.slop, half_thickness(a, b));
  return (has_time(a) || has_time(b)) &&
         std::ranges::any_of(pair.manifolds, [&](const Manifold& manifold) {
           return std::ranges::any_of(manifold.points(), [&](const ContactPoint& point) {
             return point.separation < -depth;
           });
         });
}

/// Whether something outside the bodies' own motion keeps the island awake.
bool is_disturbed(const State& state, const Island& island) {
  const auto moves = [&](int slot) {
    return slot >= 0 && state.bodies[slot].awake && !state.bodies[slot].is_dynamic();
  };
  const bool careful = state.fixes.careful_sleep;
  for (const int index : island.pairs) {
    const Pair& pair = state.pairs[index];
    if (pair.touching && (moves(pair.a) || moves(pair.b))) return true;
    if (careful && is_embedded(state, pair)) return true;
  }
  return std::ranges::any_of(island.joints, [&](const Joint* joint) {
    return moves(joint->a) || moves(joint->b) || (careful && joint->memory.motor_runs);
  });
}

bool may_sleep(State& state, const Island& island, double slow_time) {
  bool all_rest = true;
  for (const int slot : island.bodies) {
    Body& body = state.bodies[slot];
    const bool rests =
        body.may_sleep && (state.fixes.careful_sleep ? is_at_rest(state, body)
                                                     : has_been_slow(state, body, slow_time));
    all_rest = all_rest && rests;
  }
  // Iteration lifts a load off a light body only by a hair in each step.
  const auto is_calm = [&](int slot) {
    return state.bodies[slot].rest.wide.time > state.settings.sleep_time / 2;
  };
  const auto is_stuck = [&](int index) { return is_embedded(state, state.pairs[index]); };
  const auto can_sleep = [&](int slot) { return state.bodies[slot].may_sleep; };
  if (state.fixes.heavy_on_light && std::ranges::all_of(island.bodies, is_calm) &&
      std::ranges::any_of(island.pairs, is_stuck)) {
    keep_direct(state, island);
    // It would sink again, so it stays direct for as long as it needs to fall asleep.
    if (std::ranges::all_of(island.bodies, can_sleep))
      keep_direct(state, island, wide_patience * state.settings.sleep_time);
  }
  return all_rest && !is_disturbed(state, island);
}

}  // namespace

void wake(State& state, int slot) {
  if (slot < 0 || state.bodies[slot].awake || !state.bodies[slot].is_dynamic()) return;
  const int island = state.bodies[slot].sleeping_island;
  if (island < 0) {
    rouse(state, slot);
    return;
  }
  for (const int member : state.sleeping_islands[island]) rouse(state, member);
  state.sleeping_islands[island].clear();
  state.free_sleeping_islands.push_back(island);
}

void leave_sleeping_island(State& state, int slot) {
  const int island = std::exchange(state.bodies[slot].sleeping_island, -1);
  ROBUST_ASSERT(island >= 0);
  std::erase(state.sleeping_islands[island], slot);
  if (state.sleeping_islands[island].empty()) state.free_sleeping_islands.push_back(island);
}

void put_to_sleep(State& state, int slot) {
  state.bodies[slot].awake = false;
  state.bodies[slot].stop();
  state.host.fell_asleep(slot);
}

void update_sleep(State& state, std::span<const Island> islands, double slow_time) {
  constexpr int islands_per_chunk = 256;
  const auto sleepy = state.workers.collect<int>(islands.size(), islands_per_chunk,
                                                 [&](int i, std::vector<int>& list) {
                                                   if (may_sleep(state, islands[i], slow_time))
                                                     list.push_back(i);
                                                 });
  for (const int i : sleepy) {
    if (state.free_sleeping_islands.empty()) {
      state.free_sleeping_islands.push_back(static_cast<int>(state.sleeping_islands.size()));
      state.sleeping_islands.emplace_back();
    }
    const int index = state.free_sleeping_islands.back();
    state.free_sleeping_islands.pop_back();
    state.sleeping_islands[index].assign(islands[i].bodies.begin(), islands[i].bodies.end());
    for (const int slot : islands[i].bodies) {
      state.bodies[slot].sleeping_island = index;
      put_to_sleep(state, slot);
    }
  }
}

}  // namespace impactlab::robust::detail
