#pragma once

#include <btBulletDynamicsCommon.h>

#include <cmath>
#include <functional>
#include <memory>
#include <optional>
#include <vector>

#include "impactlab/capture/recorder.hpp"
#include "support/environment.hpp"

namespace impactlab::test {

inline btTransform place(btScalar x, btScalar y, btScalar z,
                         const btQuaternion& turn = btQuaternion::getIdentity()) {
  return btTransform(turn, {x, y, z});
}

/// A Bullet world, stock unless it is given another, with a recorder and what is in it.
class Game {
 public:
  static constexpr btScalar step = btScalar{1} / 60;

  explicit Game(std::unique_ptr<btDiscreteDynamicsWorld> given = nullptr)
      : own_(given ? std::move(given)
                   : std::make_unique<btDiscreteDynamicsWorld>(&dispatcher_, &broadphase_, &solver_,
                                                               &configuration_)),
        world(*own_) {
    world.setGravity({0, -10, 0});
  }
  ~Game() {
    while (world.getNumConstraints() > 0) world.removeConstraint(world.getConstraint(0));
    while (world.getNumCollisionObjects() > 0)
      world.removeCollisionObject(world.getCollisionObjectArray()[0]);
  }
  Game(const Game&) = delete;
  Game& operator=(const Game&) = delete;

  template <class Thing, class... Arguments>
  Thing& make(Arguments&&... arguments) {
    const std::shared_ptr<Thing> thing(new Thing(std::forward<Arguments>(arguments)...));
    things_.push_back(thing);
    return *thing;
  }
  btBoxShape& box(btScalar x, btScalar y, btScalar z) {
    return make<btBoxShape>(btVector3(x, y, z) / 2);
  }
  btSphereShape& ball(btScalar radius) { return make<btSphereShape>(radius); }

  btRigidBody& add(const std::string& name, btCollisionShape& shape, btScalar mass,
                   const btTransform& pose) {
    btVector3 inertia(0, 0, 0);
    if (mass > 0) shape.calculateLocalInertia(mass, inertia);
    auto& body = make<btRigidBody>(mass, &make<btDefaultMotionState>(pose), &shape, inertia);
    world.addRigidBody(&body);
    names_.emplace_back(&body, name);
    if (recorder) recorder->name(body, name);
    return body;
  }
  btRigidBody& add_kinematic(const std::string& name, btCollisionShape& shape,
                             const btTransform& pose) {
    btRigidBody& body = add(name, shape, 0, pose);
    world.removeRigidBody(&body);
    body.setCollisionFlags(body.getCollisionFlags() | btCollisionObject::CF_KINEMATIC_OBJECT);
    body.forceActivationState(DISABLE_DEACTIVATION);
    world.addRigidBody(&body);
    return body;
  }
  btRigidBody& add_ground() { return add("ground", box(100, 2, 100), 0, place(0, -1, 0)); }
  template <class Joint, class... Arguments>
  Joint& join(Arguments&&... arguments) {
    auto& joint = make<Joint>(std::forward<Arguments>(arguments)...);
    world.addConstraint(&joint, true);
    return joint;
  }

  /// Bodies that are there already are named afterwards, as a game would.
  void start(const capture::Options& options = {}) {
    recorder.emplace(world, path, options);
    for (const auto& [body, name] : names_) recorder->name(*body, name);
  }
  /// In frames of `steps` steps each.
  void play(double seconds, const std::function<void()>& before_frame = {}, int steps = 1) {
    for (auto left = std::lround(seconds * 60 / steps); left > 0; --left) {
      if (before_frame) before_frame();
      world.stepSimulation(step * static_cast<btScalar>(steps), steps + 1, step);
      if (recorder) recorder->record(step * static_cast<btScalar>(steps));
      time += steps / 60.0;
    }
  }

 private:
  btDefaultCollisionConfiguration configuration_;
  btCollisionDispatcher dispatcher_{&configuration_};
  btDbvtBroadphase broadphase_;
  btSequentialImpulseConstraintSolver solver_;
  std::vector<std::shared_ptr<void>> things_;
  std::unique_ptr<btDiscreteDynamicsWorld> own_;
  std::vector<std::pair<btRigidBody*, std::string>> names_;

 public:
  btDiscreteDynamicsWorld& world;
  const ScratchFolder folder;
  const std::string path = folder / "game.capture";
  std::optional<capture::Recorder> recorder;
  double time = 0;
};

/// A short game with some of everything that a capture can hold.
inline void play_a_bit_of_everything(Game& game) {
  game.add_ground();
  auto& mesh = game.make<btTriangleMesh>();
  mesh.addTriangle({3, 0, 0}, {3, 1, 1}, {4, 0, 0});
  game.add("ramp", game.make<btBvhTriangleMeshShape>(&mesh, true), 0, place(0, 0, 0));
  auto& compound = game.make<btCompoundShape>();
  compound.addChildShape(place(0, 0, 0), &game.box(1, 0.5F, 1));
  compound.addChildShape(place(0, 0.5F, 0), &game.make<btConeShape>(0.2F, 0.5F));
  btRigidBody& cart = game.add("cart", compound, 5, place(0, 0.25F, 0));
  btRigidBody& bob = game.add("bob", game.make<btCapsuleShapeX>(0.1F, 0.5F), 1, place(2, 2, 0));
  game.join<btHingeConstraint>(bob, btVector3(1, 0, 0), btVector3(0, 0, 1));
  game.start();
  game.play(0.1);
  btRigidBody& ball = game.add("ball", game.ball(0.1F), 1, place(0, 1.2F, 0.3F));
  game.recorder->note(ball, "dropped");
  game.play(0.1);
  cart.forceActivationState(ISLAND_SLEEPING);
  game.world.removeRigidBody(&ball);
  game.play(0.1);
  game.recorder.reset();
}

}  // namespace impactlab::test
