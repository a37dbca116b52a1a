#pragma once

#include <span>

#include "impactlab/robust/solver/islands.hpp"

namespace impactlab::robust::detail {

/// A body pushed by a kinematic one may leave this much faster than that moves, in m/s.
inline constexpr double escape_speed = 0.3;
/// Two pushes oppose each other if the cosine between their directions is below minus this.
inline constexpr double opposition = 0.2;

enum class Squeeze : char { none, by_heavy_body, by_kinematic_body };

/// By slot: which bodies are caught between something far heavier than they are and something that
/// does not give way. Iteration cannot pass such a load through them.
std::vector<Squeeze> find_squeezed(const State& state, std::span<const Contact> contacts,
                                   const Islands& islands);

/// Slows a body that a wedge would shoot out.
inline void limit_escape(Twist& velocity, const Object& object, double greatest_speed) {
  const double speed =
      std::max(length(velocity.linear), length(velocity.angular) * object.collider->half_thickness);
  if (speed > greatest_speed) velocity = velocity * (greatest_speed / speed);
}

}  // namespace impactlab::robust::detail
