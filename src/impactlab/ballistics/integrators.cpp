#include "impactlab/ballistics/integrators.hpp"

#include <glm/common.hpp>

#include <algorithm>
#include <array>
#include <cmath>
#include <stdexcept>
#include <string>

#include "impactlab/ballistics/search.hpp"

namespace impactlab::ballistics {
namespace {

using glm::dvec3;

/// The acceleration `offset` seconds into the step.
dvec3 evaluate(Flight& flight, const Forces& forces, double offset, const dvec3& velocity) {
  ++flight.evaluations;
  return forces.acceleration(flight.time + offset, velocity);
}

void forward_euler(Flight& flight, const Forces& forces, double h) {
  auto& [x, v] = flight.state;
  x += h * v;
  v += h * evaluate(flight, forces, 0, v);
}

void semi_implicit_euler(Flight& flight, const Forces& forces, double h) {
  auto& [x, v] = flight.state;
  v += h * evaluate(flight, forces, 0, v);
  x += h * v;
}

/// Solves v' = v + h a(v'). Drag points against the airflow, so it cannot turn the airflow that
/// gravity alone would give; that leaves one equation for the airspeed, with a bracketed root.
void backward_euler(Flight& flight, const Forces& forces, double h) {
  constexpr double relative_error = 1e-14;
  auto& [x, v] = flight.state;
  const dvec3 wind = forces.air.wind_at(flight.time + h);
  const dvec3 unslowed = v + h * forces.gravity - wind;
  const double most = glm::length(unslowed);
  double rate = 0;
  const auto excess = [&](double airspeed) {
    ++flight.evaluations;
    rate = forces.drag_rate(airspeed);
    return airspeed * (1 + h * rate) - most;
  };
  const double at_most = excess(most);
  if (at_most > 0) detail::find_root(excess, {0, -most}, {most, at_most}, relative_error * most);
  v = wind + unslowed / (1 + h * rate);
  x += h * v;
}

/// A step by the mean of two accelerations, of which `first` is given. Returns the second.
dvec3 trapezoid(Flight& flight, const Forces& forces, double h, const dvec3& first) {
  auto& [x, v] = flight.state;
  const dvec3 last = evaluate(flight, forces, h, v + h * first);
  x += h * (v + h / 2 * first);
  v += h / 2 * (first + last);
  return last;
}

void heun(Flight& flight, const Forces& forces, double h) {
  trapezoid(flight, forces, h, evaluate(flight, forces, 0, flight.state.velocity));
}

/// Velocity Verlet, with one evaluation a step. The textbook form takes the drag at the half-step
/// velocity, which costs it an order; this one predicts the velocity at the step's end.
void verlet(Flight& flight, const Forces& forces, double h) {
  Memory& memory = flight.memory;
  if (memory.step == 0) memory.acceleration = evaluate(flight, forces, 0, flight.state.velocity);
  memory.acceleration = trapezoid(flight, forces, h, memory.acceleration);
  memory.step = h;
}

void rk4(Flight& flight, const Forces& forces, double h) {
  auto& [x, v] = flight.state;
  const dvec3 a1 = evaluate(flight, forces, 0, v);
  const dvec3 a2 = evaluate(flight, forces, h / 2, v + h / 2 * a1);
  const dvec3 a3 = evaluate(flight, forces, h / 2, v + h / 2 * a2);
  const dvec3 a4 = evaluate(flight, forces, h, v + h * a3);
  x += h * (v + h / 6 * (a1 + a2 + a3));
  v += h / 6 * (a1 + 2.0 * (a2 + a3) + a4);
}

/// The two-step method, for steps of any length. Heun's method, of the same order, takes the first
/// step, and any that is so much longer than the last that the history says little about it.
void adams_bashforth(Flight& flight, const Forces& forces, double h) {
  constexpr double greatest_growth = 4;
  auto& [x, v] = flight.state;
  const Memory past = flight.memory;
  const dvec3 a = evaluate(flight, forces, 0, v);
  flight.memory = {past.owner, h, v, a};
  if (h > greatest_growth * past.step) {
    trapezoid(flight, forces, h, a);
    return;
  }
  const double lead = h / (2 * past.step);
  x += h * (v + lead * (v - past.velocity));
  v += h * (a + lead * (a - past.acceleration));
}

/// Dormand and Prince's pair of orders 5 and 4. The last row of weights gives the result, so the
/// last stage is the next step's first.
constexpr int stages = 7;
using Weights = std::array<double, stages>;
constexpr Weights stage_times{0, 1. / 5, 3. / 10, 4. / 5, 8. / 9, 1, 1};
constexpr std::array<Weights, stages> stage_weights{{
    {},
    {1. / 5},
    {3. / 40, 9. / 40},
    {44. / 45, -56. / 15, 32. / 9},
    {19372. / 6561, -25360. / 2187, 64448. / 6561, -212. / 729},
    {9017. / 3168, -355. / 33, 46732. / 5247, 49. / 176, -5103. / 18656},
    {35. / 384, 0, 500. / 1113, 125. / 192, -2187. / 6784, 11. / 84},
}};
constexpr Weights error_weights{71. / 57600,      0,         -71. / 16695, 71. / 1920,
                                -17253. / 339200, 22. / 525, -1. / 40};

using Stages = std::array<dvec3, stages>;

dvec3 weighted(const Weights& weights, const Stages& values, int count) {
  dvec3 sum{0};
  for (int stage = 0; stage < count; ++stage) sum += weights[stage] * values[stage];
  return sum;
}

/// Covers `length` in parts whose error in velocity is within `tolerance` of the speed plus 1 m/s.
void adapt(Flight& flight, const Forces& forces, double length, double tolerance) {
  // It bounds the work of one step under a drag too stiff for any explicit method.
  const double shortest = length / 65536;
  Memory& memory = flight.memory;
  Stages v;
  Stages a;
  v[0] = flight.state.velocity;
  a[0] = memory.step > 0 ? memory.acceleration : evaluate(flight, forces, 0, v[0]);
  double proposed = memory.step > 0 ? memory.step : length;
  for (double left = length; left > 0;) {
    const double h = std::min(std::max(proposed, shortest), left);
    for (int stage = 1; stage < stages; ++stage) {
      v[stage] = v[0] + h * weighted(stage_weights[stage], a, stage);
      a[stage] = evaluate(flight, forces, length - left + stage_times[stage] * h, v[stage]);
    }
    const double error =
        h * glm::length(weighted(error_weights, a, stages)) / (tolerance * (1 + glm::length(v[0])));
    // A fourth root in place of the usual fifth: unlike pow, sqrt gives the same bits everywhere.
    const double growth = 0.9 / std::sqrt(std::sqrt(error));
    proposed = h * (growth > 0.2 ? std::min(growth, 5.0) : 0.2);
    if (!(error <= 1) && h > shortest) continue;
    flight.state.position += h * weighted(stage_weights.back(), v, stages - 1);
    v[0] = v.back();
    a[0] = a.back();
    left = std::isfinite(error) ? left - h : 0;
  }
  flight.state.velocity = v[0];
  memory.step = proposed;
  memory.acceleration = a[0];
}

void dormand_prince(Flight& flight, const Forces& forces, double h) {
  constexpr double tolerance = 1e-10;
  adapt(flight, forces, h, tolerance);
}

void exact(Flight& flight, const Forces& forces, double h) {
  constexpr double tolerance = 1e-13;
  constexpr double least_decay = 1e-3;  // below it, the closed form cancels its own digits
  auto& [x, v] = flight.state;
  const Drag& drag = forces.drag;
  if (drag.model == DragModel::none) {
    x += h * (v + h / 2 * forces.gravity);
    v += h * forces.gravity;
  } else if (drag.model == DragModel::linear && drag.k * h > least_decay &&
             forces.air.gusts.strength == 0) {
    const dvec3 terminal = forces.air.wind + forces.gravity / drag.k;
    const dvec3 lost = (terminal - v) * std::expm1(-drag.k * h);
    x += h * terminal + lost / drag.k;
    v -= lost;
    flight.memory.step = 0;
  } else {
    adapt(flight, forces, h, tolerance);
  }
}

constexpr auto table = std::to_array<Method>({
    {"forward_euler", "Forward Euler", 1, false, forward_euler},
    {"semi_implicit_euler", "Semi-implicit Euler", 1, false, semi_implicit_euler},
    {"backward_euler", "Backward Euler", 1, false, backward_euler},
    {"heun", "Heun", 2, false, heun},
    {"verlet", "Verlet", 2, false, verlet},
    {"rk4", "RK4", 4, false, rk4},
    {"adams_bashforth", "Adams-Bashforth", 2, false, adams_bashforth},
    {"dormand_prince", "Dormand-Prince", 5, true, dormand_prince},
});

constexpr Method reference{"exact", "Exact", 5, true, exact};

}  // namespace

std::span<const Method> methods() {
  return table;
}

const Method& method(std::string_view name) {
  const auto* found = std::ranges::find(table, name, &Method::name);
  if (found == table.end()) {
    throw std::invalid_argument("there is no integrator '" + std::string(name) + "'");
  }
  return *found;
}

const Method& exact_method() {
  return reference;
}

void advance(Flight& flight, const Method& method, const Forces& forces, double length) {
  if (flight.memory.owner != &method) flight.memory = {.owner = &method};
  method.step(flight, forces, length);
  flight.time += length;
}

State within_step(const State& start, const State& end, const Method& method, double length,
                  double fraction) {
  State state{glm::mix(start.position, end.position, fraction),
              glm::mix(start.velocity, end.velocity, fraction)};
  if (method.order > 1) {
    const dvec3 chord = end.position - start.position;
    state.position +=
        fraction * (1 - fraction) *
        glm::mix(length * start.velocity - chord, chord - length * end.velocity, fraction);
  }
  return state;
}

}  // namespace impactlab::ballistics
