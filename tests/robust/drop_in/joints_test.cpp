#include "robust/drop_in/game.hpp"

namespace impactlab::test {
namespace {

TEST_P(DropIn, ABodyDraggedByItsPivotIsReleasedAtThatSpeed) {
  world->setGravity({0, 0, 0});
  for (const btScalar clamp : {0.0F, 30.0F}) {
    btRigidBody& crate = add(box(1, 1, 1), 2, {0, clamp, 0});
    crate.setActivationState(DISABLE_DEACTIVATION);
    auto& hand = join<btPoint2PointConstraint>(crate, btVector3(0, 0, 0));
    hand.m_setting.m_impulseClamp = clamp;
    run(1, [&] { hand.setPivotB(hand.getPivotInB() + btVector3(5 * step_length, 0, 0)); });
    world->removeConstraint(&hand);
    run(0.1);
    EXPECT_LT(crate.getLinearVelocity().distance({5, 0, 0}), 0.05) << clamp;
  }
}

TEST_P(DropIn, TheImpulseClampIsPerStep) {
  // It holds 30 N.
  for (const btScalar mass : {2.5F, 5.0F}) {
    btRigidBody& load = add(sphere(0.2F), mass, {mass, 0, 0});
    join<btPoint2PointConstraint>(load, btVector3(0, 0, 0)).m_setting.m_impulseClamp =
        30 * step_length;
    run(1);
    EXPECT_NEAR(load.getLinearVelocity().y(), std::min(30.0 / mass - 10, 0.0), 0.02) << mass;
  }
}

TEST_P(DropIn, ErpAndCfmMakeAJointASpringOfKnownStiffness) {
  btRigidBody& load = add(sphere(0.2F), 3, {0, 0, 0});
  auto& joint = join<btPoint2PointConstraint>(load, btVector3(0, 0, 0));
  joint.setParam(BT_CONSTRAINT_ERP, 0.1F);
  joint.setParam(BT_CONSTRAINT_CFM, 0.5F);
  btRigidBody& slider = add(sphere(0.2F), 3, {2, 0, 0});
  auto& six = join<btGeneric6DofSpring2Constraint>(slider, btTransform::getIdentity());
  six.setParam(BT_CONSTRAINT_STOP_ERP, 0.2F, 1);
  six.setParam(BT_CONSTRAINT_STOP_CFM, 0.5F, 1);
  run(2);
  // At rest, cfm g h = erp x / h.
  const double sag = 0.5 * 10 * step_length * step_length;
  EXPECT_NEAR(place_of(load).y(), -sag / 0.1, 5e-4);
  EXPECT_NEAR(place_of(slider).y(), -sag / 0.2, 5e-4);
}

TEST_P(DropIn, AJointWithLittleDampingRingsAndSettles) {
  btRigidBody& load = add(sphere(0.2F), 1, {0, 0, 0});
  auto& joint = join<btPoint2PointConstraint>(load, btVector3(0, 0, 0));
  joint.m_setting.m_damping = 0.0625F;
  load.setLinearVelocity({3, 0, 0});
  btScalar least = 0;
  run(4, [&] { least = std::min(least, place_of(load).x()); });
  EXPECT_LT(least, -0.04);
  EXPECT_LT(place_of(load).length(), 0.02);
}

TEST_P(DropIn, AConeTwistMotorHoldsAnArmOutWithEnoughImpulse) {
  const btQuaternion target({0, 0, 1}, 0.5F);
  // The arm's weight has a torque of up to 10 N m.
  for (const btScalar torque : {30.0F, 3.0F}) {
    btRigidBody& arm = add(box(1, 0.1F, 0.1F), 2, {0.5F, 0, torque});
    arm.setDamping(0.5F, 0.9F);
    auto& shoulder = join<btConeTwistConstraint>(add(sphere(0.01F), 0, {0, 0, torque}), arm,
                                                 btTransform::getIdentity(), at({-0.5F, 0, 0}));
    shoulder.setLimit(2, 2, 1);
    shoulder.enableMotor(true);
    shoulder.setMaxMotorImpulse(torque * step_length);
    shoulder.setMotorTargetInConstraintSpace(target.inverse());
    run(4);
    const btVector3 along = arm.getWorldTransform().getBasis().getColumn(0);
    if (torque > 10) {
      EXPECT_NEAR(std::abs(std::atan2(along.y(), along.x())), 0.5, 0.03);
    } else {
      EXPECT_LT(along.y(), -0.8);
    }
  }
}

TEST_P(DropIn, ABrokenJointCanBeEnabledAgain) {
  btRigidBody& load = add(sphere(0.2F), 10, {0, 0, 0});
  auto& joint = join<btPoint2PointConstraint>(load, btVector3(0, 0, 0));
  joint.setBreakingImpulseThreshold(50 * step_length);
  run(0.2);
  ASSERT_FALSE(joint.isEnabled());
  EXPECT_EQ(world->getNumConstraints(), 1);
  load.setWorldTransform(btTransform::getIdentity());
  load.setLinearVelocity({0, 0, 0});
  joint.setBreakingImpulseThreshold(200 * step_length);
  joint.setEnabled(true);
  run(1);
  EXPECT_TRUE(joint.isEnabled());
  EXPECT_LT(place_of(load).length(), 0.01);
}

TEST_P(DropIn, ASpinningLatticeOfWeldsDoesNotBreakItself) {
  for (const bool is_generic : {false, true}) {
    std::vector<btRigidBody*> blocks;
    std::vector<btTypedConstraint*> welds;
    for (int i = 0; i < 25; ++i) {
      const auto along = [](int place) { return static_cast<btScalar>(place - 2); };
      const btVector3 place(along(i % 5), is_generic ? 200 : 0, along(i / 5));
      blocks.push_back(&add(box(0.9F, 0.9F, 0.9F), 1, place));
      for (const int other : {i % 5 > 0 ? i - 1 : -1, i - 5}) {
        if (other < 0) continue;
        const btVector3 arm = (place_of(*blocks[other]) - place) / 2;
        if (is_generic) {
          auto& six =
              join<btGeneric6DofConstraint>(*blocks[i], *blocks[other], at(arm), at(-arm), true);
          for (int axis = 0; axis < 6; ++axis) six.setLimit(axis, 0, 0);
          welds.push_back(&six);
        } else {
          welds.push_back(&join<btFixedConstraint>(*blocks[i], *blocks[other], at(arm), at(-arm)));
        }
        welds.back()->setBreakingImpulseThreshold(6);
      }
    }
    run(0.2);
    // That sets it turning at 2 rad/s, which takes 8 N to hold a block: a fortieth of a weld's
    // strength.
    const btVector3 spin(1.2F, 1.6F, 0);
    const btVector3 center = place_of(*blocks[12]);
    for (btRigidBody* block : blocks) {
      block->setLinearVelocity(spin.cross(place_of(*block) - center));
      block->setAngularVelocity(spin);
    }
    run(1);
    EXPECT_TRUE(std::ranges::all_of(welds, &btTypedConstraint::isEnabled)) << is_generic;
  }
}

TEST_P(DropIn, AGearASliderAndASpringFollowTheirLaws) {
  const btVector3 axis(0, 0, 1);
  btRigidBody& driver = add(sphere(0.5F), 1, {0, 0, 0});
  btRigidBody& driven = add(sphere(0.5F), 1, {2, 0, 0});
  join<btHingeConstraint>(driver, btVector3(0, 0, 0), axis).enableAngularMotor(true, 6, 1);
  join<btHingeConstraint>(driven, btVector3(0, 0, 0), axis);
  join<btGearConstraint>(driver, driven, axis, axis, btScalar{3});

  btRigidBody& carriage = add(sphere(0.5F), 1, {0, 0, 5});
  auto& rail = join<btSliderConstraint>(carriage, btTransform::getIdentity(), true);
  rail.setLowerLinLimit(-1);
  rail.setUpperLinLimit(1);
  carriage.setLinearVelocity({2, 0, 0});

  btRigidBody& bob = add(sphere(0.5F), 2, {0, 0, 10});
  auto& spring = join<btGeneric6DofSpring2Constraint>(bob, btTransform::getIdentity());
  spring.setLimit(1, 1, -1);
  spring.enableSpring(1, true);
  spring.setStiffness(1, 100);
  spring.setDamping(1, 20);
  run(1.9);
  EXPECT_NEAR(driven.getAngularVelocity().z() / driver.getAngularVelocity().z(), -1.0 / 3, 1e-3);
  EXPECT_LT(place_of(carriage).distance({1, 0, 5}), 0.6);
  EXPECT_NEAR(place_of(bob).y(), -2 * 10 / 100.0, 0.01);
}

TEST_P(DropIn, AConstraintOfTheGamesOwnHolds) {
  /// Keeps a body at a height of zero.
  struct Level : btTypedConstraint {
    explicit Level(btRigidBody& body) : btTypedConstraint(MAX_CONSTRAINT_TYPE, body) {}
    void getInfo1(btConstraintInfo1* info) override { *info = {1, 5}; }
    void getInfo2(btConstraintInfo2* info) override {
      info->m_J1linearAxis[1] = 1;
      info->m_constraintError[0] = -0.3F * info->fps * place_of(m_rbA).y();
    }
    void setParam(int, btScalar, int) override {}
    btScalar getParam(int, int) const override { return 0; }
  };
  btRigidBody& puck = add(sphere(0.2F), 1, {0, 1, 0});
  puck.setLinearVelocity({2, 0, 0});
  join<Level>(puck);
  run(1);
  EXPECT_LT(place_of(puck).distance({2, 0, 0}), 0.01);
}

}  // namespace
}  // namespace impactlab::test
