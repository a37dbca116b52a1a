#include "impactlab/robust/bullet/objects.hpp"

#include <BulletCollision/BroadphaseCollision/btOverlappingPairCache.h>
#include <BulletCollision/CollisionShapes/btCollisionShape.h>
#include <BulletDynamics/Dynamics/btRigidBody.h>

#include <unordered_map>

#include "impactlab/robust/bullet/convert.hpp"
#include "impactlab/robust/bullet/versions.hpp"
#include "impactlab/robust/core/sleep.hpp"

namespace impactlab::robust::detail {
namespace {

constexpr int objects_per_chunk = 128;

bool same(const btVector3& a, const btVector3& b) {
  return a.x() == b.x() && a.y() == b.y() && a.z() == b.z();
}

bool same(const btTransform& a, const btTransform& b) {
  return same(a.getOrigin(), b.getOrigin()) && same(a.getBasis()[0], b.getBasis()[0]) &&
         same(a.getBasis()[1], b.getBasis()[1]) && same(a.getBasis()[2], b.getBasis()[2]);
}

bool is_sane(const Vec3& v) {
  constexpr double greatest_magnitude = 1e12;
  return square(v) < square(greatest_magnitude);
}

bool is_sane(const Pose& pose) {
  return is_sane(pose.origin + pose.basis[0] + pose.basis[1] + pose.basis[2]);
}

Kind kind_of(const btRigidBody* body) {
  if (body == nullptr || body->getActivationState() == DISABLE_SIMULATION) return Kind::fixed;
  if (body->isKinematicObject()) return Kind::kinematic;
  return body->getInvMass() > 0 && !body->isStaticObject() ? Kind::dynamic : Kind::fixed;
}

}  // namespace

int Objects::slot_of(const btCollisionObject& source) const {
  // The companion id is the scratch space of Bullet's solver, which we replace.
  const int slot = source.getCompanionId();
  return slot >= 0 && slot < std::ssize(links_) && links_[slot].source == &source ? slot : -1;
}

void Objects::add(btCollisionObject& source) {
  const int slot = state_.add_body();
  links_.resize(state_.bodies.size());
  may_change_.resize(links_.size());
  may_change_[slot] = 1;
  source.setCompanionId(slot);
  Link& link =
      links_[slot] = {.source = &source,
                      .body = btRigidBody::upcast(&source),
                      .is_ghost = source.getInternalType() == btCollisionObject::CO_GHOST_OBJECT};
  state_.bodies[slot].kind = kind_of(link.body);
  teleport(slot, source.getWorldTransform());
  source.setInterpolationWorldTransform(source.getWorldTransform());
  if (link.body != nullptr && link.body->getMotionState() != nullptr) {
    link.body->getMotionState()->getWorldTransform(link.motion_state);
  }
}

void Objects::remove(int slot) {
  // Its pairs must not wake it on its way out.
  state_.bodies[slot].kind = Kind::fixed;
  state_.remove_body(slot);
  links_[slot].source->setCompanionId(-1);
  links_[slot] = {};
  may_change_[slot] = 0;
}

void Objects::note_change(const btCollisionObject& source) {
  if (const int slot = slot_of(source); slot >= 0) may_change_[slot] = 1;
}

void Objects::forget_shapes() {
  for (std::size_t slot = 0; slot < links_.size(); ++slot) {
    links_[slot].shape = {};
    may_change_[slot] = static_cast<char>(links_[slot].source != nullptr);
  }
}

void Objects::forget_all() {
  forget_shapes();
  for (int slot = 0; slot < std::ssize(links_); ++slot) {
    if (links_[slot].source != nullptr) teleport(slot, links_[slot].transform);
  }
}

void Objects::teleport(int slot, const btTransform& transform) {
  Body& body = state_.bodies[slot];
  const Pose pose = from_bullet(transform, unit());
  links_[slot].transform = transform;
  body.changed = true;
  if (is_sane(pose)) {
    body.place(pose.origin, quat_cast(pose.basis));
  } else {
    links_[slot].source->forceActivationState(DISABLE_SIMULATION);
  }
  body.path = Path::at_rest(body.pose.origin, body.rotation);
}

void Objects::read_mass_and_forces(int slot) {
  constexpr int any_gyroscopic_force = BT_ENABLE_GYROSCOPIC_FORCE_EXPLICIT |
                                       BT_ENABLE_GYROSCOPIC_FORCE_IMPLICIT_WORLD |
                                       BT_ENABLE_GYROSCOPIC_FORCE_IMPLICIT_BODY;
  constexpr btScalar usual_sleeping_speed = 0.8F;
  const btRigidBody& source = *links_[slot].body;
  Body& body = state_.bodies[slot];
  const double inverse_mass = source.getInvMass();
  const Vec3 factor = from_bullet(source.getLinearFactor());
  body.mass = 1 / inverse_mass;
  body.inverse_mass = factor * inverse_mass;
  body.angular_factor = from_bullet(source.getAngularFactor());
  body.inertia = Inertia::of(from_bullet(source.getInvInertiaDiagLocal(), 1 / square(unit())),
                             state_.fixes.exact_spin && body.angular_factor == Vec3(1) &&
                                 (source.getFlags() & any_gyroscopic_force) != 0);
  body.acceleration = from_bullet(source.getGravity(), unit()) * factor +
                      from_bullet(source.getTotalForce(), unit()) * inverse_mass;
  body.torque = from_bullet(source.getTotalTorque(), square(unit()));
  body.linear_damping = source.getLinearDamping();
  body.angular_damping = source.getAngularDamping();

  body.linear_sleep_scale =
      speed_setting(source.getLinearSleepingThreshold(), usual_sleeping_speed, unit()) /
      usual_sleeping_speed;
  body.angular_sleep_scale = source.getAngularSleepingThreshold();
  body.may_sleep = source.getActivationState() != DISABLE_DEACTIVATION && !gDisableDeactivation &&
                   gDeactivationTime != 0 && body.linear_sleep_scale > 0 &&
                   body.angular_sleep_scale > 0;
  // btCollisionObject::activate resets the timer.
  if (source.getDeactivationTime() == 0) body.rest.tight.time = body.rest.wide.time = 0;
}

Objects::Request Objects::read_dynamic(int slot) {
  // That of a grain of dust. Any more would overflow the batches.
  constexpr double greatest_inverse_inertia = 1e18;
  Link& link = links_[slot];
  btRigidBody& source = *link.body;
  Body& body = state_.bodies[slot];
  const bool pushed = !same(source.getLinearVelocity(), link.velocity) ||
                      !same(source.getAngularVelocity(), link.spin);
  const bool reweighted =
      !same(source.getGravity(), link.gravity) || source.getInvMass() != link.inverse_mass;
  const bool forced = !source.getTotalForce().isZero() || !source.getTotalTorque().isZero();
  const bool disturbed = body.changed || pushed || reweighted || forced;
  if (!disturbed && !body.awake && !source.isActive()) return Request::none;

  if (pushed || body.changed) {
    body.velocity = {from_bullet(link.velocity = source.getLinearVelocity(), unit()),
                     from_bullet(link.spin = source.getAngularVelocity())};
  }
  link.gravity = source.getGravity();
  link.inverse_mass = source.getInvMass();
  read_mass_and_forces(slot);
  if (!is_sane(abs(body.velocity.linear) + abs(body.velocity.angular) + abs(body.acceleration) +
               abs(body.torque) / body.mass) ||
      !(length(body.inertia.inverse) < greatest_inverse_inertia)) {
    source.forceActivationState(DISABLE_SIMULATION);
    return Request::none;
  }
  if (source.isActive()) return body.awake ? Request::none : Request::wake;

  // Asleep, either still or because the game just said so.
  const bool has_reason = body.sleeping_island >= 0 || pushed || forced;
  return state_.fixes.careful_sleep && !body.awake && has_reason ? Request::wake : Request::sleep;
}

/// A door's centre swings on an arc, so the path bends with the turn.
void Objects::read_kinematic(int slot, double time_left) {
  Link& link = links_[slot];
  btRigidBody& source = *link.body;
  Body& body = state_.bodies[slot];
  if (!same(source.getInterpolationWorldTransform(), link.transform)) {
    teleport(slot, source.getInterpolationWorldTransform());
  }
  const Pose target = from_bullet(source.getWorldTransform(), unit());
  const bool moves =
      !same(source.getWorldTransform(), link.transform) && time_left > 0 && is_sane(target);
  if (!moves && body.awake) {
    body.stop();
    source.setLinearVelocity({0, 0, 0});
    source.setAngularVelocity({0, 0, 0});
  }
  body.awake = moves || (!state_.fixes.kinematic_contact && source.isActive());
  if (!moves) return;

  const Quat rotation = normalize(quat_cast(target.basis));
  body.velocity = {(target.origin - body.pose.origin) / time_left,
                   rotation_vector(rotation * conjugate(body.rotation)) / time_left};
  if (!state_.fixes.kinematic_contact) {
    body.place(target.origin, rotation);
    body.path = Path::at_rest(target.origin, rotation);
    body.path.true_velocity = body.velocity;
    return;
  }
  const Vec3 acceleration = cross(body.velocity.angular, body.velocity.linear);
  const Vec3 velocity = body.velocity.linear - acceleration * (time_left / 2);
  body.path = {.end = state_.step,
               .position = body.pose.origin,
               .velocity = velocity,
               .acceleration = acceleration,
               .tumble = {{}, body.rotation, body.velocity.angular, state_.step},
               .true_velocity = {velocity, body.velocity.angular}};
}

Objects::Request Objects::read_object(int slot, double time_left) {
  Link& link = links_[slot];
  btCollisionObject& source = *link.source;
  Body& body = state_.bodies[slot];
  const Kind kind = kind_of(link.body);
  // A sleeper's shape is looked into once it wakes.
  const bool sleeps = body.sleeping_island >= 0 && !source.isActive() &&
                      source.getCollisionShape() == link.shape.shape;
  if (const auto shape = sleeps ? link.shape : ShapeSignature::of(*source.getCollisionShape());
      shape != link.shape || kind != body.kind) {
    link.shape = shape;
    body.reshaped = body.changed = true;
  }
  if (kind != body.kind) {
    body.kind = kind;
    body.awake = false;
    body.velocity = {};
    // A body that has just been flagged kinematic moves on from where it was last seen.
    teleport(slot, kind == Kind::kinematic ? link.transform : source.getWorldTransform());
    source.setInterpolationWorldTransform(link.transform);
  }
  if (body.sensor == source.hasContactResponse()) {
    body.sensor = !body.sensor;
    body.changed = true;
  }
  body.filters = ignores_some_objects(source);
  may_change_[slot] = static_cast<char>(!source.isStaticObject() || source.isKinematicObject() ||
                                        source.isActive());

  if (kind == Kind::kinematic) {
    read_kinematic(slot, time_left);
    return Request::none;
  }
  if (!same(source.getWorldTransform(), link.transform)) teleport(slot, source.getWorldTransform());
  const Request request = kind == Kind::dynamic ? read_dynamic(slot) : Request::none;
  if (kind == kind_of(link.body)) return request;

  // Like Bullet, set aside a body whose numbers have overflowed.
  body.kind = Kind::fixed;
  body.awake = false;
  body.changed = true;
  body.stop();
  return Request::none;
}

/// Objects share a collider only if they got their shape in the same step, so none outlives the
/// shape that it was made from.
void Objects::build_colliders(const std::vector<int>& slots) {
  constexpr int shapes_per_chunk = 16;
  std::array<std::unordered_map<const btCollisionShape*, int>, 2> makers;
  const auto maker_of = [&](int slot) {
    return makers[state_.bodies[slot].is_dynamic() ? 1 : 0].try_emplace(links_[slot].shape.shape,
                                                                        slot);
  };
  std::vector<int> distinct;
  for (const int slot : slots) {
    if (maker_of(slot).second) distinct.push_back(slot);
  }
  state_.workers.each(distinct.size(), shapes_per_chunk, [&](int i) {
    Body& body = state_.bodies[distinct[i]];
    body.collider = std::make_shared<Collider>(make_collider(
        *links_[distinct[i]].shape.shape, body.is_dynamic(), state_.fixes.exact_surfaces, unit()));
  });
  for (const int slot : slots) {
    state_.bodies[slot].collider = state_.bodies[maker_of(slot).first->second].collider;
  }
}

void Objects::read_motion_states() {
  for (std::size_t slot = 0; slot < links_.size(); ++slot) {
    Link& link = links_[slot];
    if (may_change_[slot] == 0 || link.body == nullptr || !link.body->isKinematicObject()) continue;
    const btMotionState* motion_state = link.body->getMotionState();
    if (motion_state == nullptr) continue;
    btTransform wanted;
    motion_state->getWorldTransform(wanted);
    // A motion state that stands still does not overrule a transform that the game has set.
    if (!state_.fixes.kinematic_contact || !same(wanted, link.motion_state)) {
      link.body->setWorldTransform(wanted);
    }
    link.motion_state = wanted;
  }
}

void Objects::read(double time_left, bool static_objects_too) {
  using Note = std::pair<int, Request>;
  const auto notes = state_.workers.collect<Note>(
      links_.size(), 4 * objects_per_chunk, [&](int slot, std::vector<Note>& found) {
        if (may_change_[slot] == 0 && (!static_objects_too || links_[slot].source == nullptr))
          return;
        const Request request = read_object(slot, time_left);
        const Body& body = state_.bodies[slot];
        if (request != Request::none || body.changed || (body.awake && !body.is_listed)) {
          found.emplace_back(slot, request);
        }
      });
  std::vector<int> reshaped;
  for (const auto& [slot, request] : notes) {
    const Body& body = state_.bodies[slot];
    if (!body.is_dynamic() && body.sleeping_island >= 0) leave_sleeping_island(state_, slot);
    if (body.reshaped) reshaped.push_back(slot);
    if (body.kind == Kind::kinematic) state_.has_had_kinematic_body = true;
    if (request == Request::sleep) put_to_sleep(state_, slot);
    state_.activate(slot);
  }
  for (const auto& [slot, request] : notes) {
    if (request == Request::wake) wake(state_, slot);
  }
  build_colliders(reshaped);
}

void Objects::finish_kinematic_step(bool is_last) {
  for (const int slot : state_.active) {
    const Body& body = state_.bodies[slot];
    if (body.kind != Kind::kinematic || !body.awake) continue;
    Link& link = links_[slot];
    const bool arrives = is_last || !state_.fixes.kinematic_contact;
    link.transform = arrives ? link.body->getWorldTransform() : to_bullet(body.pose, unit());
    link.body->setInterpolationWorldTransform(link.transform);
  }
}

void Objects::write_object(int slot) {
  Link& link = links_[slot];
  const Body& body = state_.bodies[slot];
  if (body.awake) {
    btRigidBody& target = *link.body;
    target.setLinearVelocity(link.velocity = to_bullet(body.velocity.linear, unit()));
    target.setAngularVelocity(link.spin = to_bullet(body.velocity.angular));
    if (body.is_dynamic()) {
      target.setCenterOfMassTransform(link.transform = to_bullet(body.pose, unit()));
      target.setDeactivationTime(
          to_bullet(std::max(body.rest.wide.time, body.rest.tight.time) + state_.step));
    }
  }
  btBroadphaseProxy& proxy = *link.source->getBroadphaseHandle();
  link.source->getCollisionShape()->getAabb(link.source->getWorldTransform(), proxy.m_aabbMin,
                                            proxy.m_aabbMax);
  const btVector3 margin = to_bullet(Vec3(0.02));  // As Bullet's own world adds.
  proxy.m_aabbMin -= margin;
  proxy.m_aabbMax += margin;
}

void Objects::write() {
  state_.workers.each(state_.active.size(), objects_per_chunk,
                      [&](int i) { write_object(state_.active[i]); });
}

bool Objects::may_pair(int a, int b) const {
  return passes_filter(*bullet_pairs, links_[a].source->getBroadphaseHandle(),
                       links_[b].source->getBroadphaseHandle());
}

bool Objects::ignores(int a, int b) const {
  const btCollisionObject* first = links_[a].source;
  const btCollisionObject* second = links_[b].source;
  return !first->checkCollideWith(second) || !second->checkCollideWith(first);
}

Material Objects::material(int a, int b) const {
  constexpr btScalar greatest_friction = 10;
  const btCollisionObject& p = *links_[a].source;
  const btCollisionObject& q = *links_[b].source;
  PairMaterial usual{
      .friction = std::clamp(p.getFriction() * q.getFriction(), btScalar{0}, greatest_friction),
      .restitution = p.getRestitution() * q.getRestitution(),
      .rolling_friction =
          p.getRollingFriction() * q.getFriction() + q.getRollingFriction() * p.getFriction(),
      .spinning_friction =
          p.getSpinningFriction() * q.getFriction() + q.getSpinningFriction() * p.getFriction()};
  if (material_rule) material_rule(p, q, usual);
  if (!state_.fixes.round_friction && usual.rolling_friction <= 0) usual.spinning_friction = 0;
  return {static_cast<float>(usual.friction), static_cast<float>(usual.restitution),
          static_cast<float>(usual.rolling_friction * unit()),
          static_cast<float>(usual.spinning_friction * unit()), usual.sticky};
}

// Ghost objects learn of their overlaps from Bullet's own list of pairs.
void Objects::pair_added(int a, int b) {
  if (!watches(a) && !watches(b)) return;
  bullet_pairs->addOverlappingPair(links_[a].source->getBroadphaseHandle(),
                                   links_[b].source->getBroadphaseHandle());
}

void Objects::pair_removed(int a, int b) {
  if (!watches(a) && !watches(b)) return;
  bullet_pairs->removeOverlappingPair(links_[a].source->getBroadphaseHandle(),
                                      links_[b].source->getBroadphaseHandle(), dispatcher);
}

void Objects::woke(int slot) {
  links_[slot].source->setActivationState(ACTIVE_TAG);
  links_[slot].source->setDeactivationTime(0);
}

void Objects::fell_asleep(int slot) {
  Link& link = links_[slot];
  link.velocity = link.spin = {0, 0, 0};
  link.body->setLinearVelocity({0, 0, 0});
  link.body->setAngularVelocity({0, 0, 0});
  link.body->setInterpolationLinearVelocity({0, 0, 0});
  link.body->setInterpolationAngularVelocity({0, 0, 0});
  link.body->setActivationState(ISLAND_SLEEPING);
}

}  // namespace impactlab::robust::detail
