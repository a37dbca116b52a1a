// Written by impactlab export.
// What a game would have of its own: ownership, names and a loop. The physics is in scene.cpp.
#pragma once

#include <BulletCollision/CollisionShapes/btHeightfieldTerrainShape.h>
#include <btBulletDynamicsCommon.h>

#include <array>
#include <cmath>
#include <cstdio>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

/// A steady drift and spin about a pivot, in double precision so that it does not wander.
struct SteadyMotion {
  using Vector = std::array<double, 3>;
  Vector position;
  std::array<double, 4> orientation;
  Vector pivot;
  Vector velocity;
  Vector spin;  ///< rad/s

  btTransform at(double time) const {
    const double rate = std::hypot(spin[0], spin[1], spin[2]);
    const double scale = rate > 0 ? std::sin(rate * time / 2) / rate : 0;
    const double w = std::cos(rate * time / 2);
    const Vector v{spin[0] * scale, spin[1] * scale, spin[2] * scale};
    const Vector q{orientation[0], orientation[1], orientation[2]};
    const Vector arm{position[0] - pivot[0], position[1] - pivot[1], position[2] - pivot[2]};
    const Vector swing = cross(v, arm);
    btVector3 origin(0, 0, 0);
    btQuaternion rotation(0, 0, 0,
                          btScalar(w * orientation[3] - v[0] * q[0] - v[1] * q[1] - v[2] * q[2]));
    for (int i = 0; i < 3; ++i) {
      origin[i] =
          btScalar(position[i] + 2 * (w * swing[i] + cross(v, swing)[i]) + velocity[i] * time);
      rotation[i] = btScalar(w * q[i] + orientation[3] * v[i] + cross(v, q)[i]);
    }
    return btTransform(rotation, origin);
  }

  static Vector cross(const Vector& a, const Vector& b) {
    return {a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]};
  }
};

/// Quadratic drag. It acts on the velocity that the step will end with, so that it is stable
/// however light the body is.
struct AirDrag {
  double strength;  ///< The air's density times the drag coefficient and the area, over 2.
  std::array<double, 3> wind;

  void apply(btRigidBody& body, double step) const {
    std::array<double, 3> u{};
    for (int i = 0; i < 3; ++i) u[i] = body.getLinearVelocity()[i] - wind[i];
    const double resistance = strength * std::sqrt(u[0] * u[0] + u[1] * u[1] + u[2] * u[2]);
    btVector3 force(0, 0, 0);
    for (int i = 0; i < 3; ++i) {
      const double factor = body.getLinearFactor()[i];
      const double next = (u[i] + body.getGravity()[i] * factor * step) /
                          (1 + factor * (resistance * body.getInvMass() * step));
      force[i] = btScalar(-resistance * next);
    }
    body.applyCentralForce(force);
    // Or one that drifts slowly would fall asleep in the air.
    if (body.getLinearVelocity().length() > 0.02f) body.activate();
  }
};

class Stage {
 public:
  Stage() = default;
  Stage(const Stage&) = delete;
  Stage& operator=(const Stage&) = delete;

  ~Stage() {
    while (world->getNumConstraints() > 0) world->removeConstraint(world->getConstraint(0));
    if (on_end) on_end();
    for (const Actor& actor : actors_) {
      if (!actor.place) world->removeRigidBody(actor.body);
    }
    while (!owned_.empty()) owned_.pop_back();
  }

  /// Like `new`, but the object is deleted with the stage.
  template <class T, class... Arguments>
  T* make(Arguments&&... arguments) {
    std::shared_ptr<T> object(new T(std::forward<Arguments>(arguments)...));
    owned_.push_back(object);
    return object.get();
  }

  /// `origin` is where the shape's own origin lies in the Bullet body's frame.
  void name(const std::string& name, btRigidBody* body, const btVector3& origin = {0, 0, 0}) {
    actors_.push_back({name, body, origin, !body->isStaticObject()});
    bodies_[name] = body;
  }

  /// For a body that something else owns. `place` says where it is, or nothing once it is gone.
  void name(const std::string& name, btRigidBody* body,
            std::function<std::optional<btVector3>()> place) {
    actors_.push_back({name, body, {0, 0, 0}, true, std::move(place)});
    bodies_[name] = body;
  }

  btRigidBody* body(const std::string& name) const { return bodies_.at(name); }

  /// Takes a body out of the world, with its joints.
  void remove(btRigidBody* body) {
    for (int index = world->getNumConstraints() - 1; index >= 0; --index) {
      btTypedConstraint* joint = world->getConstraint(index);
      if (&joint->getRigidBodyA() != body && &joint->getRigidBodyB() != body) continue;
      joint->getRigidBodyA().activate();
      joint->getRigidBodyB().activate();
      world->removeConstraint(joint);
    }
    if (!on_removal || !on_removal(body)) world->removeRigidBody(body);
  }

  /// Calls `move` now with 0, and then before each step with that step's number, from 1.
  void drive(btRigidBody* body, const std::function<void(long)>& move) {
    move(0);
    body->setInterpolationWorldTransform(body->getWorldTransform());
    world->updateSingleAabb(body);
    drives_.push_back([body, move](long step) {
      if (body->isInWorld()) move(step);
    });
  }

  void blow(btRigidBody* body, const AirDrag& drag, double step) {
    drives_.push_back([=](long) {
      if (body->isInWorld() && body->isActive()) drag.apply(*body, step);
    });
  }

  /// A conveyor is a kinematic body that stays where it is and claims a velocity. Bullet overwrites
  /// that as each call of `stepSimulation` begins, so the pre-tick callback sets it.
  void convey(btRigidBody* body, const btVector3& velocity) {
    belts_.emplace_back(body, velocity);
    const auto start_belts = [](btDynamicsWorld* ticking, btScalar) {
      for (const auto& belt : static_cast<Stage*>(ticking->getWorldUserInfo())->belts_)
        belt.first->setLinearVelocity(belt.second);
    };
    world->setInternalTickCallback(start_belts, this, true);
  }

  /// Calls `action` once that many steps are done.
  void after(long steps, std::function<void()> action) {
    actions_[steps].push_back(std::move(action));
  }

  void run(long steps, btScalar step_length) {
    for (long done = 0;; ++done) {
      if (actions_.count(done) > 0) {
        for (const auto& action : actions_[done]) action();
      }
      if (done == steps) return;
      if (before_step) before_step();
      for (const auto& move : drives_) move(done + 1);
      // One call for each step, since Bullet reads kinematic bodies once a call, not once a
      // substep.
      world->stepSimulation(step_length, 0);
      if (after_step) after_step();
    }
  }

  /// Prints `name x y z` for each body that can move.
  void print() const {
    for (const Actor& actor : actors_) {
      if (actor.place ? !actor.place() : !actor.moves || !actor.body->isInWorld()) continue;
      const btVector3 at =
          actor.place ? *actor.place() : actor.body->getWorldTransform() * actor.origin;
      std::printf("%s %.9g %.9g %.9g\n", actor.name.c_str(), double(at.x()), double(at.y()),
                  double(at.z()));
    }
  }

  btDiscreteDynamicsWorld* world = nullptr;
  // For breaking.hpp. `on_removal` says whether it has taken the body out of the world itself.
  std::function<void()> before_step, after_step, on_end;
  std::function<bool(btRigidBody*)> on_removal;
  /// What to do for a joint, or its copy, that has left the world and come back.
  std::map<btTypedConstraint*, std::function<void(btTypedConstraint&)>> renewals;

 private:
  struct Actor {
    std::string name;
    btRigidBody* body;
    btVector3 origin;
    bool moves;
    std::function<std::optional<btVector3>()> place = nullptr;
  };

  std::vector<std::shared_ptr<void>> owned_;
  std::vector<Actor> actors_;
  std::map<std::string, btRigidBody*> bodies_;
  std::vector<std::function<void(long)>> drives_;
  std::vector<std::pair<btRigidBody*, btVector3>> belts_;
  std::map<long, std::vector<std::function<void()>>> actions_;
};
