#include <gtest/gtest.h>

#include <array>
#include <cmath>

#include "impactlab/ballistics/integrators.hpp"

namespace impactlab::ballistics {
namespace {

using enum DragModel;

struct Reference {
  DragModel model;
  double crosswind;
  double range;
  double time;
  double drop;
  double drift;
  double speed;
};

// Computed with js-ballistics 2.0.0 at a step of 1 mm: level shots under g = 9.80665, one with a G1
// coefficient of 0.25 at 950 m/s and one with a G7 coefficient of 0.15 at 900 m/s.
constexpr auto references = std::to_array<Reference>({
    {g1, 0, 100, 0.1132663, 0.0599566, 0.0000000, 820.9994},
    {g1, 0, 200, 0.2448770, 0.2667129, 0.0000000, 703.3897},
    {g1, 0, 300, 0.3993706, 0.6737711, 0.0000000, 595.8352},
    {g1, 0, 400, 0.5828168, 1.3603143, 0.0000000, 499.3093},
    {g1, 0, 500, 0.8023597, 2.4447771, 0.0000000, 416.9377},
    {g1, 0, 600, 1.0637144, 4.0977812, 0.0000000, 353.8777},
    {g1, 0, 700, 1.3654246, 6.5336955, 0.0000000, 313.3808},
    {g1, 5, 100, 0.1132664, 0.0599567, 0.0400162, 820.9985},
    {g1, 5, 200, 0.2448773, 0.2667135, 0.1717548, 703.3889},
    {g1, 5, 300, 0.3993715, 0.6737733, 0.4179094, 595.8355},
    {g1, 5, 400, 0.5828186, 1.3603206, 0.8088287, 499.3118},
    {g1, 5, 500, 0.8023632, 2.4447928, 1.3802348, 416.9434},
    {g1, 5, 600, 1.0637206, 4.0978165, 2.1607048, 353.8874},
    {g1, 5, 700, 1.3654348, 6.5337690, 3.1429587, 313.3944},
    {g7, 0, 100, 0.1181762, 0.0657486, 0.0000000, 795.6011},
    {g7, 0, 200, 0.2523768, 0.2874580, 0.0000000, 698.0306},
    {g7, 0, 300, 0.4059234, 0.7119071, 0.0000000, 607.8052},
    {g7, 0, 400, 0.5831061, 1.4040793, 0.0000000, 524.0270},
    {g7, 0, 500, 0.7899999, 2.4570884, 0.0000000, 445.7145},
    {g7, 0, 600, 1.0351657, 4.0098588, 0.0000000, 373.4741},
    {g7, 0, 700, 1.3273753, 6.2731025, 0.0000000, 320.5018},
    {g7, 5, 100, 0.1181763, 0.0657486, 0.0353259, 795.6005},
    {g7, 5, 200, 0.2523771, 0.2874585, 0.1507741, 698.0299},
    {g7, 5, 300, 0.4059241, 0.7119088, 0.3629535, 607.8051},
    {g7, 5, 400, 0.5831076, 1.4040842, 0.6933149, 524.0286},
    {g7, 5, 500, 0.7900026, 2.4571003, 1.1722335, 445.7187},
    {g7, 5, 600, 1.0351703, 4.0098843, 1.8425151, 373.4823},
    {g7, 5, 700, 1.3273830, 6.2731547, 2.7480218, 320.5136},
});

TEST(Drag, Rk4At60HzMatchesAnotherSolversTrajectories) {
  const Method& rk4 = method("rk4");
  const double step = 1.0 / 60;
  for (const Reference& expected : references) {
    const bool is_g1 = expected.model == g1;
    const Forces forces{{0, -9.80665, 0},
                        {.wind = {0, 0, expected.crosswind}},
                        {.model = expected.model, .bc = is_g1 ? 0.25 : 0.15}};
    Flight flight{{{0, 0, 0}, {is_g1 ? 950 : 900, 0, 0}}};
    // The last steps close in on the range.
    while (std::abs(expected.range - flight.state.position.x) > 1e-6) {
      advance(flight, rk4, forces,
              std::min(step, (expected.range - flight.state.position.x) / flight.state.velocity.x));
    }
    SCOPED_TRACE(expected.time);
    EXPECT_NEAR(flight.time, expected.time, 5e-4 * expected.time);
    EXPECT_NEAR(-flight.state.position.y, expected.drop, 5e-4 * expected.drop);
    EXPECT_NEAR(flight.state.position.z, expected.drift, 2e-3 * expected.drift);
    EXPECT_NEAR(glm::length(flight.state.velocity), expected.speed, 2e-3 * expected.speed);
  }
}

TEST(Drag, TablesAreLinearBetweenUnevenEntriesAndConstantBeyond) {
  EXPECT_NEAR(g1_coefficient(0.65), (0.2034 + 0.2165) / 2, 1e-12);
  EXPECT_NEAR(g7_coefficient(0.96), 0.2054 + 0.4 * (0.2993 - 0.2054), 1e-12);
  EXPECT_NEAR(g7_coefficient(1.45), (0.3580 + 0.3440) / 2, 1e-12);
  EXPECT_NEAR(g1_coefficient(0), 0.2629, 1e-12);
  EXPECT_NEAR(g7_coefficient(40), 0.1618, 1e-12);
}

TEST(Drag, ActsOnTheVelocityThroughTheAir) {
  for (const DragModel model : {linear, quadratic, g1, g7}) {
    const Forces forces{.air = {.wind = {7, 1, -2}}, .drag = {.model = model}};
    EXPECT_EQ(forces.acceleration(0, forces.air.wind), forces.gravity);
    EXPECT_GT(forces.acceleration(0, {0, 0, 0}).x, 0);
  }
}

TEST(Drag, FollowsTheDensityAndTheMachNumber) {
  const Drag drag{.model = g7};
  const double usual = drag.rate(330, 1, {});
  EXPECT_NEAR(drag.rate(330, 1, {.density = 2.45}), 2 * usual, 1e-12);
  EXPECT_NEAR(drag.rate(660, 1, {.speed_of_sound = 2 * 340.294}), 2 * usual, 1e-12);
}

TEST(Gusts, AreBoundedSmoothAndSeeded) {
  const Gusts gusts{.strength = 4, .period = 0.5, .seed = 7};
  glm::dvec3 sum{0};
  double strongest = 0;
  const int samples = 50'000;
  for (int sample = 0; sample < samples; ++sample) {
    const glm::dvec3 gust = gusts.at(sample * 0.01);
    ASSERT_LT(glm::distance(gust, gusts.at(sample * 0.01 + 1e-4)), 0.01);
    strongest = std::max({strongest, std::abs(gust.x), 4 * std::abs(gust.y), std::abs(gust.z)});
    sum += gust;
  }
  EXPECT_GT(strongest, 3.9);
  EXPECT_LE(strongest, 4);
  EXPECT_LT(glm::length(sum) / samples, 0.3);
  EXPECT_NE(gusts.at(1), (Gusts{.strength = 4, .period = 0.5, .seed = 8}.at(1)));
}

}  // namespace
}  // namespace impactlab::ballistics
