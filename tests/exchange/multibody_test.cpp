#include <BulletDynamics/Featherstone/btMultiBodyConstraintSolver.h>
#include <BulletDynamics/Featherstone/btMultiBodyDynamicsWorld.h>
#include <BulletDynamics/Featherstone/btMultiBodyLinkCollider.h>
#include <LinearMath/btSerializer.h>
#include <btBulletCollisionCommon.h>
#include <gmock/gmock.h>

#include <deque>

#include "impactlab/exchange/import.hpp"
#include "impactlab/scene/loader.hpp"
#include "impactlab/sim/convert.hpp"
#include "impactlab/sim/simulation.hpp"
#include "support/process.hpp"

namespace impactlab::exchange {
namespace {

/// A chain with one joint of each kind, in Featherstone's method, with Z up.
class RobotArm {
 public:
  static constexpr int links = 4;

  explicit RobotArm(bool fixed_base)
      : arm_(links, fixed_base ? 0 : 1, inertia(), fixed_base, false) {
    const btQuaternion tilt(btVector3(1, 2, 3).normalized(), 0.5F);
    const btVector3 half(0.25F, 0.05F, 0);
    arm_.setupRevolute(0, 1, inertia(), -1, tilt, {0, 1, 0}, half, half, true);
    arm_.setupPrismatic(1, 1, inertia(), 0, tilt, {0, 0, 1}, half, half, true);
    arm_.setupSpherical(2, 1, inertia(), 1, tilt, half, half, true);
    arm_.setupFixed(3, 1, inertia(), 2, tilt, half, half);
    arm_.finalizeMultiDof();
    arm_.setBaseWorldTransform(btTransform(tilt, {1, 2, 3}));
    arm_.setLinearDamping(0);
    arm_.setAngularDamping(0);
    arm_.setHasSelfCollision(false);
    arm_.setJointVel(0, 2);
    world_.setGravity({0, 0, -10});
    world_.addMultiBody(&arm_);
    for (int index = -1; index < links; ++index) {
      btMultiBodyLinkCollider& collider = colliders.emplace_back(&arm_, index);
      collider.setCollisionShape(&box_);
      if (index < 0) arm_.setBaseCollider(&collider);
      if (index >= 0) arm_.getLink(index).m_collider = &collider;
      world_.addCollisionObject(&collider, 1, -1);
    }
  }
  RobotArm(const RobotArm&) = delete;
  RobotArm& operator=(const RobotArm&) = delete;
  ~RobotArm() {
    for (btMultiBodyLinkCollider& collider : colliders) world_.removeCollisionObject(&collider);
  }

  void run(double seconds) {
    for (int step = 0; step < std::lround(seconds * 1000); ++step) world_.stepSimulation(0.001F, 0);
  }

  std::string save() {
    btDefaultSerializer serializer;
    world_.serialize(&serializer);
    return {reinterpret_cast<const char*>(serializer.getBufferPointer()),
            static_cast<std::size_t>(serializer.getCurrentBufferSize())};
  }

  std::deque<btMultiBodyLinkCollider> colliders;

 private:
  btVector3 inertia() const {
    btVector3 moments;
    box_.calculateLocalInertia(1, moments);
    return moments;
  }

  btBoxShape box_{{0.25F, 0.1F, 0.1F}};
  btMultiBody arm_;
  btDefaultCollisionConfiguration configuration_;
  btCollisionDispatcher dispatcher_{&configuration_};
  btDbvtBroadphase broadphase_;
  btMultiBodyConstraintSolver solver_;
  btMultiBodyDynamicsWorld world_{&dispatcher_, &broadphase_, &solver_, &configuration_};
};

TEST(ImportMultibody, SavedInMidSwingItMovesAsByFeatherstonesMethod) {
  for (const bool fixed_base : {true, false}) {
    RobotArm arm(fixed_base);
    arm.run(0.3);
    const test::ScratchFolder folder;
    const Imported imported = import_bullet(folder.write("arm.bullet", arm.save()));
    EXPECT_THAT(imported.text, testing::Not(testing::HasSubstr("no shape")));
    sim::Simulation simulation(
        scene::parse(imported.text, "arm",
                     {{"world.step_hz", "1000"}, {"world.profile", "robust"}}),
        1);
    const auto expect_same_places = [&](double tolerance) {
      const frame::Frame frame = simulation.frame();
      ASSERT_EQ(frame.bodies.size(), arm.colliders.size());
      for (std::size_t index = 0; index < arm.colliders.size(); ++index) {
        const glm::dvec3 place = sim::to_glm(arm.colliders[index].getWorldTransform().getOrigin());
        const glm::dvec3 found = frame.find(imported.scene.bodies[index].name)->pose.position;
        EXPECT_LT(glm::distance(found, {place.x, place.z, -place.y}), tolerance) << index << " in\n"
                                                                                 << imported.text;
      }
    };
    expect_same_places(1e-4);
    arm.run(0.4);
    while (simulation.steps() < 400) simulation.step();
    expect_same_places(0.01);
  }
}

}  // namespace
}  // namespace impactlab::exchange
