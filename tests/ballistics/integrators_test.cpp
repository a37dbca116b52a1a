#include "impactlab/ballistics/integrators.hpp"

#include <gtest/gtest.h>

#include <cmath>
#include <numbers>

namespace impactlab::ballistics {
namespace {

using glm::dvec3;

const State launch{{1, 2, 3}, {30, 20, -5}};
const Forces thick_air{.air = {.wind = {-3, 0, 4}}, .drag = {.model = DragModel::linear, .k = 0.8}};
const Forces stone{.air = {.wind = {-3, 0, 4}},
                   .drag = {.model = DragModel::quadratic, .cd = 0.5, .diameter = 0.1},
                   .mass = 0.1};

Flight fly(const Method& how, const Forces& forces, double duration, int steps,
           State start = launch) {
  Flight flight{start};
  for (int step = 0; step < steps; ++step) advance(flight, how, forces, duration / steps);
  return flight;
}

dvec3 under_linear_drag(double time) {
  const double k = thick_air.drag.k;
  const dvec3 terminal = thick_air.air.wind + thick_air.gravity / k;
  return launch.position + terminal * time +
         (launch.velocity - terminal) * (1 - std::exp(-k * time)) / k;
}

TEST(Integrators, EulerMethodsHaveTheirExactErrorsInAVacuum) {
  const Forces vacuum;
  const double time = 2;
  const int steps = 120;
  const dvec3 truth = launch.position + launch.velocity * time + vacuum.gravity * time * time / 2.0;
  for (const Method& how : methods()) {
    const double sign = how.order > 1 ? 0 : how.name == "forward_euler" ? -1 : 1;
    const dvec3 expected = truth + sign * vacuum.gravity * (time / steps) * time / 2.0;
    EXPECT_LT(glm::distance(fly(how, vacuum, time, steps).state.position, expected), 1e-11)
        << how.name;
  }
}

TEST(Integrators, ConvergeAtTheirOrderUnderLinearDrag) {
  for (const Method& how : methods()) {
    if (how.adaptive) continue;
    const auto error = [&](int steps) {
      return glm::distance(fly(how, thick_air, 2, steps).state.position, under_linear_drag(2));
    };
    EXPECT_NEAR(std::log2(error(120) / error(240)), how.order, 0.05) << how.name;
  }
}

TEST(Integrators, ConvergeAtTheirOrderUnderQuadraticDragAndGusts) {
  Forces gusty = stone;
  gusty.air.gusts = {.strength = 5, .period = 1};
  for (const Forces& forces : {stone, gusty}) {
    for (const Method& how : methods()) {
      if (how.adaptive) continue;
      const auto end = [&](int steps) { return fly(how, forces, 2, steps).state.position; };
      EXPECT_NEAR(std::log2(glm::distance(end(200), end(400)) / glm::distance(end(400), end(800))),
                  how.order, 0.1)
          << how.name;
    }
  }
}

TEST(Integrators, AFallUnderQuadraticDragFollowsItsClosedForm) {
  Forces still = stone;
  still.air = {};
  const double q = 1.225 * 0.5 * (std::numbers::pi * 0.1 * 0.1 / 4) / 2 / 0.1;
  const double distance = std::log(std::cosh(9.81 * 5 / std::sqrt(9.81 / q))) / q;
  EXPECT_NEAR(-fly(method("rk4"), still, 5, 300, {}).state.position.y, distance, 1e-7);
  EXPECT_NEAR(-fly(method("dormand_prince"), still, 5, 1, {}).state.position.y, distance, 1e-7);
  EXPECT_NEAR(-fly(exact_method(), still, 5, 1, {}).state.position.y, distance, 1e-10);
  EXPECT_LT(
      glm::distance(fly(exact_method(), thick_air, 3, 7).state.position, under_linear_drag(3)),
      1e-12);
}

TEST(Integrators, BackwardEulerSolvesItsEquationHoweverStiffTheDrag) {
  for (const DragModel model :
       {DragModel::linear, DragModel::quadratic, DragModel::g1, DragModel::g7}) {
    const Forces forces{.air = {.wind = {2, 0, 1}}, .drag = {model, 5000, 1, 1, 0.001}};
    for (const double speed : {0.0, 3.0, 345.0, 900.0}) {
      const State start{{}, {speed, 0, 0}};
      const double step = 1.0 / 30;
      const State end = fly(method("backward_euler"), forces, step, 1, start).state;
      const dvec3 implied = start.velocity + step * forces.acceleration(step, end.velocity);
      EXPECT_LT(glm::distance(end.velocity, implied), 1e-9 * (1 + speed));
      EXPECT_LT(glm::distance(end.position, step * end.velocity), 1e-12);
    }
  }
}

TEST(Integrators, DormandPrinceDividesAStepOnlyAsFarAsItMust) {
  const Method& adaptive = method("dormand_prince");
  const Flight one_step = fly(adaptive, thick_air, 3, 1);
  EXPECT_LT(glm::distance(one_step.state.position, under_linear_drag(3)), 1e-7);
  EXPECT_GT(one_step.evaluations, 50);
  EXPECT_EQ(fly(adaptive, thick_air, 1, 100).evaluations, 601);
}

TEST(Integrators, CountTheirEvaluations) {
  EXPECT_EQ(fly(method("forward_euler"), stone, 1, 60).evaluations, 60);
  EXPECT_EQ(fly(method("heun"), stone, 1, 60).evaluations, 120);
  EXPECT_EQ(fly(method("verlet"), stone, 1, 60).evaluations, 61);
  EXPECT_EQ(fly(method("adams_bashforth"), stone, 1, 60).evaluations, 61);
  EXPECT_EQ(fly(method("rk4"), stone, 1, 60).evaluations, 240);
}

TEST(Integrators, ASwitchContinuesAsAFreshFlightFromTheSameState) {
  for (const Method& first : methods()) {
    for (const Method& second : methods()) {
      if (&first == &second) continue;
      Flight flight = fly(second, stone, 0.5, 30);
      for (int step = 0; step < 30; ++step) advance(flight, first, stone, 1.0 / 60);
      const State fresh = fly(second, stone, 1.0 / 60, 1, flight.state).state;
      advance(flight, second, stone, 1.0 / 60);
      EXPECT_EQ(flight.state.position, fresh.position) << first.name << " to " << second.name;
    }
  }
}

TEST(Integrators, KeepTheirOrderWhenTheStepVaries) {
  for (const char* name : {"adams_bashforth", "verlet"}) {
    const auto error = [&](int pairs) {
      Flight flight{launch};
      for (int pair = 0; pair < pairs; ++pair) {
        advance(flight, method(name), thick_air, 0.6 / pairs);
        advance(flight, method(name), thick_air, 1.4 / pairs);
      }
      return glm::distance(flight.state.position, under_linear_drag(2));
    };
    EXPECT_NEAR(std::log2(error(100) / error(200)), 2, 0.05) << name;
  }
}

TEST(Integrators, AnUnknownNameIsRefused) {
  EXPECT_THROW(method("leapfrog"), std::invalid_argument);
}

}  // namespace
}  // namespace impactlab::ballistics
