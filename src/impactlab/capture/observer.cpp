#include "impactlab/capture/observer.hpp"

#include <btBulletDynamicsCommon.h>

#include <algorithm>
#include <utility>

#include "impactlab/capture/bullet_access.hpp"
#include "impactlab/capture/constraints.hpp"

namespace impactlab::capture::detail {

// Bullet numbers its rigid bodies as they are constructed, which is all that tells a new body from
// the one that had its address. The number is private, but an explicit instantiation may name it.
int btRigidBody::* serial_member();
template <int btRigidBody::* member>
struct SerialMember {
  friend int btRigidBody::* serial_member() { return member; }
};
template struct SerialMember<&btRigidBody::m_debugBodyId>;

namespace {

/// An awake body rests once it has been still for this many steps, so that one which the game moves
/// now and then does not fill the changes.
constexpr int patience = 8;

struct DynamicsMembers : btDynamicsWorld {
  static bool has_tick_callback(const btDynamicsWorld& world) {
    return world.*&DynamicsMembers::m_internalTickCallback != nullptr ||
           world.*&DynamicsMembers::m_internalPreTickCallback != nullptr;
  }
};

/// Negative for what is no rigid body.
int serial_of(const btCollisionObject& object) {
  const btRigidBody* body = btRigidBody::upcast(&object);
  return body != nullptr ? body->*serial_member() : -object.getInternalType();
}

std::uint32_t flags_of(const btCollisionObject& object, const btRigidBody* body) {
  const int flags = object.getCollisionFlags();
  const int activation = object.getActivationState();
  const bool dynamic =
      body != nullptr && body->getInvMass() != 0 && !object.isStaticOrKinematicObject();
  const bool kinematic =
      object.isKinematicObject() || (body == nullptr && !object.isStaticObject());
  const auto bit = [](bool holds, Properties::Flag flag) { return holds ? flag : 0U; };
  return bit(dynamic, Properties::dynamic) | bit(kinematic, Properties::kinematic) |
         bit(activation == ISLAND_SLEEPING, Properties::asleep) |
         bit(activation == DISABLE_DEACTIVATION, Properties::never_sleeps) |
         bit(activation == DISABLE_SIMULATION, Properties::disabled) |
         bit(!object.hasContactResponse(), Properties::trigger) |
         bit((flags & btCollisionObject::CF_CUSTOM_MATERIAL_CALLBACK) != 0,
             Properties::material_callback) |
         bit((flags & btCollisionObject::CF_HAS_CONTACT_STIFFNESS_DAMPING) != 0, Properties::soft) |
         bit(object.hasAnisotropicFriction(), Properties::anisotropic) |
         bit((flags & btCollisionObject::CF_CHARACTER_OBJECT) != 0, Properties::character) |
         bit(object.getInternalType() == btCollisionObject::CO_FEATHERSTONE_LINK, Properties::link);
}

Properties properties_of(const btCollisionObject& object, float unit) {
  const btRigidBody* body = btRigidBody::upcast(&object);
  const btBroadphaseProxy* proxy = object.getBroadphaseHandle();
  Properties properties{.flags = flags_of(object, body),
                        .group = proxy != nullptr ? proxy->m_collisionFilterGroup : 0,
                        .mask = proxy != nullptr ? proxy->m_collisionFilterMask : 0,
                        .friction = to_float(object.getFriction()),
                        .restitution = to_float(object.getRestitution()),
                        .rolling_friction = to_float(object.getRollingFriction(), unit),
                        .spinning_friction = to_float(object.getSpinningFriction(), unit),
                        .ccd_threshold = to_float(object.getCcdMotionThreshold(), unit),
                        .ccd_radius = to_float(object.getCcdSweptSphereRadius(), unit)};
  if (!properties.has(Properties::dynamic)) return properties;
  properties.inverse_mass = to_float(body->getInvMass());
  properties.inverse_inertia = to_vector(body->getInvInertiaDiagLocal(), 1 / (unit * unit));
  properties.linear_damping = to_float(body->getLinearDamping());
  properties.angular_damping = to_float(body->getAngularDamping());
  properties.sleep_speed = to_float(body->getLinearSleepingThreshold(), unit);
  properties.sleep_spin = to_float(body->getAngularSleepingThreshold());
  properties.linear_factor = to_vector(body->getLinearFactor());
  properties.angular_factor = to_vector(body->getAngularFactor());
  properties.gravity = to_vector(body->getGravity(), unit);
  return properties;
}

/// The broadphase's box dates from before a step's move, so it tells whether there has been one.
bool has_flown(const btCollisionObject& object, float step_length) {
  const btRigidBody* body = btRigidBody::upcast(&object);
  const btBroadphaseProxy* proxy = object.getBroadphaseHandle();
  if (body == nullptr || proxy == nullptr) return false;
  const btVector3 from =
      object.getWorldTransform().getOrigin() - body->getLinearVelocity() * step_length;
  btVector3 low;
  btVector3 high;
  body->getAabb(low, high);
  const btVector3 slack(gContactBreakingThreshold, gContactBreakingThreshold,
                        gContactBreakingThreshold);
  return TestPointAgainstAabb2(proxy->m_aabbMin, proxy->m_aabbMax, from) &&
         !TestPointAgainstAabb2(low - slack, high + slack, from);
}

}  // namespace

void Observer::observe(float step_length, Encoder& changes, Encoder& motion) {
  ++round_;
  last_shape_ = nullptr;
  if (!shapes_of_round_.empty()) shapes_of_round_ = {};
  observe_world(changes);
  match_objects(changes);

  // New bodies were numbered in this same order, which is how a reader expects them.
  std::uint32_t moving = 0;
  motion.put(moving);
  for (Track* track : in_order_) {
    observe_properties(*track, step_length, changes);
    if (observe_motion(*track, changes)) {
      motion.put(track->motion);
      ++moving;
    }
    track->is_new = false;
  }
  motion.overwrite(0, moving);
  observe_joints(step_length, changes);
  motion.put_list(loads_);
  if (moving > 0 || changes.size() > 0) observe_contacts(changes, motion);
  if (moving == 0) motion.clear();

  if (!shapes_.is_crowded()) return;
  std::vector<Id> used;
  used.reserve(in_order_.size());
  for (const Track* track : in_order_) used.push_back(track->properties.shape);
  shapes_.keep_only(std::move(used), changes);
}

void Observer::observe_world(Encoder& changes) {
  const btContactSolverInfo& solver = world_.getSolverInfo();
  const btDiscreteDynamicsWorld* discrete = as_discrete(world_);
  const World now{.gravity = to_vector(world_.getGravity(), unit_),
                  .flags = (solver.m_splitImpulse != 0 ? World::split_impulse : 0U) |
                           (DynamicsMembers::has_tick_callback(world_) ? World::tick_callback : 0U),
                  .iterations = static_cast<std::uint32_t>(solver.m_numIterations),
                  .actions = static_cast<std::uint32_t>(
                      discrete != nullptr ? (discrete->*WorldMembers::actions()).size() : 0)};
  if (round_ == 1 || !same_bits(now, recorded_world_)) changes.put(Change::world, now);
  recorded_world_ = now;
}

void Observer::match_objects(Encoder& changes) {
  const btCollisionObjectArray& objects = world_.getCollisionObjectArray();
  in_order_.resize(objects.size());
  for (int i = 0; i < objects.size(); ++i) {
    const btCollisionObject* object = objects[i];
    Track*& track = in_order_[i];
    if (track == nullptr || track->object != object) track = &tracks_[object];
    const int serial = serial_of(*object);
    if (track->object == nullptr || track->serial != serial || track->is_renamed) {
      if (track->object != nullptr) changes.put(Change::remove_body, track->properties.id);
      *track = {.object = object, .serial = serial};
      track->properties.id = next_body_++;
    }
    track->seen = round_;
  }
  if (tracks_.size() == in_order_.size()) return;
  std::erase_if(tracks_, [&](const auto& entry) {
    const Track& track = entry.second;
    if (track.seen == round_) return false;
    changes.put(Change::remove_body, track.properties.id);
    // A rigid body will be known again if it returns. Any other object might be a stranger.
    const auto name = names_.find(track.object);
    if (name != names_.end() && name->second.serial < 0) names_.erase(name);
    return true;
  });
}

void Observer::observe_properties(Track& track, float step_length, Encoder& changes) {
  const btCollisionObject& object = *track.object;
  Properties now = properties_of(object, unit_);
  now.id = track.properties.id;
  now.shape = track.properties.shape;
  now.flags |= track.properties.flags & Properties::arrived_flying;
  if (track.is_new && round_ > 1 && has_flown(object, step_length))
    now.flags |= Properties::arrived_flying;

  const btCollisionShape* shape = object.getCollisionShape();
  if (std::exchange(last_shape_, shape) != shape) last_print_ = fingerprint(*shape);
  if (shape != track.shape || !same_bits(last_print_, track.print)) {
    track.shape = shape;
    track.print = last_print_;
    const auto [known, is_first] = shapes_of_round_.try_emplace(shape);
    if (is_first) known->second = shapes_.id_of(*shape, changes);
    now.shape = known->second;
  }

  bool changed = track.is_new || track.is_stale || !same_bits(now, track.properties);
  const auto& ignored = object.*ObjectMembers::ignored();
  changed |= std::ssize(track.ignored) != ignored.size();
  track.ignored.resize(ignored.size());
  for (int i = 0; i < ignored.size(); ++i) {
    const Id id = id_of(ignored[i]);
    changed |= std::exchange(track.ignored[i], id) != id;
  }
  if (!changed) return;
  track.properties = now;
  track.is_stale = false;
  const auto name = names_.find(&object);
  const bool is_named = name != names_.end() && name->second.serial == track.serial;
  changes.put(Change::body, now);
  changes.put_list(is_named ? std::string_view(name->second.text) : std::string_view());
  changes.put_list(track.ignored);
}

bool Observer::observe_motion(Track& track, Encoder& changes) const {
  Motion now{.id = track.properties.id, .pose = to_pose(track.object->getWorldTransform(), unit_)};
  if (const btRigidBody* body = btRigidBody::upcast(track.object)) {
    now.velocity = to_vector(body->getLinearVelocity(), unit_);
    now.angular_velocity = to_vector(body->getAngularVelocity());
  }
  const bool is_awake = track.properties.has(Properties::dynamic | Properties::kinematic) &&
                        !track.properties.has(Properties::asleep);
  if (track.is_new ? is_awake : !same_bits(now, track.motion)) {
    if (std::exchange(track.settled, 0) != 0) changes.put(Change::wake, now.id);
    track.motion = now;
    track.still_for = 0;
    return true;
  }
  if (track.settled != 0) return false;
  ++track.still_for;
  if (is_awake && track.still_for < patience) return true;
  track.motion = now;
  track.settled = round_;
  changes.put(Change::rest, now);
  return false;
}

void Observer::observe_joints(float step_length, Encoder& changes) {
  loads_.clear();
  const int count = world_.getNumConstraints();
  for (int i = 0; i < count; ++i) {
    btTypedConstraint& source = *world_.getConstraint(i);
    JointTrack& track = joints_[&source];
    Constraint now = describe(source, id_of(&source.getRigidBodyA()),
                              id_of(&source.getRigidBodyB()), unit_, step_length);
    const Constraint& old = track.constraint;
    if (track.is_recorded &&
        (now.a != old.a || now.b != old.b || now.bullet_type != old.bullet_type)) {
      changes.put(Change::remove_joint, old.id);
      track.is_recorded = false;
      if (!track.is_stale) track.name.clear();
    }
    now.id = track.is_recorded ? old.id : next_joint_++;
    if (!track.is_recorded || track.is_stale || !same_bits(now, old)) {
      changes.put(Change::joint, now);
      changes.put_list(track.name);
      track.constraint = now;
    }
    track.seen = round_;
    track.is_recorded = true;
    track.is_stale = false;
    if (const btJointFeedback* load = source.getJointFeedback(); load && source.isEnabled()) {
      loads_.push_back({now.id, to_float(load->m_appliedForceBodyA.length(), unit_),
                        to_float(load->m_appliedTorqueBodyA.length(), unit_ * unit_)});
    }
  }
  if (std::ssize(joints_) == count) return;
  std::erase_if(joints_, [&](const auto& entry) {
    const JointTrack& track = entry.second;
    if (!track.is_recorded || track.seen == round_) return false;
    changes.put(Change::remove_joint, track.constraint.id);
    return true;
  });
}

void Observer::observe_contacts(Encoder& changes, Encoder& motion) const {
  btDispatcher& dispatcher = *world_.getDispatcher();
  const int count = dispatcher.getNumManifolds();
  for (int i = 0; i < count; ++i) {
    const btPersistentManifold& manifold = *dispatcher.getManifoldByIndexInternal(i);
    if (manifold.getNumContacts() == 0) continue;
    const Track* a = find(manifold.getBody0());
    const Track* b = find(manifold.getBody1());
    if (a == nullptr || b == nullptr) continue;
    const bool rests = a->settled != 0 && b->settled != 0;
    if (rests && std::max(a->settled, b->settled) != round_) continue;
    Encoder& out = rests ? changes : motion;
    if (rests) out.put(Change::resting_contacts);
    out.put_manifold(a->properties.id, b->properties.id, manifold.getNumContacts());
    for (int j = 0; j < manifold.getNumContacts(); ++j) {
      const btManifoldPoint& point = manifold.getContactPoint(j);
      out.put_point(to_vector(point.m_positionWorldOnB, unit_), to_vector(point.m_normalWorldOnB),
                    to_float(point.m_distance1, unit_), to_float(point.m_appliedImpulse, unit_));
    }
  }
}

const Observer::Track* Observer::find(const btCollisionObject* object) const {
  const auto found = tracks_.find(object);
  return found != tracks_.end() ? &found->second : nullptr;
}

Id Observer::id_of(const btCollisionObject* object) const {
  const Track* track = find(object);
  return track != nullptr ? track->properties.id : no_id;
}

Id Observer::current_id(const btCollisionObject& object) const {
  const Track* track = find(&object);
  const bool is_same = track != nullptr && track->serial == serial_of(object) && !track->is_renamed;
  return is_same ? track->properties.id : no_id;
}

bool Observer::has_dynamic_bodies() const {
  const btCollisionObjectArray& objects = world_.getCollisionObjectArray();
  for (int i = 0; i < objects.size(); ++i) {
    if (!objects[i]->isStaticOrKinematicObject()) return true;
  }
  return false;
}

void Observer::name(const btCollisionObject& object, std::string_view name) {
  const int serial = serial_of(object);
  Name& known = names_[&object];
  const bool was_named = known.serial == serial && !known.text.empty();
  if (was_named && known.text == name) return;
  known = {serial, std::string(name)};
  const auto track = tracks_.find(&object);
  if (track == tracks_.end()) return;
  // A name that was never recorded is simply replaced.
  track->second.is_renamed |= was_named && !track->second.is_stale;
  track->second.is_stale = true;
}

void Observer::name(const btTypedConstraint& joint, std::string_view name) {
  JointTrack& track = joints_[&joint];
  track.is_stale |= track.name != name;
  track.name = name;
}

void Observer::reshaped(const btCollisionShape& shape) {
  shapes_.distrust(shape);
  // It may be part of any of them.
  for (auto& [object, track] : tracks_) {
    const int type = track.print.type;
    if (track.shape == &shape || type == COMPOUND_SHAPE_PROXYTYPE ||
        type == SCALED_TRIANGLE_MESH_SHAPE_PROXYTYPE)
      track.shape = nullptr;
  }
}

}  // namespace impactlab::capture::detail
