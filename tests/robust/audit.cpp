#include "robust/audit.hpp"

#include <algorithm>
#include <cmath>

namespace impactlab::test {
namespace {

std::pair<btVector3, btVector3> anchors_of(btTypedConstraint& joint) {
  const auto origins = [](const auto& own) {
    return std::pair(own.getFrameOffsetA().getOrigin(), own.getFrameOffsetB().getOrigin());
  };
  switch (joint.getConstraintType()) {
    case POINT2POINT_CONSTRAINT_TYPE: {
      const auto& point = static_cast<btPoint2PointConstraint&>(joint);
      return {point.getPivotInA(), point.getPivotInB()};
    }
    case HINGE_CONSTRAINT_TYPE: {
      const auto& hinge = static_cast<btHingeConstraint&>(joint);
      return {hinge.getAFrame().getOrigin(), hinge.getBFrame().getOrigin()};
    }
    case CONETWIST_CONSTRAINT_TYPE:
      return origins(static_cast<btConeTwistConstraint&>(joint));
    default:
      return origins(static_cast<btGeneric6DofSpring2Constraint&>(joint));
  }
}

}  // namespace

Audit::Audit(Rig& rig)
    : rig_(rig), start_(rig.energy()), highest_(start_), lowest_potential_(potential_energy()) {}

double Audit::potential_energy() const {
  double sum = 0;
  for (const robust::Body* body : rig_.bodies) {
    sum -= double{mass_of(*body)} * rig_.world->getGravity().dot(position(*body));
  }
  return sum;
}

void Audit::run(btScalar seconds, const std::function<void()>& after_each_step) {
  rig_.run(seconds, [&] {
    const double energy = rig_.energy();
    is_finite_ = is_finite_ && std::isfinite(energy) &&
                 std::ranges::none_of(rig_.bodies, [](const robust::Body* body) {
                   return body->getActivationState() == DISABLE_SIMULATION;
                 });
    highest_ = std::max(highest_, energy);
    lowest_potential_ = std::min(lowest_potential_, potential_energy());
    for (int i = 0; i < rig_.world->getNumConstraints(); ++i) {
      btTypedConstraint& joint = *rig_.world->getConstraint(i);
      const auto [on_a, on_b] = anchors_of(joint);
      const btScalar gap = joint.getRigidBodyA().getWorldTransform()(on_a).distance(
          joint.getRigidBodyB().getWorldTransform()(on_b));
      widest_joint_ = std::max<double>(widest_joint_, gap);
    }
    if (after_each_step) after_each_step();
  });
}

double Audit::energy_gain() const {
  return highest_ > start_ ? (highest_ - start_) / (start_ - lowest_potential_) : 0;
}

std::vector<btScalar> state_of(std::span<robust::Body* const> bodies) {
  std::vector<btScalar> numbers;
  for (const robust::Body* body : bodies) {
    const btMatrix3x3& basis = body->getWorldTransform().getBasis();
    for (const btVector3& v : {position(*body), basis[0], basis[1], body->getLinearVelocity(),
                               body->getAngularVelocity()}) {
      numbers.insert(numbers.end(), {v.x(), v.y(), v.z()});
    }
  }
  return numbers;
}

}  // namespace impactlab::test
