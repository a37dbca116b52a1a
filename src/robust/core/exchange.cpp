#include "impactlab/robust/core/exchange.hpp"

#include <BulletCollision/CollisionShapes/btCollisionShape.h>
#include <BulletDynamics/Dynamics/btRigidBody.h>

#include "impactlab/robust/core/sleep.hpp"

namespace impactlab::robust::detail {
namespace {

constexpr int objects_per_chunk = 128;
constexpr double greatest_magnitude = 1e12;

bool same(const btVector3& a, const btVector3& b) {
  return a.x() == b.x() && a.y() == b.y() && a.z() == b.z();
}

bool same(const btTransform& a, const btTransform& b) {
  return same(a.getOrigin(), b.getOrigin()) && same(a.getBasis()[0], b.getBasis()[0]) &&
         same(a.getBasis()[1], b.getBasis()[1]) && same(a.getBasis()[2], b.getBasis()[2]);
}

bool is_sane(const Vec3& v) {
  return square(v) < square(greatest_magnitude);
}

Kind kind_of(const Object& object) {
  if (object.body == nullptr || object.body->getActivationState() == DISABLE_SIMULATION) {
    return Kind::fixed;
  }
  if (object.body->isKinematicObject()) return Kind::kinematic;
  return object.body->getInvMass() > 0 && !object.body->isStaticObject() ? Kind::dynamic
                                                                         : Kind::fixed;
}

void teleport(Object& object, const btTransform& transform) {
  const Pose pose = from_bullet(transform);
  object.seen.transform = transform;
  object.changed = true;
  if (is_sane(pose.origin + pose.basis[0] + pose.basis[1] + pose.basis[2])) {
    object.place(pose.origin, quat_cast(pose.basis));
  } else {
    object.source->forceActivationState(DISABLE_SIMULATION);
  }
  object.path = Path::at_rest(object.pose.origin, object.rotation);
}

void read_mass_and_forces(Object& object, const Fixes& fixes) {
  const btRigidBody& body = *object.body;
  constexpr int any_gyroscopic_force = BT_ENABLE_GYROSCOPIC_FORCE_EXPLICIT |
                                       BT_ENABLE_GYROSCOPIC_FORCE_IMPLICIT_WORLD |
                                       BT_ENABLE_GYROSCOPIC_FORCE_IMPLICIT_BODY;
  const double inverse_mass = body.getInvMass();
  const Vec3 factor = from_bullet(body.getLinearFactor());
  object.mass = 1 / inverse_mass;
  object.inverse_mass = factor * inverse_mass;
  object.angular_factor = from_bullet(body.getAngularFactor());
  object.inertia = Inertia::of(from_bullet(body.getInvInertiaDiagLocal()),
                               fixes.exact_spin && (body.getFlags() & any_gyroscopic_force) != 0 &&
                                   object.angular_factor == Vec3(1));
  object.acceleration =
      from_bullet(body.getGravity()) * factor + from_bullet(body.getTotalForce()) * inverse_mass;
  object.torque = from_bullet(body.getTotalTorque());
}

/// Returns whether the body, if it sleeps, has reason to wake.
bool read_dynamic(Object& object, const Fixes& fixes) {
  btRigidBody& body = *object.body;
  Object::Seen& seen = object.seen;
  const bool pushed =
      !same(body.getLinearVelocity(), seen.velocity) || !same(body.getAngularVelocity(), seen.spin);
  const bool reweighted =
      !same(body.getGravity(), seen.gravity) || body.getInvMass() != seen.inverse_mass;
  const bool forced = !body.getTotalForce().isZero() || !body.getTotalTorque().isZero();
  const bool disturbed = object.changed || pushed || reweighted || forced;
  if (!disturbed && !object.awake && !body.isActive()) return false;

  if (pushed || object.changed) {
    object.velocity = {from_bullet(seen.velocity = body.getLinearVelocity()),
                       from_bullet(seen.spin = body.getAngularVelocity())};
  }
  seen.gravity = body.getGravity();
  seen.inverse_mass = body.getInvMass();
  read_mass_and_forces(object, fixes);
  if (!is_sane(abs(object.velocity.linear) + abs(object.velocity.angular) +
               abs(object.acceleration) + abs(object.torque) + abs(object.inertia.inverse))) {
    body.forceActivationState(DISABLE_SIMULATION);
    return false;
  }
  if (body.isActive()) return !object.awake;

  // Asleep, either still or because the user just said so.
  if (fixes.careful_sleep && !object.awake && (object.island >= 0 || pushed || forced)) return true;
  put_to_sleep(object);
  return false;
}

/// A door's centre swings on an arc, so the path bends with the turn.
void read_kinematic(Object& object, const State& state, double time_left) {
  btRigidBody& body = *object.body;
  if (!same(body.getInterpolationWorldTransform(), object.seen.transform)) {
    teleport(object, body.getInterpolationWorldTransform());
  }
  const Pose target = from_bullet(body.getWorldTransform());
  const bool moves = !same(body.getWorldTransform(), object.seen.transform) && time_left > 0 &&
                     is_sane(target.origin + target.basis[0] + target.basis[1] + target.basis[2]);
  if (!moves && !object.awake) {
    object.awake = !state.fixes.kinematic_contact && body.isActive();
    return;
  }
  object.awake = true;
  object.velocity = {};
  object.path = Path::at_rest(object.pose.origin, object.rotation);
  if (!moves) {
    object.awake = !state.fixes.kinematic_contact && body.isActive();
    body.setLinearVelocity({0, 0, 0});
    body.setAngularVelocity({0, 0, 0});
    return;
  }
  const Quat rotation = normalize(quat_cast(target.basis));
  object.velocity = {(target.origin - object.pose.origin) / time_left,
                     rotation_vector(rotation * conjugate(object.rotation)) / time_left};
  if (!state.fixes.kinematic_contact) {
    object.place(target.origin, rotation);
    object.path = Path::at_rest(target.origin, rotation);
    object.path.true_velocity = object.velocity;
    return;
  }
  Path& path = object.path;
  path.acceleration = cross(object.velocity.angular, object.velocity.linear);
  path.velocity = object.velocity.linear - path.acceleration * (time_left / 2);
  path.tumble = {{}, object.rotation, object.velocity.angular, state.step};
  path.true_velocity = {path.velocity, object.velocity.angular};
}

/// Returns whether the object has to be woken.
bool read_object(Object& object, const State& state, double time_left) {
  const btCollisionObject& source = *object.source;
  const Kind kind = kind_of(object);
  if (const auto shape = ShapeSignature::of(*source.getCollisionShape());
      shape != object.seen.shape || kind != object.kind || !object.collider) {
    object.seen.shape = shape;
    object.reshaped = object.changed = true;
  }
  if (kind != object.kind) {
    object.kind = kind;
    object.awake = false;
    object.velocity = {};
    // A body that has just been flagged kinematic moves on from where it was last seen.
    teleport(object, kind == Kind::kinematic ? object.seen.transform : source.getWorldTransform());
    object.source->setInterpolationWorldTransform(object.seen.transform);
  }
  object.changed = object.changed || object.sensor == source.hasContactResponse();
  object.sensor = !source.hasContactResponse();
  object.filters = source.getNumObjectsWithoutCollision() > 0;

  if (kind == Kind::kinematic) {
    read_kinematic(object, state, time_left);
    return false;
  }
  if (!same(source.getWorldTransform(), object.seen.transform)) {
    teleport(object, source.getWorldTransform());
  }
  const bool wakes = kind == Kind::dynamic && read_dynamic(object, state.fixes);
  if (kind == kind_of(object)) return wakes;

  // Like Bullet, set aside a body whose numbers have overflowed.
  object.kind = Kind::fixed;
  object.awake = false;
  object.velocity = {};
  object.path = Path::at_rest(object.pose.origin, object.rotation);
  return false;
}

/// Objects share a collider only if they got their shape in the same step, so none outlives the
/// shape that it was made from.
void build_colliders(State& state, const std::vector<int>& slots) {
  constexpr int shapes_per_chunk = 16;
  std::unordered_map<const btCollisionShape*, int> makers[2];
  const auto maker_of = [&](int slot) {
    const Object& object = state.objects[slot];
    return makers[object.is_dynamic() ? 1 : 0].try_emplace(object.seen.shape.shape, slot);
  };
  std::vector<int> distinct;
  for (const int slot : slots) {
    if (maker_of(slot).second) distinct.push_back(slot);
  }
  state.workers.each(distinct.size(), shapes_per_chunk, [&](int i) {
    Object& object = state.objects[distinct[i]];
    object.collider = std::make_shared<Collider>(*object.seen.shape.shape, object.is_dynamic(),
                                                 state.fixes.exact_surfaces);
  });
  for (const int slot : slots) {
    state.objects[slot].collider = state.objects[maker_of(slot).first->second].collider;
  }
}

void write_object(Object& object) {
  if (object.awake) {
    btRigidBody& body = *object.body;
    body.setLinearVelocity(object.seen.velocity = to_bullet(object.velocity.linear));
    body.setAngularVelocity(object.seen.spin = to_bullet(object.velocity.angular));
    if (object.is_dynamic()) {
      body.setCenterOfMassTransform(object.seen.transform = to_bullet(object.pose));
    }
  }
  btBroadphaseProxy& proxy = *object.source->getBroadphaseHandle();
  object.source->getCollisionShape()->getAabb(object.source->getWorldTransform(), proxy.m_aabbMin,
                                              proxy.m_aabbMax);
  const btVector3 margin = to_bullet(Vec3(0.02));  // As Bullet's own world adds.
  proxy.m_aabbMin -= margin;
  proxy.m_aabbMax += margin;
  object.changed = false;
}

}  // namespace

void add_object(State& state, btCollisionObject& source) {
  if (state.free_slots.empty()) {
    state.free_slots.push_back(static_cast<int>(state.objects.size()));
    state.objects.emplace_back();
    state.boxes.emplace_back();
  }
  source.setCompanionId(state.free_slots.back());
  Object& object = state.objects[state.free_slots.back()];
  state.free_slots.pop_back();
  object = {.source = &source, .body = btRigidBody::upcast(&source)};
  object.kind = kind_of(object);
  teleport(object, source.getWorldTransform());
  source.setInterpolationWorldTransform(source.getWorldTransform());
  if (object.body != nullptr && object.body->getMotionState() != nullptr) {
    object.body->getMotionState()->getWorldTransform(object.seen.motion_state);
  }
}

void remove_object(State& state, btCollisionObject& source) {
  const int slot = state.slot_of(source);
  if (slot < 0) return;
  source.setCompanionId(-1);
  state.objects[slot] = {};
  state.boxes[slot] = {};
  state.removed_slots.push_back(slot);
}

void read_motion_states(State& state) {
  for (Object& object : state.objects) {
    if (object.body == nullptr || !object.body->isKinematicObject()) continue;
    const btMotionState* motion_state = object.body->getMotionState();
    if (motion_state == nullptr) continue;
    btTransform wanted;
    motion_state->getWorldTransform(wanted);
    // A motion state that stands still does not overrule a transform that the user has set.
    if (!state.fixes.kinematic_contact || !same(wanted, object.seen.motion_state)) {
      object.body->setWorldTransform(wanted);
    }
    object.seen.motion_state = wanted;
  }
}

void read_objects(State& state, double time_left) {
  struct Note {
    int slot;
    bool wakes;
  };
  const auto notes = state.workers.collect<Note>(
      state.objects.size(), 2 * objects_per_chunk, [&](int slot, std::vector<Note>& found) {
        Object& object = state.objects[slot];
        if (object.source == nullptr) return;
        const bool wakes = read_object(object, state, time_left);
        if (wakes || object.reshaped) found.push_back({slot, wakes});
      });
  std::vector<int> reshaped;
  for (const Note& note : notes) {
    if (note.wakes) wake(state, note.slot);
    if (state.objects[note.slot].reshaped) reshaped.push_back(note.slot);
  }
  build_colliders(state, reshaped);
}

void write_objects(State& state) {
  std::vector<Object*> moved;
  for (Object& object : state.objects) {
    if (object.source != nullptr && (object.awake || object.changed)) moved.push_back(&object);
  }
  state.workers.each(moved.size(), objects_per_chunk, [&](int i) { write_object(*moved[i]); });
}

void finish_kinematic_step(State& state, bool is_last) {
  for (Object& object : state.objects) {
    if (object.kind != Kind::kinematic || !object.awake) continue;
    const bool arrives = is_last || !state.fixes.kinematic_contact;
    object.place(object.path.position_at(state.step), object.path.tumble.at(state.step));
    object.seen.transform = arrives ? object.body->getWorldTransform() : to_bullet(object.pose);
    object.body->setInterpolationWorldTransform(object.seen.transform);
  }
}

}  // namespace impactlab::robust::detail
