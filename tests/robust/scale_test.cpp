// From grains to buildings, and in other units than metres.

#include <gtest/gtest.h>

#include <algorithm>

#include "robust/audit.hpp"
#include "robust/content.hpp"

namespace impactlab::test {
namespace {

TEST(Scale, EverySizeLandsAndSleeps) {
  geometry::Random random(1);
  for (const btScalar size : {0.001F, 0.01F, 1.0F, 100.0F}) {
    for (int kind = 0; kind < 14; ++kind) {
      SCOPED_TRACE(testing::Message() << size << " m, kind " << kind);
      Rig rig(rates[kind % 3]);
      rig.fixed(rig.box(4000, 10, 4000), {0, -5, 0});
      auto& body =
          rig.add(rig.any_shape(kind, size, random), {.position = {0, 0.3F + 1.2F * size, 0},
                                                      .mass = 500 * size * size * size,
                                                      .rotation = random_rotation(random)});
      body.setRollingFriction(size / 20);
      body.setSpinningFriction(size / 20);
      Audit audit(rig);
      audit.run(3 + 6 * std::sqrt(size));
      EXPECT_FALSE(body.isActive());
      EXPECT_TRUE(audit.is_finite());
      EXPECT_LT(audit.energy_gain(), 0.01);
      EXPECT_GT(position(body).y(), 0);
      EXPECT_LT(position(body).y(), size);
      EXPECT_LT(rig.deepest_overlap(), std::min<btScalar>(size / 10, 0.002F));
    }
  }
}

TEST(Scale, StacksOfCubesAndSheetsHaveTheirHeight) {
  struct Stack {
    btVector3 size;
    btScalar gap;
    int count;
  };
  const Stack stacks[] = {{{0.06F, 3e-4F, 0.09F}, 2.7e-3F, 10},
                          {{0.06F, 3e-4F, 0.09F}, 1e-4F, 52},
                          {{0.3F, 1e-3F, 0.2F}, 0.02F, 3},
                          {{1e-3F, 1e-3F, 1e-3F}, 1e-4F, 5},
                          {{100, 100, 100}, 0.5F, 3}};
  for (const btScalar rate : {30.0F, 60.0F, 1000.0F}) {
    for (const auto& [size, gap, count] : stacks) {
      SCOPED_TRACE(testing::Message() << rate << " Hz, " << count << " of " << size.y());
      Rig rig(rate);
      rig.ground();
      for (int i = 0; i < count; ++i) {
        rig.add(rig.box(size.x(), size.y(), size.z()),
                {{0, (size.y() + gap) * static_cast<btScalar>(i + 1), 0},
                 800 * size.x() * size.y() * size.z()});
      }
      rig.run(size.y() > 1 ? 10 : 2);
      for (int i = 0; i < count; ++i) {
        // Ten sheets within a third of one; a deck within the slop of each.
        const double allowed =
            std::min(size.y() * (count > 10 ? std::max(i + 1, 6) / 16.0 : 1 / 3.0), 0.005);
        ASSERT_NEAR(position(*rig.bodies[i]).y(), size.y() * (i + 0.5), allowed) << i;
      }
      EXPECT_EQ(rig.awake_count(), 0);
    }
  }
}

/// Where some of everything ends, in metres, in a world whose numbers are in `unit`.
std::vector<btVector3> ends_in_units_of(btScalar unit) {
  const btScalar k = 1 / unit;
  Rig rig;
  rig.world->set_settings({.length_unit = unit});
  rig.world->setGravity({0, -gravity * k, 0});
  rig.fixed(rig.grid(8, 8 * k), {0, 0, 0});
  rig.fixed(rig.box(0.01F * k, 4 * k, k), btVector3(4, 2, 0) * k);
  rig.add(rig.sphere(0.03F * k), {.position = btVector3(0, 1, 0) * k,
                                  .velocity = btVector3(20, 0, 0) * k,
                                  .restitution = 0.3F})
      .setRollingFriction(0.003F * k);
  for (const btScalar y : {0.3F, 0.8F})
    rig.add(rig.box_hull(0.4F * k, 0.4F * k, 0.4F * k), {btVector3(0, y, 3) * k});
  build_rope(rig, {.anchor = btVector3(0, 5, -3) * k,
                   .direction = {1, -3, 0},
                   .links = 3,
                   .link_length = 0.25F * k,
                   .link = Link::six_dof});

  const auto at = [&](btScalar x) {
    return btTransform(btMatrix3x3::getIdentity(), btVector3(x, 3, 6) * k);
  };
  auto& post = rig.fixed(rig.sphere(0.01F * k), {0, 0, 0});
  auto& weight = rig.add(rig.sphere(0.1F * k), {at(0).getOrigin()});
  auto& spring =
      rig.join<btGeneric6DofSpring2Constraint>(post, weight, at(0), btTransform::getIdentity());
  spring.setLimit(1, 1, -1);
  spring.enableSpring(1, true);
  spring.setStiffness(1, 100);
  spring.setDamping(1, 5);
  auto& arm = rig.add(rig.box(k, 0.1F * k, 0.1F * k), {at(2.5F).getOrigin()});
  const btTransform end(btMatrix3x3::getIdentity(), {-0.5F * k, 0, 0});
  rig.join<btHingeConstraint>(arm, post, end, at(2)).enableAngularMotor(true, 0.5F, 0.1F * k * k);
  auto& held = rig.add(rig.sphere(0.1F * k), {at(5).getOrigin()});
  auto& weld = rig.weld(held, post, at(5).getOrigin());
  rig.world->set_strength(weld, {.force = 11 * k});

  rig.run(2);
  EXPECT_NEAR(rig.world->load(weld).force.y() * unit, gravity, 0.01) << unit;
  EXPECT_NEAR(position(weight).y() * unit, 3 - gravity / 100, 0.003) << unit;
  EXPECT_FALSE(rig.bodies[2]->isActive()) << unit;
  std::vector<btVector3> ends;
  ends.reserve(rig.bodies.size());
  for (const robust::Body* body : rig.bodies) ends.push_back(position(*body) * unit);
  return ends;
}

TEST(Scale, AWorldInOtherUnitsMovesAsInMetres) {
  const std::vector<btVector3> expected = ends_in_units_of(1);
  for (const btScalar unit : {0.01F, 0.0254F}) {
    const std::vector<btVector3> ends = ends_in_units_of(unit);
    for (std::size_t i = 0; i < ends.size(); ++i) {
      EXPECT_LT(ends[i].distance(expected[i]), 0.002) << unit << " " << i;
    }
  }
}

TEST(Settings, BadOnesAreRefusedByName) {
  Rig rig;
  EXPECT_THROW(rig.world->set_settings({.length_unit = 0}), std::invalid_argument);
  try {
    rig.world->set_settings({.length_unit = 0.01, .slop = NAN});
    ADD_FAILURE();
  } catch (const std::invalid_argument& error) {
    EXPECT_STREQ(error.what(), "Settings::slop must be positive and finite");
  }
  EXPECT_TRUE(rig.world->settings() == robust::Settings{});
}

}  // namespace
}  // namespace impactlab::test
