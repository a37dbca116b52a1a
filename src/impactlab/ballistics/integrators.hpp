#pragma once

#include <glm/vec3.hpp>

#include <cstdint>
#include <span>
#include <string_view>

#include "impactlab/ballistics/forces.hpp"

namespace impactlab::ballistics {

struct State {
  glm::dvec3 position{0};
  glm::dvec3 velocity{0};
};

struct Method;

/// What a method carries from one step to the next.
struct Memory {
  const Method* owner = nullptr;
  double step = 0;  ///< 0 while nothing is remembered.
  glm::dvec3 velocity{0};
  glm::dvec3 acceleration{0};
};

/// One projectile on its way.
struct Flight {
  State state;
  double time = 0;
  std::int64_t evaluations = 0;  ///< How often the forces have been worked out.
  Memory memory;                 ///< Clear it after changing the state or the forces by hand.
};

/// A way to integrate a flight.
struct Method {
  std::string_view name;   ///< As in scene files.
  std::string_view label;  ///< As shown to people.
  int order = 1;           ///< Halving the step divides the error by 2 to this power.
  bool adaptive = false;   ///< It divides a step as its tolerance needs, so the order is not seen.
  /// Changes all but the time. Call `advance` rather than this.
  void (*step)(Flight& flight, const Forces& forces, double length) = nullptr;
};

std::span<const Method> methods();

/// Throws std::invalid_argument if no method has this name.
const Method& method(std::string_view name);

/// What the others are judged against: the closed form where there is one, and otherwise steps that
/// are each good to 13 digits. It is not among `methods()`.
const Method& exact_method();

/// Flies on for `length` seconds. The method and the length may differ from one call to the next.
void advance(Flight& flight, const Method& method, const Forces& forces, double length);

/// The state `fraction` of the way through a step. A first-order method moves along a straight
/// line; the others follow the cubic that fits both ends.
State within_step(const State& start, const State& end, const Method& method, double length,
                  double fraction);

}  // namespace impactlab::ballistics
