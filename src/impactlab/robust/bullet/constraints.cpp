#include "impactlab/robust/bullet/constraints.hpp"

#include <BulletDynamics/ConstraintSolver/btTypedConstraint.h>
#include <BulletDynamics/Dynamics/btDiscreteDynamicsWorld.h>

#include "impactlab/robust/bullet/convert.hpp"
#include "impactlab/robust/bullet/joint_definitions.hpp"
#include "impactlab/robust/core/sleep.hpp"

namespace impactlab::robust::detail {
namespace {

/// The step rate at which Bullet's breaking impulses are taken to have been tuned.
constexpr double tuning_rate = 60;

/// An anchor that is moved twice within this time is being dragged, and is no longer after twice
/// that time at rest.
constexpr double drag_interval = 0.25;

static_assert(averaging_time == load_window);

}  // namespace

Constraints::Entry::Entry(btTypedConstraint& source, RowContext& context, bool no_collisions)
    : constraint(source),
      type(source.getConstraintType()),
      disables_collisions(no_collisions),
      rows(source, *this, context) {
  foreign = &rows;
}

bool Constraints::contains(const btTypedConstraint& constraint) const {
  const auto found = entries_.find(&constraint);
  return found != entries_.end() && found->second->condition != Condition::gone;
}

void Constraints::add(btTypedConstraint& constraint, bool disables_collisions) {
  remove(constraint);
  ordered_.push_back(std::make_unique<Entry>(constraint, context_, disables_collisions));
  entries_[&constraint] = ordered_.back().get();
}

void Constraints::remove(const btTypedConstraint& constraint) {
  const auto node = entries_.extract(&constraint);
  if (node.empty()) return;
  detach(*node.mapped());
  ordered_.erase(std::ranges::find(ordered_, node.mapped(), &std::unique_ptr<Entry>::get));
}

void Constraints::release(int slot) {
  const std::vector<Joint*>& joints = state_.bodies[slot].joints;
  while (!joints.empty()) detach(static_cast<Entry&>(*joints.back()));
}

void Constraints::wake_bodies(const Entry& entry) {
  if (!state_.fixes.careful_sleep) return;
  wake(state_, entry.a);
  wake(state_, entry.b);
}

void Constraints::detach(Entry& entry) {
  if (!std::exchange(entry.is_attached, false)) return;
  wake_bodies(entry);
  for (int* slot : {&entry.a, &entry.b}) {
    if (*slot >= 0) std::erase(state_.bodies[*slot].joints, &entry);
    *slot = -1;
  }
  entry.memory = {};
}

/// The strength that was given, or else Bullet's breaking impulse read as a force at 60 Hz.
BreakingLoad Constraints::strength_of(const Entry& entry) const {
  constexpr btScalar unbreakable = 1e30F;
  const double unit = state_.settings.length_unit;
  if (const std::optional<Strength>& given = entry.given_strength) {
    return {given->force * unit, given->torque * square(unit),
            given->compression_is_free ? from_bullet(given->normal_in_a) : Vec3(0)};
  }
  const btScalar impulse = entry.constraint.getBreakingImpulseThreshold();
  if (impulse > unbreakable) return {};
  return {impulse * tuning_rate * unit, impulse * tuning_rate * square(unit)};
}

void Constraints::set_strength(const btTypedConstraint& constraint, const Strength& strength) {
  Entry& entry = *entries_.at(&constraint);
  const BreakingLoad before = strength_of(entry);
  entry.given_strength = strength;
  const BreakingLoad after = strength_of(entry);
  if (after.force < before.force || after.torque < before.torque) {
    wake(state_, entry.a);
    wake(state_, entry.b);
  }
}

Load Constraints::load(const btTypedConstraint& constraint) const {
  const auto found = entries_.find(&constraint);
  if (found == entries_.end() || found->second->condition != Condition::whole) {
    const auto place = std::ranges::find(broken_, &constraint);
    return place == broken_.end() ? Load{} : breaking_loads_[place - broken_.begin()];
  }
  const double unit = state_.settings.length_unit;
  const LoadHistory::Sample sum = found->second->history.total(load_window);
  return {to_bullet(direction_or(sum.impulse.linear, Vec3(0)) * (sum.linear / load_window), unit),
          to_bullet(direction_or(sum.impulse.angular, Vec3(0)) * (sum.angular / load_window),
                    square(unit))};
}

JointDefinition Constraints::define(Entry& entry, int a, int b) const {
  JointDefinition definition =
      define_joint(entry.constraint, a >= 0, b >= 0, state_.settings.length_unit);
  entry.rows.softness = entry.is_dragged ? Softness::whole : softness_of(entry.constraint);
  if (entry.rows.softness != Softness::none) definition.type = JointDefinition::Type::foreign;
  return definition;
}

/// Whether the constraint is as it was, which is all that most steps have to find out.
bool Constraints::is_unchanged(Entry& entry) const {
  entry.is_broken = false;
  btTypedConstraint& constraint = entry.constraint;
  if (entry.condition == Condition::gone) return true;
  if (!entry.is_attached) return !constraint.isEnabled();
  entry.impulse_on_a = entry.impulse_on_b = {};
  entry.strength = strength_of(entry);
  entry.still_time += state_.step;
  entry.is_dragged = entry.is_dragged && entry.still_time < 2 * drag_interval;
  const auto stays = [&](int slot, const btRigidBody& body) {
    return slot < 0 ? links_.slot_of(body) < 0 : !state_.bodies[slot].changed;
  };
  return constraint.isEnabled() && stays(entry.a, constraint.getRigidBodyA()) &&
         stays(entry.b, constraint.getRigidBodyB()) &&
         entry.definition == define(entry, entry.a, entry.b);
}

void Constraints::read(Entry& entry) {
  btTypedConstraint& constraint = entry.constraint;
  const int a = links_.slot_of(constraint.getRigidBodyA());
  const int b = links_.slot_of(constraint.getRigidBodyB());
  const bool is_in_force = constraint.isEnabled() && a != b;
  if (!is_in_force || a != entry.a || b != entry.b) detach(entry);
  if (!is_in_force) return;
  if (entry.condition == Condition::loose) {
    set_condition(entry, Condition::whole);
    entry.history = {};
    for (const int slot : {a, b}) {
      if (slot >= 0 && entry.disables_collisions) state_.bodies[slot].filters = true;
    }
  }

  JointDefinition definition = define(entry, a, b);
  const auto was_moved = [&](int slot) { return slot >= 0 && state_.bodies[slot].changed; };
  const auto was_carried = [&](int slot) {
    return was_moved(slot) && state_.bodies[slot].kind == Kind::fixed;
  };
  if (entry.is_attached &&
      (definition.frame_a != entry.definition.frame_a ||
       definition.frame_b != entry.definition.frame_b || was_carried(a) || was_carried(b))) {
    entry.is_dragged |= std::exchange(entry.still_time, 0) < drag_interval;
    definition = define(entry, a, b);
  }
  if (definition.type != entry.definition.type) entry.memory = {};
  if (was_moved(a) || was_moved(b)) entry.memory.knows_angle = false;
  entry.definition = definition;
  entry.strength = strength_of(entry);
  entry.impulse_on_a = entry.impulse_on_b = {};
  if (!std::exchange(entry.is_attached, true)) {
    for (const int slot : {entry.a = a, entry.b = b}) {
      if (slot >= 0) state_.bodies[slot].joints.push_back(&entry);
    }
  }
  wake_bodies(entry);
}

void Constraints::read(double erp) {
  constexpr int entries_per_chunk = 128;
  context_.erp = erp;
  const auto changed = state_.workers.collect<Entry*>(ordered_.size(), entries_per_chunk,
                                                      [&](int i, std::vector<Entry*>& list) {
                                                        if (!is_unchanged(*ordered_[i]))
                                                          list.push_back(ordered_[i].get());
                                                      });
  for (Entry* entry : changed) read(*entry);
}

/// Bullet's rule: a step's impulse against a threshold that was tuned at 60 Hz.
bool Constraints::exceeds_impulse(const Entry& entry) const {
  const Mat3 basis = entry.a < 0 ? Mat3(1) : state_.bodies[entry.a].pose.basis;
  const Twist& impulse = entry.impulse_on_a;
  const Vec3 torque =
      impulse.angular - cross(basis * entry.definition.frame_a.origin, impulse.linear);
  return length(impulse.linear) * tuning_rate > entry.strength.force ||
         length(torque) * tuning_rate > entry.strength.torque;
}

/// Returns whether it has broken.
bool Constraints::write(Entry& entry) const {
  if (!state_.is_simulated(entry.a) && !state_.is_simulated(entry.b)) return false;
  const double unit = state_.settings.length_unit;
  btTypedConstraint& constraint = entry.constraint;
  constraint.internalSetAppliedImpulse(to_bullet(length(entry.impulse_on_a.linear), unit));
  if (btJointFeedback* feedback = constraint.getJointFeedback()) {
    const Twist on_a = entry.impulse_on_a * (1 / state_.step);
    const Twist on_b = entry.impulse_on_b * (1 / state_.step);
    feedback->m_appliedForceBodyA = to_bullet(on_a.linear, unit);
    feedback->m_appliedTorqueBodyA = to_bullet(on_a.angular, square(unit));
    feedback->m_appliedForceBodyB = to_bullet(on_b.linear, unit);
    feedback->m_appliedTorqueBodyB = to_bullet(on_b.angular, square(unit));
  }
  return state_.fixes.force_breaking ? entry.is_broken : exceeds_impulse(entry);
}

void Constraints::write() {
  for (const auto& entry : ordered_) {
    if (!write(*entry)) continue;
    entry->constraint.setEnabled(false);
    breaking_loads_.push_back(load(entry->constraint));
    broken_.push_back(&entry->constraint);
  }
}

void Constraints::set_condition(Entry& entry, Condition condition) const {
  const Condition before = std::exchange(entry.condition, condition);
  if (before == condition) return;
  btTypedConstraint* constraint = &entry.constraint;
  if (condition == Condition::gone)
    return world->btDiscreteDynamicsWorld::removeConstraint(constraint);
  if (before == Condition::gone) world->btDiscreteDynamicsWorld::addConstraint(constraint);
  for (btRigidBody* body : {&constraint->getRigidBodyA(), &constraint->getRigidBodyB()}) {
    if (condition == Condition::whole && entry.disables_collisions) {
      body->addConstraintRef(constraint);
    } else {
      body->removeConstraintRef(constraint);
    }
  }
}

void Constraints::free_broken() {
  for (; freed_ < broken_.size(); ++freed_) {
    if (!state_.fixes.force_breaking || !contains(*broken_[freed_])) continue;
    Entry& entry = *entries_.at(broken_[freed_]);
    set_condition(entry, entry.given_strength ? Condition::gone : Condition::loose);
    detach(entry);
  }
}

void Constraints::begin_frame() {
  broken_.clear();
  breaking_loads_.clear();
  freed_ = 0;
}

std::span<btTypedConstraint* const> Constraints::take_broken() {
  for (const btTypedConstraint* constraint : broken_) {
    const auto found = entries_.find(constraint);
    if (found != entries_.end() && found->second->condition == Condition::loose) {
      set_condition(*found->second, Condition::gone);
    }
  }
  return broken_;
}

}  // namespace impactlab::robust::detail
