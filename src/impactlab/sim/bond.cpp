#include "impactlab/sim/bond.hpp"

#include <algorithm>

#include "impactlab/robust/world.hpp"
#include "impactlab/sim/convert.hpp"

namespace impactlab::sim {

robust::Strength Rating::strength() const {
  robust::Strength strength;
  if (force) strength.force = to_bullet(*force);
  if (torque) strength.torque = to_bullet(*torque);
  return strength;
}

void Rating::report(const robust::Load& load, frame::Joint& joint) const {
  joint.force = load.force.length();
  joint.torque = load.torque.length();
  const auto share = [](float used, const std::optional<double>& limit) {
    return limit && *limit > 0 ? used / static_cast<float>(*limit) : 0;
  };
  joint.load = std::max(share(joint.force, force), share(joint.torque, torque));
}

Bond::Bond(World& world, std::unique_ptr<btTypedConstraint> constraint)
    : world_(world), constraint_(std::move(constraint)) {
  for (btVector3* part : {&feedback_.m_appliedForceBodyA, &feedback_.m_appliedTorqueBodyA,
                          &feedback_.m_appliedForceBodyB, &feedback_.m_appliedTorqueBodyB}) {
    part->setZero();
  }
  constraint_->setJointFeedback(&feedback_);
  world_.bullet().addConstraint(constraint_.get(), true);
}

Bond::~Bond() {
  world_.bullet().removeConstraint(constraint_.get());
}

bool Bond::holds(const Entity& entity) const {
  return &constraint_->getRigidBodyA() == entity.body.get() ||
         &constraint_->getRigidBodyB() == entity.body.get();
}

void Bond::wake() const {
  constraint_->getRigidBodyA().activate();
  constraint_->getRigidBodyB().activate();
}

robust::Load Bond::load(const btVector3& anchor) const {
  if (const robust::World* robust = world_.engine.robust()) return robust->load(*constraint_);
  // Bullet gives each body's torque about its centre of mass, and a static body's may be scaled.
  const bool on_a = constraint_->getRigidBodyA().getInvMass() > 0;
  const btRigidBody& body = on_a ? constraint_->getRigidBodyA() : constraint_->getRigidBodyB();
  const btVector3& force = on_a ? feedback_.m_appliedForceBodyA : feedback_.m_appliedForceBodyB;
  const btVector3& torque = on_a ? feedback_.m_appliedTorqueBodyA : feedback_.m_appliedTorqueBodyB;
  return {force, torque - (anchor - body.getCenterOfMassPosition()).cross(force)};
}

}  // namespace impactlab::sim
