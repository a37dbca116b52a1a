#include "impactlab/sim/forecast.hpp"

#include <algorithm>

#include "impactlab/scene/shot.hpp"
#include "impactlab/sim/air_drag.hpp"
#include "impactlab/sim/constraint.hpp"
#include "impactlab/sim/convert.hpp"
#include "impactlab/sim/filtering.hpp"

namespace impactlab::sim {
namespace {

/// Any more bodies stand still in a forecast, which bounds its cost.
constexpr std::size_t most_moving_doubles = 64;

std::unique_ptr<btRigidBody> double_of(const btRigidBody& original, bool moves) {
  const bool has_mass = moves && original.getInvMass() > 0;
  btRigidBody::btRigidBodyConstructionInfo info(
      has_mass ? 1 / original.getInvMass() : 0, nullptr,
      const_cast<btCollisionShape*>(original.getCollisionShape()),
      has_mass ? original.getLocalInertia() : btVector3(0, 0, 0));
  info.m_startWorldTransform = original.getWorldTransform();
  info.m_friction = original.getFriction();
  info.m_restitution = original.getRestitution();
  info.m_rollingFriction = original.getRollingFriction();
  info.m_spinningFriction = original.getSpinningFriction();
  info.m_linearDamping = original.getLinearDamping();
  info.m_angularDamping = original.getAngularDamping();
  info.m_linearSleepingThreshold = original.getLinearSleepingThreshold();
  info.m_angularSleepingThreshold = original.getAngularSleepingThreshold();
  auto body = std::make_unique<btRigidBody>(info);
  if (!has_mass) return body;
  body->setLinearFactor(original.getLinearFactor());
  body->setAngularFactor(original.getAngularFactor());
  body->setLinearVelocity(original.getLinearVelocity());
  body->setAngularVelocity(original.getAngularVelocity());
  body->setCcdMotionThreshold(original.getCcdMotionThreshold());
  body->setCcdSweptSphereRadius(original.getCcdSweptSphereRadius());
  body->setDeactivationTime(original.getDeactivationTime());
  return body;
}

}  // namespace

Forecast::Forecast(const World& world, const Entity& subject)
    : world_(world),
      engine_(world.scene.world.fixes, 1),
      target_{.position = to_glm(subject.body->getCenterOfMassPosition()),
              .velocity = to_glm(subject.body->getLinearVelocity()),
              .step = world.clock.step_length()} {
  engine_.world().setGravity(world.bullet().getGravity());
  subject_ = &copy(subject);
  if (!subject.is_dynamic()) return;
  // These may arrive from anywhere.
  std::vector<const Entity*> driven;
  for (const Entity* entity : world.activity.stirring()) {
    if (entity->drive != nullptr) driven.push_back(entity);
  }
  std::ranges::sort(driven, {}, &Entity::id);
  driven.resize(std::min(driven.size(), most_moving_doubles / 2));
  for (const Entity* entity : driven) copy(*entity);
}

Forecast::~Forecast() {
  for (const Link& link : links_) engine_.world().removeConstraint(link.constraint.get());
}

bool Forecast::is_possible(const World& world, const Entity& subject) {
  if (!subject.is_dynamic()) return subject.drive != nullptr;
  std::size_t holds = 0;
  for (int index = 0; index < world.bullet().getNumConstraints(); ++index) {
    const btTypedConstraint& joint = *world.bullet().getConstraint(index);
    const btRigidBody* body = subject.body.get();
    if (joint.isEnabled() && (&joint.getRigidBodyA() == body || &joint.getRigidBodyB() == body))
      ++holds;
  }
  return holds <= world.joints_of(subject.id).size();
}

Entity& Forecast::copy(const Entity& original) {
  const auto [place, is_new] = doubles_.try_emplace(original.id);
  Double& twin = place->second;
  Entity& entity = twin.entity;
  if (!is_new) return entity;
  const bool moves =
      (original.is_dynamic() || original.drive != nullptr) && moving_.size() < most_moving_doubles;
  entity.source = original.source;
  entity.info = original.info;
  entity.shape_in_body = original.shape_in_body;
  entity.body = double_of(*original.body, moves);
  if (moves) {
    moving_.push_back(&twin);
    twin.drag_area = drag_area(original);
  }
  if (moves && original.drive != nullptr) {
    twin.drive = *original.drive;
    entity.body->setCollisionFlags(btCollisionObject::CF_KINEMATIC_OBJECT);
    entity.body->forceActivationState(DISABLE_DEACTIVATION);
  }
  conveyors_.update(entity);
  const scene::FilterBits filter = filter_of(original);
  engine_.world().addRigidBody(entity.body.get(), filter.group, filter.mask);
  if (moves && original.is_dynamic()) {
    // Only now, since Bullet gives its gravity to no sleeper.
    entity.body->forceActivationState(original.body->getActivationState());
    join(original);
  }
  return entity;
}

void Forecast::join(const Entity& original) {
  for (const HeldJoint& joint : world_.joints_of(original.id)) {
    const auto end = [&](frame::BodyId id, const btTransform& frame) -> JointEnd {
      const Entity* held = world_.find(id);
      if (held == nullptr) return {ground_, frame};
      const Entity& twin = copy(*held);
      return {*twin.body, twin.shape_in_body * frame};
    };
    const JointEnd a = end(joint.a, joint.frame_a);
    const JointEnd b = end(joint.b, joint.frame_b);
    // Both of its ends may come here.
    const auto is_same = [&](const Link& link) {
      const btRigidBody* first = &link.constraint->getRigidBodyA();
      const btRigidBody* second = &link.constraint->getRigidBodyB();
      return link.source == joint.source &&
             ((first == &a.body && second == &b.body) || (first == &b.body && second == &a.body));
    };
    if (std::ranges::any_of(links_, is_same)) continue;
    links_.push_back({joint.source, make_constraint(*joint.source, a, b)});
    drive_constraint(*links_.back().constraint, *joint.source, target_.step);
    engine_.world().addConstraint(links_.back().constraint.get(), &b.body != &ground_);
  }
}

void Forecast::gather_near(const btRigidBody& body) {
  constexpr btScalar clearance = 0.1F;  // m
  struct Neighbours : btBroadphaseAabbCallback {
    bool process(const btBroadphaseProxy* proxy) override {
      all.push_back(&entity_of(*static_cast<const btCollisionObject*>(proxy->m_clientObject)));
      return true;
    }
    std::vector<const Entity*> all;
  } neighbours;
  btVector3 low;
  btVector3 high;
  body.getAabb(low, high);
  const btScalar reach =
      clearance + 2 * body.getLinearVelocity().length() * to_bullet(target_.step);
  low -= btVector3(reach, reach, reach);
  high += btVector3(reach, reach, reach);
  world_.bullet().getBroadphase()->aabbTest(low, high, neighbours);
  std::ranges::sort(neighbours.all, {}, &Entity::id);
  for (const Entity* entity : neighbours.all) {
    // The broadphase's own boxes are looser by an amount that depends on their past.
    btVector3 other_low;
    btVector3 other_high;
    entity->body->getAabb(other_low, other_high);
    if (!TestAabbAgainstAabb2(low, high, other_low, other_high)) continue;
    // What is fast now will be elsewhere by the time that the subject gets here.
    const double elapsed = static_cast<double>(target_.path.size()) * target_.step;
    if (entity->body->getLinearVelocity().length() * elapsed < clearance) copy(*entity);
  }
}

void Forecast::step() {
  const double time = world_.clock.time() + static_cast<double>(target_.path.size()) * target_.step;
  // The list grows on the way.
  for (std::size_t next = 0; next < moving_.size();) {
    Double& twin = *moving_[next++];
    btRigidBody& body = *twin.entity.body;
    if (twin.drive) {
      twin.drive->advance(target_.step);
      body.setWorldTransform(
          to_bullet(twin.drive->pose().position, twin.drive->pose().orientation));
      continue;
    }
    if (body.isActive() || target_.path.empty()) gather_near(body);
    if (twin.drag_area > 0 && body.isActive())
      apply_drag(body, twin.drag_area, scene::air_of(world_.scene), time, target_.step);
  }
  if (subject_->is_dynamic()) engine_.step(target_.step);
  target_.path.push_back(to_glm(subject_->body->getCenterOfMassPosition()));
}

const ballistics::Target& Forecast::until(double seconds) {
  while (static_cast<double>(target_.path.size()) * target_.step <= seconds) step();
  return target_;
}

}  // namespace impactlab::sim
