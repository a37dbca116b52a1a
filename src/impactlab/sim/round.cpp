#include "impactlab/sim/round.hpp"

#include <algorithm>
#include <cmath>

#include "impactlab/sim/convert.hpp"
#include "impactlab/sim/entity.hpp"
#include "impactlab/sim/strike_response.hpp"

namespace impactlab::sim {
namespace {

using ballistics::State;

constexpr int most_hits = 64;          // in one step; a round that is wedged stops
constexpr double heaviest_knock = 50;  // kg

/// The flight from some phase of the step to its end, as it would be with nothing in the way.
struct Stretch {
  State start;
  State end;
  const ballistics::Method& method;
  double first_phase;
  double duration;

  double share(double phase) const { return (phase - first_phase) / (1 - first_phase); }
  State at(double phase) const { return within_step(start, end, method, duration, share(phase)); }
};

/// Casts along the chord. A hit is then cast again by way of the curve's point at that moment,
/// which takes the chord's error out of it; should that way be clear, the first hit stands.
std::optional<Strike> find_strike(const Stretch& stretch, const SweptBodies& bodies,
                                  const scene::FilterBits& filter) {
  const glm::dvec3& from = stretch.start.position;
  const glm::dvec3& to = stretch.end.position;
  const std::optional<Strike> rough =
      bodies.first_strike({from, to, stretch.first_phase, 1}, filter);
  if (!rough || stretch.method.order == 1) return rough;
  const glm::dvec3 bend = stretch.at(rough->phase).position;
  std::optional<Strike> fine =
      bodies.first_strike({from, bend, stretch.first_phase, rough->phase}, filter);
  if (!fine) fine = bodies.first_strike({bend, to, rough->phase, 1}, filter);
  return fine && fine->entity == rough->entity ? fine : rough;
}

double mass_in_hit(const Round& round, const Course& course, const Strike& strike,
                   const glm::dvec3& velocity) {
  if (round.mass > 0) return round.mass;
  const double mass = course.rules->mass;
  if (course.knock == 0 || !strike.entity->is_dynamic()) return mass;
  const double speed = std::max(glm::length(velocity), course.knock);
  return std::min(strike.entity->info->mass * course.knock / speed, heaviest_knock);
}

Response hit(Round& round, const Course& course, const Strike& strike, const glm::dvec3& velocity,
             std::vector<frame::Event>& events) {
  Entity& entity = *strike.entity;
  State& state = round.flight.state;
  if (strike.back_face && round.pierced == entity.id) {
    round.pierced = frame::no_body;
    state = {strike.point - clearance * strike.normal, velocity};
    return {velocity};
  }
  const scene::Projectile& rules = *course.rules;
  const Response response =
      respond(rules, mass_in_hit(round, course, strike, velocity), velocity, strike);
  state = {strike.point + response.shift, response.velocity};
  const bool entered_mesh = rules.on_hit == scene::Projectile::OnHit::pierce &&
                            strike.thickness == 0 && !strike.back_face;
  if (entered_mesh) round.pierced = entity.id;
  if (round.rival == nullptr) {
    deliver(rules, strike, response.impulse, glm::length(velocity));
    events.push_back({.time = round.flight.time,
                      .type = frame::EventType::hit,
                      .a = round.info->name,
                      .b = entity.name(),
                      .point = strike.point,
                      .normal = strike.normal});
  }
  return response;
}

/// `position` is where the round is at the moment of the strike: at it, or some way in.
Stop stop_in(const Strike& strike, const glm::dvec3& position) {
  const Entity& host = *strike.entity;
  if (host.previous == host.body->getWorldTransform()) return {&host, position};
  const glm::dvec3 local =
      strike.local_point + glm::distance(position, strike.point) * strike.local_heading;
  return {&host, to_glm(host.body->getWorldTransform() * to_bullet(local))};
}

}  // namespace

Stop fly(Round& round, const Course& course, const SweptBodies& bodies, double length,
         std::vector<frame::Event>& events) {
  ballistics::Flight& flight = round.flight;
  const ballistics::Method& method = round.rival != nullptr ? *round.rival : *course.method;
  const double start_time = flight.time;
  double phase = 0;
  Stop stop;
  for (int hits = 0; hits < most_hits; ++hits) {
    const State start = flight.state;
    const double duration = (1 - phase) * length;
    advance(flight, method, course.forces, duration);
    const Stretch stretch{start, flight.state, method, phase, duration};
    const std::optional<Strike> strike = find_strike(stretch, bodies, course.rules->filter.bits());
    if (!strike) return {};

    phase = strike->phase;
    flight.time = start_time + phase * length;
    flight.memory = {};
    const Response response = hit(round, course, *strike, stretch.at(phase).velocity, events);
    stop = stop_in(*strike, flight.state.position);
    if (response.stops) break;
    if (response.waits) {
      const btTransform& body = strike->entity->body->getWorldTransform();
      flight.state.position =
          to_glm(body * to_bullet(strike->local_point - clearance * strike->local_heading));
      flight.time = start_time + length;
    }
    if (response.waits || phase >= 1) return {};
  }
  flight.state.velocity = glm::dvec3(0);
  round.state = frame::ProjectileState::hit;
  return stop;
}

}  // namespace impactlab::sim
