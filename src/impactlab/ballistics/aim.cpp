#include "impactlab/ballistics/aim.hpp"

#include <glm/common.hpp>
#include <glm/matrix.hpp>

#include <algorithm>
#include <cmath>
#include <numbers>
#include <optional>
#include <stdexcept>

#include "impactlab/ballistics/search.hpp"

// At each moment after the shot, the places that it could be in form a closed surface: in a vacuum,
// a falling sphere that grows at the launch speed. The low arc is the moment at which that surface
// sweeps over the target, and the high arc the one at which it leaves the target behind again.
// Searching in time, rather than in elevation, needs no special case for wind, for a moving target
// or for one overhead.

namespace impactlab::ballistics {
namespace {

using detail::Sample;
using glm::dvec3;

constexpr double precision = 1e-6;     // m
constexpr double acceptable = 1e-3;    // m
constexpr double search_steps = 2048;  // a longer flight is searched with longer steps
constexpr double infinity = std::numeric_limits<double>::infinity();

dvec3 perpendicular(const dvec3& unit) {
  return glm::normalize(glm::cross(unit, std::abs(unit.y) < 0.7 ? dvec3(0, 1, 0) : dvec3(1, 0, 0)));
}

dvec3 unit_or(const dvec3& vector, const dvec3& fallback) {
  const double length = glm::length(vector);
  return length > 1e-12 && std::isfinite(length) ? vector / length : fallback;
}

/// How far the target lies outside the surface of possible places, moment by moment.
class Reach {
 public:
  Reach(const Gun& gun, double speed, const Target& target)
      : gun_(gun),
        speed_(speed),
        target_(target),
        direction_(unit_or(target.position - gun.position, {0, 1, 0})) {}

  /// Turns the shot until its miss at `time` lies along the launch direction, and returns that
  /// miss: positive if the shot falls short.
  double shortfall(double time) {
    constexpr int most_turns = 12;
    for (int turns = 1;; ++turns) {
      const dvec3 place = fly(direction_, time);
      const dvec3 miss = target_.after(time) - place;
      const double along = glm::dot(miss, direction_);
      if (!std::isfinite(along)) return infinity;
      const double aside = glm::length(miss - along * direction_);
      // Far from the surface, a rough direction gives the distance well enough.
      if (aside < precision + 1e-3 * std::abs(along) || turns == most_turns) return along;
      turn(time, place, miss);
    }
  }

  /// From now on, flights use the gun's own step however long they are.
  void use_true_step() { true_step_ = true; }
  dvec3 velocity() const { return speed_ * direction_; }
  double miss(double time) const {
    return glm::distance(fly(direction_, time), target_.after(time));
  }

 private:
  dvec3 fly(const dvec3& direction, double time) const {
    const double step = true_step_ ? gun_.step : std::max(gun_.step, time / search_steps);
    const double whole = std::floor(time / step);
    Flight flight = gun_.fire(speed_ * direction);
    for (auto left = static_cast<std::int64_t>(whole); left > 0; --left) {
      advance(flight, *gun_.method, gun_.forces, step);
    }
    const dvec3 before = flight.state.position;
    advance(flight, *gun_.method, gun_.forces, step);
    return glm::mix(before, flight.state.position, time / step - whole);
  }

  /// One step of Newton's method, from two trial shots.
  void turn(double time, const dvec3& place, const dvec3& miss) {
    constexpr double nudge = 1e-4;  // rad
    const dvec3 side = perpendicular(direction_);
    const glm::dmat2x3 sides(side, glm::cross(direction_, side));
    glm::dmat2 response;
    for (int axis = 0; axis < 2; ++axis) {
      const dvec3 nudged = glm::normalize(direction_ + nudge * sides[axis]);
      response[axis] = (fly(nudged, time) - place) * sides / nudge;
    }
    const double radius = (response[0][0] + response[1][1]) / 2;
    const glm::dmat2 slope = response + glm::dmat2(glm::dot(miss, direction_));
    // On the wrong side of the surface Newton would settle on the farthest point. Take the surface
    // for a sphere then, and point from its centre to the target.
    const bool right_side = glm::determinant(slope) > 0 && slope[0][0] + slope[1][1] > 0;
    direction_ = unit_or(right_side ? direction_ + sides * (glm::inverse(slope) * (miss * sides))
                                    : radius * direction_ + miss,
                         direction_);
  }

  const Gun& gun_;
  double speed_;
  const Target& target_;
  dvec3 direction_;
  bool true_step_ = false;
};

struct Bracket {
  Sample outside;
  Sample inside;
};

/// Two moments, with the wanted arc's flight time between them.
std::optional<Bracket> bracket_arc(Reach& reach, const Gun& gun, double speed, const Target& target,
                                   Arc arc) {
  constexpr double growth = 1.5;
  constexpr int dip_tries = 30;
  const auto shortfall = [&](double time) { return reach.shortfall(time); };
  const double distance = glm::distance(gun.position, target.position);
  const double closing = speed + glm::length(target.velocity);
  const double g = glm::length(gun.forces.gravity);
  const double vacuum_limit = g > 0 ? 2 * closing / g + std::sqrt(2 * distance / g) : infinity;

  std::optional<Bracket> entry;
  Sample earlier{0, distance};
  Sample last = earlier;
  double time = std::clamp(distance / closing / 2, 1e-6, longest_flight);
  while (last.x < longest_flight) {
    const Sample now{time, shortfall(time)};
    if (now.y < 0 && !entry) {
      entry = {last, now};
      if (arc == Arc::low) break;
    } else if (now.y >= 0 && entry) {
      return Bracket{now, last};
    } else if (!entry && now.y > last.y && last.y <= earlier.y) {
      // Near the limit of reach, both arcs can lie between two samples.
      const Sample dip = detail::find_minimum(shortfall, earlier.x, now.x, dip_tries, 0);
      if (dip.y < acceptable / 2) return Bracket{arc == Arc::low ? earlier : now, dip};
    }
    if (!entry && time > vacuum_limit && !(now.y < last.y)) break;
    earlier = last;
    last = now;
    time = std::min(time * growth, longest_flight);
  }
  return entry;
}

/// Corrects a flight time that was found with longer steps than the gun's.
double refine(Reach& reach, double time) {
  constexpr int most_tries = 12;
  reach.use_true_step();
  Sample other{time * (1 + 1e-4), reach.shortfall(time * (1 + 1e-4))};
  Sample latest{time, reach.shortfall(time)};
  for (int tries = 0; tries < most_tries && std::abs(latest.y) > precision; ++tries) {
    const double next = latest.x - latest.y * (latest.x - other.x) / (latest.y - other.y);
    if (!(next > time / 2 && next < time * 2)) break;
    other = latest;
    latest = {next, reach.shortfall(next)};
  }
  return latest.x;
}

/// The direction against gravity, and the level one towards a target.
struct Bearing {
  dvec3 up;
  dvec3 ahead;
  double height;  ///< Of the target over the gun.

  Bearing(const Gun& gun, const dvec3& target) {
    const dvec3 offset = target - gun.position;
    up = unit_or(-gun.forces.gravity, perpendicular(unit_or(offset, {1, 0, 0})));
    height = glm::dot(offset, up);
    ahead = unit_or(offset - height * up, perpendicular(up));
  }

  dvec3 at(double elevation) const {
    return std::cos(elevation) * ahead + std::sin(elevation) * up;
  }
};

/// When a shot falls through the target's height, and how far ahead. One that never gets that high
/// has the height that it lacks as a negative range, which leads a search upwards.
Sample landing(const Gun& gun, const dvec3& velocity, const Bearing& bearing, double step) {
  Flight flight = gun.fire(velocity);
  double apex = 0;
  dvec3 last{0};
  while (flight.time - gun.time < longest_flight) {
    advance(flight, *gun.method, gun.forces, step);
    const dvec3 offset = flight.state.position - gun.position;
    const double before = glm::dot(last, bearing.up);
    const double height = glm::dot(offset, bearing.up);
    if (!std::isfinite(height)) break;
    if (height < before - precision * step && height < bearing.height) {
      if (apex < bearing.height) return {flight.time - gun.time, apex - bearing.height};
      const double share = (before - bearing.height) / (before - height);
      return {flight.time - gun.time - (1 - share) * step,
              glm::dot(glm::mix(last, offset, share), bearing.ahead)};
    }
    apex = std::max(apex, height);
    last = offset;
  }
  return {longest_flight, glm::dot(last, bearing.ahead)};
}

Solution farthest_shot(const Gun& gun, double speed, const Target& target) {
  constexpr int tries = 24;
  constexpr double shortest_step = 1.0 / 240;
  const Bearing bearing(gun, target.position);
  const auto shoot = [&](double elevation, double step) {
    return landing(gun, speed * bearing.at(elevation), bearing, step);
  };
  const auto lack = [&](double angle) {
    return -shoot(angle, std::max(gun.step, shortest_step)).y;
  };
  const double elevation = gun.forces.gravity == dvec3(0)
                               ? 0
                               : detail::find_minimum(lack, 0, std::numbers::pi / 2, tries).x;
  const Sample best = shoot(elevation, gun.step);
  return {false, speed * bearing.at(elevation), best.x, std::max(best.y, 0.0)};
}

/// The school formula: |offset - g t² / 2| = speed t is a quadratic in t².
Solution aim_parabola(const Gun& gun, double speed, const dvec3& target, Arc arc) {
  const dvec3 offset = target - gun.position;
  const dvec3& gravity = gun.forces.gravity;
  const double g = glm::length(gravity);
  const double distance = glm::length(offset);
  const double b = speed * speed + glm::dot(offset, gravity);
  if (b >= g * distance) {
    const double sum = b + std::sqrt(b * b - g * g * distance * distance);
    const double time =
        arc == Arc::high && g > 0 ? std::sqrt(2 * sum) / g : distance * std::sqrt(2 / sum);
    const dvec3 up = Bearing(gun, target).up;
    return {true, speed * unit_or(offset - gravity * (time * time / 2), up), time};
  }
  const Bearing bearing(gun, target);
  const double arrival = std::sqrt(std::max(speed * speed - 2 * g * bearing.height, 0.0));
  return {false, speed * bearing.at(std::atan2(speed, arrival)), std::hypot(speed, arrival) / g,
          speed * arrival / g};
}

void check(const Gun& gun, double speed) {
  if (!(speed > 0 && gun.step > 0)) {
    throw std::invalid_argument("aiming needs a speed and a step above 0");
  }
}

}  // namespace

Solution aim(const Gun& gun, double speed, const Target& target, Arc arc) {
  check(gun, speed);
  Reach reach(gun, speed, target);
  if (const std::optional<Bracket> bracket = bracket_arc(reach, gun, speed, target, arc)) {
    const auto shortfall = [&](double time) { return reach.shortfall(time); };
    // At the very limit of reach the surface only grazes the target.
    const bool grazes = bracket->inside.y >= 0;
    double time = bracket->inside.x;
    if (grazes) {
      shortfall(time);
    } else {
      time = detail::find_root(shortfall, bracket->outside, bracket->inside, precision).x;
    }
    if (time > search_steps * gun.step) time = refine(reach, time);
    if (time >= 0 && reach.miss(time) < acceptable) return {true, reach.velocity(), time};
  }
  return farthest_shot(gun, speed, target);
}

Solution aim_in_vacuum(const Gun& gun, double speed, const Target& target, Arc arc) {
  check(gun, speed);
  if (target.is_steady() && target.velocity == dvec3(0))
    return aim_parabola(gun, speed, target.position, arc);
  // A moving target makes it a quartic, which the search solves as well as any formula.
  const Gun ideal{gun.position, {.gravity = gun.forces.gravity}, &exact_method(), 1.0 / 240};
  return aim(ideal, speed, target, arc);
}

}  // namespace impactlab::ballistics
