#include "impactlab/ballistics/aim.hpp"

#include <gtest/gtest.h>

#include <cmath>
#include <numbers>

#include "impactlab/ballistics/study.hpp"
#include "impactlab/geometry/random.hpp"
#include "support/environment.hpp"

namespace impactlab::ballistics {
namespace {

using glm::dvec3;

constexpr double g = 9.81;

double miss(const Gun& gun, const Solution& shot, const Target& target) {
  return closest_approach(predict(gun, shot.velocity, shot.flight_time + 0.1), gun.step, target)
      .distance;
}

double elevation(const Solution& shot) {
  return std::atan2(shot.velocity.y, std::hypot(shot.velocity.x, shot.velocity.z));
}

TEST(Aim, BothArcsMatchTheSchoolFormulaInAVacuum) {
  const double low = std::asin(g * 60 / (30 * 30)) / 2;
  const Target target{{36, 0, 48}};
  for (const auto solver : {aim, aim_in_vacuum}) {
    EXPECT_NEAR(elevation(solver({}, 30, target, Arc::low)), low, 2e-5);
    EXPECT_NEAR(elevation(solver({}, 30, target, Arc::high)), std::numbers::pi / 2 - low, 2e-5);
    EXPECT_NEAR(solver({}, 30, target, Arc::low).flight_time, 60 / (30 * std::cos(low)), 1e-4);
  }
}

TEST(Aim, ByTheVacuumFormulaForwardEulerOvershootsAndBackwardEulerFallsShort) {
  const auto range_by = [](const char* name) {
    const Gun gun{.method = &method(name)};
    const std::vector<dvec3> path =
        predict(gun, aim_in_vacuum(gun, 30, {{60, 0, 0}}, Arc::low).velocity, 10, -1e-9);
    const dvec3& above = path[path.size() - 2];
    return above.x + (path.back().x - above.x) * above.y / (above.y - path.back().y);
  };
  EXPECT_GT(range_by("forward_euler"), 60.4);
  EXPECT_LT(range_by("backward_euler"), 59.6);
  EXPECT_NEAR(range_by("heun"), 60, 0.002);
}

/// Each target lies on the path of a random shot, so it is known to be within reach.
TEST(Aim, HitsAnyReachableTargetWithEveryMethodInAnyAir) {
  geometry::Random random(1);
  for (int trial = 0; trial < test::trials(240, 4000); ++trial) {
    const auto model = static_cast<DragModel>(trial % 5);
    const double speed = model >= DragModel::g1 ? random.uniform(200, 950) : random.uniform(8, 90);
    Gun gun{10.0 * random.in_cube(),
            {},
            &methods()[trial % methods().size()],
            1 / random.uniform(30, 240),
            random.uniform(0, 9)};
    gun.forces.air = {.wind = 8.0 * random.in_ball(),
                      .gusts = {.strength = trial % 3 == 0 ? 4.0 : 0.0}};
    gun.forces.drag = {model, random.uniform(0.05, 1), 0.47, random.uniform(0.005, 0.04),
                       random.uniform(0.1, 0.5)};
    const double duration = random.uniform(0.1, 5);
    const std::vector<dvec3> path = predict(gun, speed * random.direction(), duration);
    const dvec3 drift = trial % 7 < 3 ? 6.0 * random.in_ball() : dvec3(0);
    const Target target{path.back() - drift * (static_cast<double>(path.size() - 1) * gun.step),
                        drift};

    SCOPED_TRACE(trial);
    const Solution low = aim(gun, speed, target, Arc::low);
    const Solution high = aim(gun, speed, target, Arc::high);
    ASSERT_TRUE(low.reachable);
    ASSERT_TRUE(high.reachable);
    EXPECT_LT(miss(gun, low, target), 1e-3);
    EXPECT_LT(miss(gun, high, target), 1e-3);
    EXPECT_NEAR(glm::length(low.velocity), speed, 1e-9);
    EXPECT_LE(low.flight_time, duration + gun.step + 1e-3);
    EXPECT_GE(high.flight_time, low.flight_time - 1e-3);
  }
}

TEST(Aim, NeedsNoLevelBearingAndNoGravity) {
  for (const dvec3& point :
       {dvec3(0, 20, 0), dvec3(0, -20, 0), dvec3(0, 0, 0), dvec3(0.001, 0, 0)}) {
    for (const Arc arc : {Arc::low, Arc::high}) {
      for (const auto solver : {aim, aim_in_vacuum}) {
        const Solution shot = solver({}, 30, {point}, arc);
        EXPECT_TRUE(shot.reachable) << point.y;
        EXPECT_LT(miss({}, shot, {point}), 1e-3) << point.y;
      }
    }
  }
  const Gun weightless{.forces = {.gravity = dvec3(0)}};
  for (const auto solver : {aim, aim_in_vacuum}) {
    EXPECT_LT(
        glm::distance(solver(weightless, 10, {{30, 40, 0}}, Arc::high).velocity, dvec3(6, 8, 0)),
        1e-6);
  }
  const Gun sideways{.forces = {.gravity = {5, 0, 5}}};
  EXPECT_LT(miss(sideways, aim(sideways, 30, {{3, 40, 0}}, Arc::high), {{3, 40, 0}}), 1e-3);
}

TEST(Aim, LeadsAMovingTargetInAVacuum) {
  const Target target{{40, 3, 0}, {-2, 0, 9}};
  const Gun gun{.forces = {.drag = {.model = DragModel::linear}}};
  const Solution shot = aim_in_vacuum(gun, 35, target, Arc::high);
  const double time = shot.flight_time;
  EXPECT_LT(glm::distance(shot.velocity * time + gun.forces.gravity * time * time / 2.0,
                          target.after(time)),
            1e-4);
}

TEST(Aim, ARifleLobAtAHighStepRateStillHits) {
  const Gun gun{.forces = {.air = {.wind = {0, 0, 5}}, .drag = {.model = DragModel::g7}},
                .method = &method("forward_euler"),
                .step = 0.001};
  const Target target{{700, 0, 0}};
  const Solution shot = aim(gun, 900, target, Arc::high);
  EXPECT_GT(shot.flight_time, 40);
  EXPECT_LT(miss(gun, shot, target), 1e-3);
}

TEST(Aim, ReportsTheGreatestRangeInAVacuum) {
  for (const auto solver : {aim, aim_in_vacuum}) {
    for (const double height : {0.0, 12.0, -25.0}) {
      const Solution shot = solver({}, 20, {{0, height, 500}}, Arc::low);
      EXPECT_FALSE(shot.reachable);
      EXPECT_NEAR(shot.greatest_range, 20 / g * std::sqrt(20 * 20 - 2 * g * height), 0.002);
    }
    const Solution too_high = solver({}, 20, {{1, 21, 0}}, Arc::low);
    EXPECT_FALSE(too_high.reachable);
    EXPECT_EQ(too_high.greatest_range, 0);
  }
}

TEST(Aim, TheGreatestRangeIsTheLimitOfReachUnderDrag) {
  for (const Method& how : methods()) {
    const Gun gun{.forces = {.air = {.wind = {-4, 0, 0}},
                             .drag = {.model = DragModel::quadratic, .diameter = 0.02}},
                  .method = &how};
    const double range = aim(gun, 60, {{5000, 2, 0}}, Arc::low).greatest_range;
    for (const Arc arc : {Arc::low, Arc::high}) {
      EXPECT_TRUE(aim(gun, 60, {{range - 0.01, 2, 0}}, arc).reachable) << how.name;
      EXPECT_FALSE(aim(gun, 60, {{range + 0.01, 2, 0}}, arc).reachable) << how.name;
    }
  }
}

TEST(Aim, CannotCatchAFasterTargetAndRefusesNoSpeed) {
  EXPECT_FALSE(aim({}, 10, {{5, 0, 0}, {11, 0, 0}}, Arc::low).reachable);
  EXPECT_THROW(aim({}, 0, {}, Arc::low), std::invalid_argument);
}

TEST(Study, GivesForwardEulersKnownErrors) {
  const Gun gun{.method = &method("forward_euler"), .step = 1.0 / 64};
  // Straight up, where the exact path turns at 2 s and Euler's rises by g h t / 2 more.
  const Study result = study(gun, {0, 2 * g, 0}, {{0, 30, 0}}, 2);
  EXPECT_NEAR(result.miss, 30 - 2 * g - g * gun.step, 1e-9);
  EXPECT_EQ(result.evaluations, 128);
  ASSERT_EQ(result.error_by_time.size(), 128);
  ASSERT_EQ(result.error_by_step.size(), 11);
  for (const glm::dvec2& point : result.error_by_time)
    EXPECT_NEAR(point.y, g * gun.step * point.x / 2, 1e-9);
  for (const glm::dvec2& point : result.error_by_step) EXPECT_NEAR(point.y, g * point.x, 1e-9);
}

TEST(Aim, PointsStraightAtATargetThatFallsAsTheShotDoes) {
  const Gun gun;
  const Target monkey{.position = {30, 40, 0}, .acceleration = gun.forces.gravity};
  for (const auto solver : {aim, aim_in_vacuum}) {
    const Solution shot = solver(gun, 10, monkey, Arc::low);
    ASSERT_TRUE(shot.reachable);
    EXPECT_NEAR(shot.flight_time, 5, 1e-3);
    EXPECT_LT(glm::distance(shot.velocity, glm::dvec3(6, 8, 0)), 1e-3);
    EXPECT_LT(closest_approach(predict(gun, shot.velocity, 6), gun.step, monkey).distance, 2e-3);
  }
}

}  // namespace
}  // namespace impactlab::ballistics
