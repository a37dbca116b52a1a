#include "impactlab/robust/core/sleep.hpp"

#include "impactlab/robust/joints/joint.hpp"

namespace impactlab::robust::detail {
namespace {

/// So many times the sleep distance for so many times as long counts as rest too. That allows no
/// faster drift, and keeps one rattling splinter from holding a whole heap awake.
constexpr double wide_patience = 3;

/// An embedded body stays awake this long, to be moved out; then it counts as jammed.
constexpr double longest_extraction = 4;
/// A heap that has gone nowhere for this long should have slept.
constexpr double longest_fidget = 2.5;
constexpr std::size_t most_fidgeting_bodies = 256;
/// With nothing to hold it, a body has to be truly still. In m/s.
constexpr double floating_speed = 1e-5;

void rouse(State& state, int slot) {
  Body& body = state.bodies[slot];
  body.awake = true;
  body.sleeping_island = -1;
  body.rest = {.tight = {body.pose.origin, body.rotation},
               .wide = {body.pose.origin, body.rotation},
               .haunt = body.pose.origin};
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
  rest.haunt_time += state.step;
  const double range = std::max(body.collider->radius / 2, 12 * state.settings.sleep_distance);
  if (!body.supported || square(body.pose.origin - rest.haunt) > square(range)) {
    rest.haunt = body.pose.origin;
    rest.haunt_time = 0;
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

// A braked car on rays creeps, by as much as it falls in each step before its wheels catch it.
bool only_creeps(const State& state, Body& body, double time) {
  const double speed =
      length(body.velocity.linear) + length(body.velocity.angular) * body.collider->radius;
  const bool is_slow = speed < 1.5 * state.gravity * state.step * body.linear_sleep_scale;
  body.rest.still_time = is_slow ? body.rest.still_time + state.step : 0;
  return body.rest.still_time > time;
}

bool is_at_rest(const State& state, Body& body, double slow_time) {
  if (body.is_carried) return only_creeps(state, body, slow_time);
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
  return (has_time(a) || has_time(b)) && !pair.is_soft() &&
         std::ranges::any_of(pair.manifolds, [&](const Manifold& manifold) {
           return std::ranges::any_of(manifold.points(), [&](const ContactPoint& point) {
             return point.separation < -depth;
           });
         });
}

/// Whether something outside the bodies' own motion keeps the island awake.
bool is_driven(const State& state, const Island& island) {
  const auto moves = [&](int slot) {
    return slot >= 0 && state.bodies[slot].awake && !state.bodies[slot].is_dynamic();
  };
  const auto runs = [](const Manifold& manifold) {
    return manifold.has_surface && manifold.surface.velocity != glm::vec3(0);
  };
  const bool careful = state.fixes.careful_sleep;
  for (const int index : island.pairs) {
    const Pair& pair = state.pairs[index];
    if (pair.touching && (moves(pair.a) || moves(pair.b))) return true;

    if (pair.touching && std::ranges::any_of(pair.manifolds, runs)) return true;
  }
  return std::ranges::any_of(island.joints, [&](const Joint* joint) {
    return moves(joint->a) || moves(joint->b) || (careful && joint->memory.motor_runs);
  });
}

// A lone body that lies on a face cannot be about to topple. If it is no nearer to leaving its
// neighbourhood than a steady acceleration would have it by now, it need not wait any longer.
bool lies_flat_and_still(const State& state, const Island& island) {
  constexpr double early_share = 0.2;
  const Body& body = state.bodies[island.bodies.front()];
  if (island.bodies.size() > 1 || !island.joints.empty() || !body.may_sleep || body.is_carried ||
      body.rest.tight.time < early_share * state.settings.sleep_time) {
    return false;
  }
  const auto bears_a_face = [&](const Manifold& manifold) {
    const auto bears = [&](const ContactPoint& point) {
      return point.force > body.mass * state.gravity / 16;
    };
    return std::ranges::count_if(manifold.points(), bears) > 2;
  };
  const double speed =
      reach_of(state, body, body.velocity.linear, body.velocity.angular * body.pose.basis);
  return speed * state.settings.sleep_time < early_share &&
         strayed(state, body, body.rest.tight) < early_share &&
         std::ranges::any_of(
             island.pairs,
             [&](int pair) {
               return std::ranges::any_of(state.pairs[pair].manifolds, bears_a_face);
             });
}

/// Has an island solved directly where the errors of iteration would keep it awake.
void help_to_settle(State& state, const Island& island, bool can_sleep) {
  const auto is_calm = [&](int slot) {
    return state.bodies[slot].rest.wide.time > state.settings.sleep_time / 2;
  };
  const auto is_stuck = [&](int index) { return is_embedded(state, state.pairs[index]); };
  const auto fidgets = [&](int slot) {
    return state.bodies[slot].rest.haunt_time > longest_fidget;
  };
  // Iteration lifts a load off a light body only by a hair in each step.
  const bool has_sunk =
      std::ranges::all_of(island.bodies, is_calm) && std::ranges::any_of(island.pairs, is_stuck);
  const bool is_restless =
      can_sleep && island.bodies.size() <= most_fidgeting_bodies &&
      4 * std::ranges::count_if(island.bodies, fidgets) > 3 * std::ssize(island.bodies);
  if (!has_sunk && !is_restless) return;
  keep_direct(state, island);
  // It would start again, so it stays direct for as long as it needs to fall asleep.
  if (can_sleep) keep_direct(state, island, wide_patience * state.settings.sleep_time);
}

bool may_sleep(State& state, const Island& island, double slow_time) {
  const bool is_careful = state.fixes.careful_sleep;
  bool can_sleep = true;
  bool all_rest = true;
  for (const int slot : island.bodies) {
    Body& body = state.bodies[slot];
    const bool rests = body.may_sleep && (is_careful ? is_at_rest(state, body, slow_time)
                                                     : has_been_slow(state, body, slow_time));
    all_rest = all_rest && rests;
    can_sleep = can_sleep && body.may_sleep;
  }
  can_sleep = can_sleep && !is_driven(state, island);
  if (state.fixes.heavy_on_light) help_to_settle(state, island, can_sleep);
  if (!can_sleep) {
    for (const int slot : island.bodies) state.bodies[slot].rest.haunt_time = 0;
    return false;
  }
  if (!is_careful) return all_rest;
  return (all_rest || lies_flat_and_still(state, island)) &&
         std::ranges::none_of(island.pairs,
                              [&](int index) { return is_embedded(state, state.pairs[index]); });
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

std::vector<int> find_sleepy(State& state, std::span<const Island> islands, double slow_time) {
  constexpr int islands_per_chunk = 256;
  return state.workers.collect<int>(islands.size(), islands_per_chunk,
                                    [&](int i, std::vector<int>& list) {
                                      if (may_sleep(state, islands[i], slow_time))
                                        list.push_back(i);
                                    });
}

void put_to_sleep(State& state, const Island& island) {
  if (state.free_sleeping_islands.empty()) {
    state.free_sleeping_islands.push_back(static_cast<int>(state.sleeping_islands.size()));
    state.sleeping_islands.emplace_back();
  }
  const int index = state.free_sleeping_islands.back();
  state.free_sleeping_islands.pop_back();
  state.sleeping_islands[index].assign(island.bodies.begin(), island.bodies.end());
  for (const int slot : island.bodies) {
    state.bodies[slot].sleeping_island = index;
    put_to_sleep(state, slot);
  }
}

}  // namespace impactlab::robust::detail
