#include "impactlab/robust/bullet/constraints.hpp"

#include <BulletDynamics/ConstraintSolver/btTypedConstraint.h>

#include "impactlab/robust/bullet/convert.hpp"
#include "impactlab/robust/bullet/joint_definitions.hpp"
#include "impactlab/robust/core/sleep.hpp"

namespace impactlab::robust::detail {
namespace {

/// The step rate at which Bullet's breaking impulses are taken to have been tuned.
constexpr double tuning_rate = 60;

static_assert(averaging_time == load_window);

}  // namespace

void Constraints::add(btTypedConstraint& constraint) {
  ordered_.push_back(std::make_unique<Link>(constraint, state_.settings, mutex_));
  links_[&constraint] = ordered_.back().get();
}

void Constraints::remove(const btTypedConstraint& constraint) {
  const auto entry = links_.extract(&constraint);
  if (entry.empty()) return;
  detach(*entry.mapped());
  std::erase_if(ordered_, [&](const auto& link) { return link.get() == entry.mapped(); });
}

void Constraints::release(int slot) {
  const std::vector<Joint*>& joints = state_.bodies[slot].joints;
  while (!joints.empty()) detach(static_cast<Link&>(*joints.back()));
}

void Constraints::wake_bodies(const Link& link) {
  if (!state_.fixes.careful_sleep) return;
  wake(state_, link.a);
  wake(state_, link.b);
}

void Constraints::detach(Link& link) {
  if (!std::exchange(link.is_attached, false)) return;
  wake_bodies(link);
  for (int* slot : {&link.a, &link.b}) {
    if (*slot >= 0) std::erase(state_.bodies[*slot].joints, &link);
    *slot = -1;
  }
  link.memory = {};
}

/// The strength that was given, or else Bullet's breaking impulse read as a force at 60 Hz.
BreakingLoad Constraints::strength_of(const Link& link) const {
  constexpr btScalar unbreakable = 1e30F;
  const double unit = state_.settings.length_unit;
  if (const std::optional<Strength>& given = link.given_strength) {
    return {given->force * unit, given->torque * square(unit),
            given->compression_is_free ? from_bullet(given->normal_in_a) : Vec3(0)};
  }
  const btScalar impulse = link.constraint.getBreakingImpulseThreshold();
  if (impulse > unbreakable) return {};
  return {impulse * tuning_rate * unit, impulse * tuning_rate * square(unit)};
}

void Constraints::set_strength(const btTypedConstraint& constraint, const Strength& strength) {
  Link& link = *links_.at(&constraint);
  const BreakingLoad before = strength_of(link);
  link.given_strength = strength;
  const BreakingLoad after = strength_of(link);
  if (after.force < before.force || after.torque < before.torque) {
    wake(state_, link.a);
    wake(state_, link.b);
  }
}

Load Constraints::load(const btTypedConstraint& constraint) const {
  const double unit = state_.settings.length_unit;
  const LoadHistory::Sample sum = links_.at(&constraint)->history.total(load_window);
  return {to_bullet(direction_or(sum.impulse.linear, Vec3(0)) * (sum.linear / load_window), unit),
          to_bullet(direction_or(sum.impulse.angular, Vec3(0)) * (sum.angular / load_window),
                    square(unit))};
}

/// Whether the constraint is as it was, which is all that most steps have to find out.
bool Constraints::is_unchanged(Link& link) const {
  link.is_broken = false;
  link.impulse_on_a = link.impulse_on_b = {};
  link.strength = strength_of(link);
  const auto stays = [&](int slot, const btRigidBody& body) {
    return slot < 0 ? objects_.slot_of(body) < 0 : !state_.bodies[slot].changed;
  };
  btTypedConstraint& constraint = link.constraint;
  return link.is_attached && constraint.isEnabled() && stays(link.a, constraint.getRigidBodyA()) &&
         stays(link.b, constraint.getRigidBodyB()) &&
         link.definition ==
             define_joint(constraint, link.a >= 0, link.b >= 0, state_.settings.length_unit);
}

void Constraints::read(Link& link) {
  btTypedConstraint& constraint = link.constraint;
  const int a = objects_.slot_of(constraint.getRigidBodyA());
  const int b = objects_.slot_of(constraint.getRigidBodyB());
  const bool is_in_force = constraint.isEnabled() && a != b;
  if (!is_in_force || a != link.a || b != link.b) detach(link);
  if (!is_in_force) return;

  const JointDefinition definition =
      define_joint(constraint, a >= 0, b >= 0, state_.settings.length_unit);
  const auto was_moved = [&](int slot) { return slot >= 0 && state_.bodies[slot].changed; };
  if (definition.type != link.definition.type) link.memory = {};
  if (was_moved(a) || was_moved(b)) link.memory.knows_angle = false;
  link.definition = definition;
  if (!std::exchange(link.is_attached, true)) {
    for (const int slot : {link.a = a, link.b = b}) {
      if (slot >= 0) state_.bodies[slot].joints.push_back(&link);
    }
  }
  wake_bodies(link);
}

void Constraints::read() {
  constexpr int links_per_chunk = 128;
  const auto changed = state_.workers.collect<Link*>(ordered_.size(), links_per_chunk,
                                                     [&](int i, std::vector<Link*>& list) {
                                                       if (!is_unchanged(*ordered_[i]))
                                                         list.push_back(ordered_[i].get());
                                                     });
  for (Link* link : changed) read(*link);
}

/// Bullet's rule: a step's impulse against a threshold that was tuned at 60 Hz.
bool Constraints::exceeds_impulse(const Link& link) const {
  const Mat3 basis = link.a < 0 ? Mat3(1) : state_.bodies[link.a].pose.basis;
  const Twist& impulse = link.impulse_on_a;
  const Vec3 torque =
      impulse.angular - cross(basis * link.definition.frame_a.origin, impulse.linear);
  return length(impulse.linear) * tuning_rate > link.strength.force ||
         length(torque) * tuning_rate > link.strength.torque;
}

std::vector<btTypedConstraint*> Constraints::write() {
  const double unit = state_.settings.length_unit;
  std::vector<btTypedConstraint*> broken;
  for (const auto& link : ordered_) {
    if (!state_.is_simulated(link->a) && !state_.is_simulated(link->b)) continue;
    btTypedConstraint& constraint = link->constraint;
    constraint.internalSetAppliedImpulse(to_bullet(length(link->impulse_on_a.linear), unit));
    if (btJointFeedback* feedback = constraint.getJointFeedback()) {
      const Twist on_a = link->impulse_on_a * (1 / state_.step);
      const Twist on_b = link->impulse_on_b * (1 / state_.step);
      feedback->m_appliedForceBodyA = to_bullet(on_a.linear, unit);
      feedback->m_appliedTorqueBodyA = to_bullet(on_a.angular, square(unit));
      feedback->m_appliedForceBodyB = to_bullet(on_b.linear, unit);
      feedback->m_appliedTorqueBodyB = to_bullet(on_b.angular, square(unit));
    }
    if (state_.fixes.force_breaking ? link->is_broken : exceeds_impulse(*link)) {
      constraint.setEnabled(false);
      broken.push_back(&constraint);
    }
  }
  return broken;
}

}  // namespace impactlab::robust::detail
