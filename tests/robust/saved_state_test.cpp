#include <gtest/gtest.h>

#include "robust/generator.hpp"
#include "support/environment.hpp"

namespace impactlab::test {
namespace {

using Bytes = std::vector<std::byte>;

/// The bodies' poses, velocities and sleep, and the manifolds' impulses.
std::vector<btScalar> numbers_of(const Rig& rig) {
  std::vector<btScalar> numbers;
  for (const btRigidBody* body : rig.bodies) {
    for (const btVector3& v : {position(*body), body->getWorldTransform().getBasis()[0],
                               body->getLinearVelocity(), body->getAngularVelocity()}) {
      numbers.insert(numbers.end(), {v.x(), v.y(), v.z()});
    }
    numbers.push_back(static_cast<btScalar>(body->getActivationState()));
  }
  btDispatcher& dispatcher = *rig.world->getDispatcher();
  for (int i = 0; i < dispatcher.getNumManifolds(); ++i) {
    numbers.push_back(
        dispatcher.getManifoldByIndexInternal(i)->getContactPoint(0).getAppliedImpulse());
  }
  return numbers;
}

TEST(SavedState, BringsGeneratedScenesBackToTheBitInTheSameWorldAndInATwin) {
  for (int seed = 0; seed < trials(16, 160); ++seed) {
    SCOPED_TRACE(seed);
    GeneratedScene scene(seed);
    Rig rig(scene.rate);
    Rig twin(scene.rate);
    scene.build(rig);
    GeneratedScene(seed).build(twin);
    const Bytes first = rig.world->save_state();
    rig.run(0.1F * static_cast<btScalar>(1 + seed % 11));
    const Bytes state = rig.world->save_state();
    const std::vector<btScalar> then = numbers_of(rig);
    rig.run(0.4F);
    const std::vector<btScalar> later = numbers_of(rig);
    const Bytes last = rig.world->save_state();
    for (Rig* restored : {&rig, &twin}) {
      ASSERT_TRUE(restored->world->restore_state(state));
      ASSERT_TRUE(numbers_of(*restored) == then);
      restored->run(0.4F);
      ASSERT_TRUE(numbers_of(*restored) == later);
      ASSERT_TRUE(restored->world->save_state() == last);
    }
    ASSERT_TRUE(rig.world->restore_state(first));
    rig.run(0.1F * static_cast<btScalar>(1 + seed % 11));
    ASSERT_TRUE(numbers_of(rig) == then);
  }
}

/// A sleeping stack, a lift, and two hanging weights whose joints a falling ball breaks.
struct Yard {
  Yard() {
    rig.ground();
    for (const btScalar y : {0.25F, 0.75F}) rig.add(rig.box(0.5F, 0.5F, 0.5F), {{0, y, 0}});
    lift = &rig.kinematic(rig.box(1, 0.1F, 1), {9, 1, 0});
    rig.add(rig.box(0.3F, 0.3F, 0.3F), {{9, 1.2F, 0}});
    for (const btScalar x : {0.0F, 3.0F}) {
      joints.push_back(&rig.join<btPoint2PointConstraint>(
          rig.add(rig.box(0.4F, 0.4F, 0.4F), {{x, 2, 0}}), btVector3(0, 0.3F, 0)));
      rig.add(rig.sphere(0.2F), {{x + 0.05F, 12, 0}, 20});
    }
    joints[0]->setBreakingImpulseThreshold(2);
    rig.world->set_strength(*joints[1], {.force = 120});
  }

  /// In frames that are no multiple of the step.
  void play(int from, int to) {
    for (int frame = from; frame < to; ++frame) {
      lift->setWorldTransform(btTransform(btQuaternion::getIdentity(),
                                          {9, 1 + 0.002F * static_cast<btScalar>(frame), 0}));
      rig.bodies[2]->applyCentralForce({0.1F, 0, 0});
      rig.world->stepSimulation(1.0F / 144);
    }
  }

  Rig rig;
  btRigidBody* lift;
  std::vector<btTypedConstraint*> joints;
};

TEST(SavedState, HoldsSleepBrokenJointsAndTheRestOfAFrame) {
  Yard yard;
  robust::World& world = *yard.rig.world;
  yard.play(0, 151);
  ASSERT_FALSE(yard.rig.bodies[0]->isActive());
  const Bytes whole = world.save_state();
  yard.play(151, 400);
  ASSERT_FALSE(yard.joints[0]->isEnabled() || yard.joints[1]->isEnabled());
  const Bytes broken = world.save_state();
  const std::vector<btScalar> end = numbers_of(yard.rig);

  ASSERT_TRUE(world.restore_state(whole));
  EXPECT_TRUE(yard.joints[0]->isEnabled() && yard.joints[1]->isEnabled());
  EXPECT_EQ(world.getNumConstraints(), 2);
  EXPECT_FALSE(yard.rig.bodies[0]->isActive());
  yard.play(151, 400);
  EXPECT_TRUE(numbers_of(yard.rig) == end);

  Yard twin;
  ASSERT_TRUE(twin.rig.world->restore_state(broken));
  EXPECT_EQ(twin.rig.world->getNumConstraints(), world.getNumConstraints());
  for (Yard* each : {&yard, &twin}) each->play(400, 500);
  EXPECT_TRUE(numbers_of(twin.rig) == numbers_of(yard.rig));
}

TEST(SavedState, ThatIsDamagedOrOfAnotherWorldIsRefusedAndChangesNothing) {
  Yard yard;
  robust::World& world = *yard.rig.world;
  yard.play(0, 100);
  const Bytes state = world.save_state();
  yard.play(100, 120);
  const Bytes present = world.save_state();
  for (std::size_t i = 0; i < state.size(); i += 7) {
    Bytes damaged = state;
    damaged[i] ^= std::byte{4};
    ASSERT_FALSE(world.restore_state(damaged)) << i;
    ASSERT_FALSE(world.restore_state(std::span(state).first(i))) << i;
  }
  Yard more;
  more.rig.add(more.rig.sphere(1), {{50, 1, 0}});
  Yard larger;
  larger.rig.bodies[0]->setCollisionShape(larger.rig.box(0.5F, 0.6F, 0.5F));
  Yard unjointed;
  unjointed.rig.world->removeConstraint(unjointed.joints[0]);
  for (const Yard* other : {&more, &larger, &unjointed}) {
    EXPECT_FALSE(world.restore_state(other->rig.world->save_state()));
  }
  EXPECT_TRUE(world.save_state() == present);
}

}  // namespace
}  // namespace impactlab::test
