#pragma once

#include <btBulletDynamicsCommon.h>
#include <gtest/gtest.h>

#include <cmath>
#include <memory>
#include <vector>

#include "impactlab/fracture/destruction.hpp"
#include "impactlab/robust/world.hpp"

namespace impactlab::fracture {

inline constexpr double gravity = 9.81;
inline constexpr double unbreakable = 1e13;

inline btVector3 vec(double x, double y, double z) {
  return {static_cast<btScalar>(x), static_cast<btScalar>(y), static_cast<btScalar>(z)};
}

inline btTransform at(double x, double y, double z) {
  return btTransform(btQuaternion::getIdentity(), vec(x, y, z));
}

inline Asset block(const btVector3& size, const AssetDefinition& definition) {
  return {btBoxShape(size / 2), definition};
}

/// The volume that a closed mesh encloses.
inline double volume_of(const Mesh& mesh) {
  double volume = 0;
  for (std::size_t i = 0; i < mesh.indices.size(); i += 3) {
    const auto corner = [&](std::size_t k) {
      const auto& [x, y, z] = mesh.vertices[mesh.indices[i + k]].position;
      return vec(x, y, z);
    };
    volume += corner(0).dot(corner(1).cross(corner(2))) / 6;
  }
  return volume;
}

/// A world with breakables in it.
class Site {
  std::vector<std::shared_ptr<void>> owned_;
  std::vector<btRigidBody*> bodies_;

  std::unique_ptr<btDiscreteDynamicsWorld> make_world(bool robust) {
    if (robust) return std::make_unique<robust::World>();
    auto& configuration = make<btDefaultCollisionConfiguration>();
    return std::make_unique<btDiscreteDynamicsWorld>(
        &make<btCollisionDispatcher>(&configuration), &make<btDbvtBroadphase>(),
        &make<btSequentialImpulseConstraintSolver>(), &configuration);
  }

 public:
  explicit Site(int step_hz = 60, bool robust = true, double unit = 1)
      : world(make_world(robust)), destruction(*world, unit), step_length(1.0 / step_hz) {
    world->setGravity(vec(0, -gravity / unit, 0));
  }

  template <class Thing, class... Arguments>
  Thing& make(Arguments&&... arguments) {
    const std::shared_ptr<Thing> made(new Thing(std::forward<Arguments>(arguments)...));
    owned_.push_back(made);
    return *made;
  }

  btRigidBody& add(btCollisionShape& shape, double mass, const btTransform& pose) {
    btVector3 inertia(0, 0, 0);
    if (mass > 0) shape.calculateLocalInertia(static_cast<btScalar>(mass), inertia);
    auto& body = make<btRigidBody>(static_cast<btScalar>(mass), nullptr, &shape, inertia);
    body.setCenterOfMassTransform(pose);
    world->addRigidBody(&body);
    return *bodies_.emplace_back(&body);
  }
  btRigidBody& box(const btVector3& size, double mass, const btTransform& pose) {
    return add(make<btBoxShape>(size / 2), mass, pose);
  }
  btRigidBody& ground() { return box(vec(200, 2, 200), 0, at(0, -1, 0)); }

  void weightless() const { world->setGravity(vec(0, 0, 0)); }

  void run(double seconds) {
    for (auto left = std::lround(seconds / step_length); left > 0; --left) {
      destruction.before_step();
      world->stepSimulation(static_cast<btScalar>(step_length), 0);
      destruction.after_step(step_length);
    }
  }

  int parts() const { return static_cast<int>(destruction.parts().size()); }

  /// The sum of something over the parts.
  template <class Each>
  auto total(const Each& each) const {
    const std::vector<Part*> all = destruction.parts();
    auto sum = each(*all.front());
    for (std::size_t i = 1; i < all.size(); ++i) sum += each(*all[i]);
    return sum;
  }

  /// Of the parts and the plain bodies.
  std::vector<const btRigidBody*> moving() const {
    std::vector<const btRigidBody*> all(bodies_.begin(), bodies_.end());
    for (const Part* part : destruction.parts()) all.push_back(part->body().get());
    std::erase_if(all, [](const btRigidBody* body) { return body->getInvMass() == 0; });
    return all;
  }
  btVector3 momentum() const {
    btVector3 sum(0, 0, 0);
    for (const btRigidBody* body : moving()) sum += body->getLinearVelocity() / body->getInvMass();
    return sum;
  }
  double kinetic_energy() const {
    double sum = 0;
    for (const btRigidBody* body : moving()) {
      const btVector3 spin = body->getAngularVelocity() * body->getWorldTransform().getBasis();
      sum += (body->getLinearVelocity().length2() / body->getInvMass() +
              spin.dot(spin * body->getLocalInertia())) /
             2;
    }
    return sum;
  }

  std::unique_ptr<btDiscreteDynamicsWorld> world;
  Destruction destruction;
  double step_length;
};

}  // namespace impactlab::fracture
