#pragma once

#include "impactlab/robust/bullet/links.hpp"
#include "impactlab/robust/core/state.hpp"

namespace impactlab::robust::detail {

/// What reading an object asks for, beyond its own body.
enum class Request : char { none, wake, sleep, set_aside };

/// Whether numbers are finite, and small enough to compute with.
inline bool is_sane(const Vec3& v) {
  constexpr double greatest_magnitude = 1e12;
  return square(v) < square(greatest_magnitude);
}

/// Copies a dynamic body's velocity, mass and forces.
Request read_dynamic(const State& state, Link& link, Body& body);
void read_mass_and_forces(const State& state, Link& link, Body& body);

/// Takes over the pushes that the game has given an awake body since it was read, in a contact
/// callback, say.
void read_late_pushes(const State& state, Link& link, Body& body);

/// Wheels on rays go on pushing a car that sleeps. This takes that push back, unless it has
/// changed.
void drop_holding_push(const State& state, Link& link, const Body& body);

void write_velocity(const State& state, Link& link, const Body& body);
void write_pose(const State& state, Link& link, const Body& body);

}  // namespace impactlab::robust::detail
