#pragma once

#include <BulletCollision/CollisionDispatch/btGhostObject.h>
#include <btBulletDynamicsCommon.h>
#include <gtest/gtest.h>

#include <functional>
#include <memory>
#include <vector>

#include "impactlab/robust/world.hpp"

namespace impactlab::test {

enum class Engine : char { stock, robust };

inline btTransform at(const btVector3& place,
                      const btQuaternion& turn = btQuaternion::getIdentity()) {
  return btTransform(turn, place);
}

inline const btVector3& place_of(const btCollisionObject& object) {
  return object.getWorldTransform().getOrigin();
}

/// Ordinary Bullet code, which each test runs on Bullet's own world and on the robust one. Gravity
/// is Bullet's 10 m/s².
class DropIn : public testing::TestWithParam<Engine> {
 public:
  static constexpr btScalar step_length = btScalar{1} / 60;

  template <class Thing, class... Arguments>
  Thing& make(Arguments&&... arguments) {
    auto made = std::make_shared<Thing>(std::forward<Arguments>(arguments)...);
    owned_.push_back(made);
    return *made;
  }

  bool is_robust() const { return GetParam() == Engine::robust; }

  /// Replaces the empty world by one of a class that the game has derived.
  template <template <class> class Derived>
  void derive_world() {
    if (is_robust()) {
      world = std::make_unique<Derived<robust::World>>();
      return;
    }
    auto& configuration = make<btDefaultCollisionConfiguration>();
    world = std::make_unique<Derived<btDiscreteDynamicsWorld>>(
        &make<btCollisionDispatcher>(&configuration), &make<btDbvtBroadphase>(),
        &make<btSequentialImpulseConstraintSolver>(), &configuration);
  }

  btBoxShape& box(btScalar x, btScalar y, btScalar z) {
    return make<btBoxShape>(btVector3(x, y, z) / 2);
  }
  btSphereShape& sphere(btScalar radius) { return make<btSphereShape>(radius); }
  /// A level strip along X from zero, of squares of 2 m with two triangles each.
  btTriangleMesh& strip(int squares);

  btRigidBody& add(btCollisionShape& shape, btScalar mass, const btVector3& place);
  btRigidBody& add_kinematic(btCollisionShape& shape, const btVector3& place);
  /// Its top is at a height of zero, and its friction and restitution are 1.
  btRigidBody& add_ground();
  btPairCachingGhostObject& add_ghost(btCollisionShape& shape, const btVector3& place, int flags,
                                      int group);

  template <class Joint, class... Arguments>
  Joint& join(Arguments&&... arguments) {
    auto& joint = make<Joint>(std::forward<Arguments>(arguments)...);
    world->addConstraint(&joint, true);
    return joint;
  }

  void run(double seconds, const std::function<void()>& after_each_step = {});
  /// Calls `work` from the world's pre-tick callback.
  void before_each_step(std::function<void()> work);
  /// The points of all manifolds with this object in them.
  std::vector<btManifoldPoint> points_of(const btCollisionObject& object) const;

  std::unique_ptr<btDiscreteDynamicsWorld> world;

 protected:
  void SetUp() override;
  void TearDown() override;

 private:
  std::vector<std::shared_ptr<void>> owned_;
  std::function<void()> before_step_;
};

}  // namespace impactlab::test
