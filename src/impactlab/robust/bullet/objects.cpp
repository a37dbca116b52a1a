#include "impactlab/robust/bullet/objects.hpp"

#include <BulletCollision/CollisionShapes/btCollisionShape.h>

#include <unordered_map>

#include "impactlab/robust/bullet/kinematic_objects.hpp"
#include "impactlab/robust/bullet/versions.hpp"
#include "impactlab/robust/core/sleep.hpp"

namespace impactlab::robust::detail {
namespace {

constexpr int objects_per_chunk = 128;

Kind kind_of(const btRigidBody* body) {
  if (body == nullptr || body->getActivationState() == DISABLE_SIMULATION) return Kind::fixed;
  if (body->isKinematicObject()) return Kind::kinematic;
  return body->getInvMass() > 0 && !body->isStaticObject() ? Kind::dynamic : Kind::fixed;
}

/// A ghost learns of its neighbours as early as in Bullet's world. A character sweeps against those
/// alone, so it also learns of what its next stride may reach.
double watch_margin(const Link& link, double stride) {
  constexpr double still_margin = 0.04;
  constexpr double moving_margin = 0.14;
  constexpr double longest_stride = 4;
  const bool is_character = (link.flags & btCollisionObject::CF_CHARACTER_OBJECT) != 0 ||
                            link.group == btBroadphaseProxy::CharacterFilter;
  if (is_character) return moving_margin + std::min(1.5 * stride, longest_stride);
  return stride > 0 ? moving_margin : still_margin;
}

}  // namespace

void Objects::add(btCollisionObject& source) {
  const int slot = state_.add_body();
  may_change_.resize(state_.bodies.size());
  may_change_[slot] = 1;
  Link& link = links_.add(slot, source);
  Body& body = state_.bodies[slot];
  const int type = source.getInternalType();
  link.is_ghost = type == btCollisionObject::CO_GHOST_OBJECT;
  if (type == btCollisionObject::CO_SOFT_BODY) reporter_.note(Concern::soft_body, &source);
  if (type == btCollisionObject::CO_FEATHERSTONE_LINK) reporter_.note(Concern::multibody, &source);
  body.kind = kind_of(link.body);
  if (body.kind == Kind::kinematic) kinematic_.push_back(slot);
  if (!teleport(state_, link, body, source.getWorldTransform())) set_aside(slot);
  state_.activate(slot);
  if (body.kind == Kind::fixed) prepare_scenery(slot);
  source.setInterpolationWorldTransform(source.getWorldTransform());
  if (link.body != nullptr && link.body->getMotionState() != nullptr) {
    link.body->getMotionState()->getWorldTransform(link.motion_state);
  }
}

/// A level's boxes get their colliders as it loads, which spares its first step. Larger shapes
/// wait, so that all their instances can share one.
void Objects::prepare_scenery(int slot) {
  Link& link = links_[slot];
  if (link.source->getCollisionShape()->getShapeType() != BOX_SHAPE_PROXYTYPE) return;
  Body& body = state_.bodies[slot];
  link.shape = ShapeSignature::of(*link.source->getCollisionShape());
  body.reshaped = true;
  const int last = std::exchange(last_scenery_, slot);
  if (last >= 0 && last != slot && links_[last].shape == link.shape &&
      !state_.bodies[last].is_dynamic()) {
    body.collider = state_.bodies[last].collider;
  } else {
    build_collider(slot);
  }
}

void Objects::remove(int slot) {
  Body& body = state_.bodies[slot];
  if (body.kind == Kind::kinematic) std::erase(kinematic_, slot);
  if (body.is_carried) std::erase(carried_sleepers_, slot);
  // Its pairs must not wake it on its way out.
  body.kind = Kind::fixed;
  state_.remove_body(slot);
  links_.remove(slot);
  may_change_[slot] = 0;
}

void Objects::note_change(int slot) {
  may_change_[slot] = 1;
  links_[slot].is_resting = false;
}

void Objects::forget_contacts(int slot) {
  note_change(slot);
  state_.bodies[slot].reshaped = state_.bodies[slot].changed = true;
}

void Objects::forget_shapes() {
  for (int slot = 0; slot < links_.size(); ++slot) {
    links_[slot].shape = {};
    if (links_[slot].source != nullptr) note_change(slot);
  }
}

void Objects::forget_all() {
  forget_shapes();
  for (int slot = 0; slot < links_.size(); ++slot) {
    Link& link = links_[slot];
    if (link.source != nullptr) teleport(state_, link, state_.bodies[slot], link.transform);
  }
}

/// The one comparison that a resting object costs. What it leaves out of a sleeper, such as an edit
/// within its shape, is read when that wakes.
bool Objects::is_unchanged(const Link& link) const {
  const btCollisionObject& source = *link.source;
  const auto stays = [&] {
    return source.getActivationState() == ISLAND_SLEEPING &&
           source.getCollisionFlags() == link.flags &&
           has_collision_rule(source) == link.has_rule &&
           source.getCollisionShape() == link.shape.shape &&
           same(source.getWorldTransform(), link.transform);
  };
  if (!link.is_resting || !stays()) return false;
  if (link.inverse_mass == 0) {
    const btBroadphaseProxy& proxy = *source.getBroadphaseHandle();
    return proxy.m_collisionFilterGroup == link.group && proxy.m_collisionFilterMask == link.mask &&
           ShapeSignature::of(*source.getCollisionShape()) == link.shape &&
           !source.hasAnisotropicFriction();
  }
  const btRigidBody& body = *link.body;
  return velocity_of(body).is_zero() && force_on(body).is_zero() &&
         body.getInvMass() == link.inverse_mass && same(body.getGravity(), link.gravity);
}

void Objects::read_traits(Link& link, Body& body) {
  const btCollisionObject& source = *link.source;
  link.flags = source.getCollisionFlags();
  link.has_rule = has_collision_rule(source);
  link.is_watched =
      link.is_ghost || body.kind == Kind::kinematic || (link.body == nullptr && source.isActive());
  if (body.sensor == source.hasContactResponse()) {
    body.sensor = !body.sensor;
    body.changed = true;
  }
  body.filters = link.has_rule && ignores_some_objects(source);
  body.vetoes = link.has_rule && !body.filters;
  body.has_surface = source.hasAnisotropicFriction() ||
                     (link.flags & btCollisionObject::CF_HAS_CONTACT_STIFFNESS_DAMPING) != 0;
  if (source.hasAnisotropicFriction(btCollisionObject::CF_ANISOTROPIC_ROLLING_FRICTION)) {
    reporter_.note(Concern::rolling_direction, &source);
  }
}

/// Returns whether its place is sane.
bool Objects::read_kind(Link& link, Body& body, Kind kind) {
  body.kind = kind;
  body.awake = body.is_carried = false;
  body.velocity = {};
  link.inverse_mass = 0;
  link.belt = {};
  // A body that has just been flagged kinematic moves on from where it was last seen.
  const btTransform place =
      kind == Kind::kinematic ? link.transform : link.source->getWorldTransform();
  link.source->setInterpolationWorldTransform(place);
  if (kind == Kind::kinematic) read_motion_state(state_, link);
  return teleport(state_, link, body, place);
}

Objects::Note Objects::read_object(int slot, double time_left) {
  Link& link = links_[slot];
  btCollisionObject& source = *link.source;
  Body& body = state_.bodies[slot];
  Note note{slot};
  const Kind kind = kind_of(link.body);
  const btBroadphaseProxy& proxy = *source.getBroadphaseHandle();
  const bool has_new_filter = std::exchange(link.group, proxy.m_collisionFilterGroup) != link.group;
  if (std::exchange(link.mask, proxy.m_collisionFilterMask) != link.mask || has_new_filter) {
    body.reshaped = body.changed = true;
  }
  const ShapeSignature shape = ShapeSignature::of(*source.getCollisionShape());
  if (shape != link.shape || kind != body.kind) {
    // A shape that was only edited keeps its contacts.
    body.reshaped |= shape.shape != link.shape.shape || shape.type != link.shape.type ||
                     shape.parts != link.shape.parts || kind != body.kind;
    link.shape = shape;
    note.has_new_shape = body.changed = true;
  }
  bool is_finite = kind == body.kind || read_kind(link, body, kind);
  read_traits(link, body);
  may_change_[slot] = static_cast<char>(!source.isStaticObject() || source.isKinematicObject() ||
                                        source.isActive());

  const Vec3 before = body.pose.origin;
  if (kind == Kind::kinematic) {
    read_kinematic(state_, link, body, time_left);
  } else if (!same(source.getWorldTransform(), link.transform)) {
    is_finite = teleport(state_, link, body, source.getWorldTransform());
  }
  if (link.is_ghost && body.changed) {
    body.watch_margin = watch_margin(link, distance(before, body.pose.origin));
  }
  if (kind == Kind::dynamic) note.request = read_dynamic(state_, link, body);
  if (!is_finite) note.request = Request::set_aside;
  // The end of a frame clears only the forces of awake bodies.
  if (link.body != nullptr && kind != Kind::dynamic) link.body->clearForces();
  if (body.is_simulated()) {
    links_.copy_coating(slot);
  } else {
    links_.forget_coating(slot);
  }
  link.is_resting = kind != Kind::kinematic && !body.awake && !body.is_carried;
  return note;
}

/// As Bullet does with a body whose numbers have overflowed.
void Objects::set_aside(int slot) {
  Body& body = state_.bodies[slot];
  links_[slot].source->forceActivationState(DISABLE_SIMULATION);
  reporter_.note(Concern::not_finite, links_[slot].source);
  std::erase(kinematic_, slot);
  body.kind = Kind::fixed;
  body.awake = body.is_carried = false;
  body.changed = true;
  body.stop();
}

void Objects::build_collider(int slot) {
  const Link& link = links_[slot];
  Body& body = state_.bodies[slot];
  body.collider = std::make_shared<Collider>(make_collider(
      *link.shape.shape,
      {.dynamic = body.is_dynamic(),
       .ignored_margin = state_.fixes.exact_surfaces ? state_.settings.ignored_margin : 0,
       .unit = state_.settings.length_unit,
       .on_distance_field = [&] { reporter_.note(Concern::distance_field, link.source); }}));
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
  state_.workers.each(distinct.size(), shapes_per_chunk,
                      [&](int i) { build_collider(distinct[i]); });
  for (const int slot : slots) {
    state_.bodies[slot].collider = state_.bodies[maker_of(slot).first->second].collider;
  }
  for (const int slot : slots) {
    if (!state_.bodies[slot].reshaped) state_.renew_pairs(slot);
  }
}

void Objects::read_motion_states() {
  for (const int slot : kinematic_) {
    if (links_[slot].body->isKinematicObject()) read_motion_state(state_, links_[slot]);
  }
}

void Objects::prefetch_object(int later, int sooner) const {
  prefetch<256>(links_[later]);
  const Link& link = links_[sooner];
  if (link.body == nullptr) return;
  prefetch<640>(*link.body);
  if (link.is_resting) return;
  prefetch(link);
  prefetch<512>(state_.bodies[sooner]);
}

template <class Work>
void Objects::each_active(int chunk, const Work& work) {
  const std::vector<int>& active = state_.active;
  state_.workers.each(active.size(), chunk, [&](std::size_t i) {
    if (i + 4 < active.size()) prefetch_object(active[i + 4], active[i + 2]);
    work(active[i]);
  });
}

void Objects::read(double time_left, bool static_objects_too) {
  const auto notes = state_.workers.collect<Note>(
      links_.size(), 4 * objects_per_chunk, [&](int slot, std::vector<Note>& found) {
        if (may_change_[slot] == 0 && (!static_objects_too || links_[slot].source == nullptr))
          return;
        if (slot + 8 < links_.size()) prefetch_object(slot + 8, slot + 4);
        if (is_unchanged(links_[slot])) return;
        const Note note = read_object(slot, time_left);
        const Body& body = state_.bodies[slot];
        if (note.request != Request::none || body.changed || body.is_carried ||
            (body.awake && !body.is_listed) || (body.vetoes && !state_.has_had_vetoing_body)) {
          found.push_back(note);
        }
      });
  std::vector<int> reshaped;
  carried_sleepers_.clear();
  std::erase_if(kinematic_, [&](int slot) { return state_.bodies[slot].kind != Kind::kinematic; });
  for (const auto& [slot, request, has_new_shape] : notes) {
    const Body& body = state_.bodies[slot];
    if (request == Request::set_aside) set_aside(slot);
    if (!body.is_dynamic() && body.sleeping_island >= 0) leave_sleeping_island(state_, slot);
    if (has_new_shape) reshaped.push_back(slot);
    if (body.kind == Kind::kinematic) {
      state_.has_had_kinematic_body = true;
      if (has_new_shape && std::ranges::count(kinematic_, slot) == 0) kinematic_.push_back(slot);
    }
    state_.has_had_vetoing_body |= body.vetoes;
    if (request == Request::sleep) put_to_sleep(state_, slot);
    if (body.is_carried && !body.awake) carried_sleepers_.push_back(slot);
    if (body.changed || body.awake) state_.activate(slot);
  }
  build_colliders(reshaped);
  for (const Note& note : notes) {
    if (note.request == Request::wake) wake(state_, note.slot);
  }
}

void Objects::read_late_pushes() {
  state_.workers.each(state_.active.size(), 8 * objects_per_chunk, [&](int i) {
    const int slot = state_.active[i];
    if (state_.is_simulated(slot))
      detail::read_late_pushes(state_, links_[slot], state_.bodies[slot]);
  });
}

void Objects::write_velocities() {
  state_.workers.each(state_.active.size(), 2 * objects_per_chunk, [&](int i) {
    const int slot = state_.active[i];
    if (state_.is_simulated(slot)) write_velocity(state_, links_[slot], state_.bodies[slot]);
  });
}

void Objects::write_box(int slot) {
  const btCollisionObject* source = links_[slot].source;
  if (source == nullptr) return;
  btBroadphaseProxy& proxy = *links_[slot].source->getBroadphaseHandle();
  source->getCollisionShape()->getAabb(source->getWorldTransform(), proxy.m_aabbMin,
                                       proxy.m_aabbMax);
  const btVector3 margin = to_bullet(Vec3(0.02));  // As Bullet's own world adds.
  proxy.m_aabbMin -= margin;
  proxy.m_aabbMax += margin;
}

void Objects::write_poses(bool is_last_of_frame) {
  each_active(objects_per_chunk, [&](int slot) {
    const Body& body = state_.bodies[slot];
    if (body.is_simulated()) {
      write_pose(state_, links_[slot], body);
    } else if (body.awake) {
      write_kinematic(state_, links_[slot], body, is_last_of_frame);
    }
    write_box(slot);
  });
}

void Objects::write_boxes() {
  state_.workers.each(state_.active.size(), objects_per_chunk,
                      [&](int i) { write_box(state_.active[i]); });
}

void Objects::drop_holding_pushes() {
  for (const int slot : carried_sleepers_) {
    const Body& body = state_.bodies[slot];
    if (!body.awake && body.is_carried) drop_holding_push(state_, links_[slot], body);
  }
}

void Objects::restore_kind(int slot, Kind kind) {
  if (std::exchange(state_.bodies[slot].kind, kind) == kind) return;
  std::erase(kinematic_, slot);
  if (kind == Kind::kinematic) kinematic_.push_back(slot);
  // The collider depends on the kind.
  links_[slot].shape = {};
}

void Objects::restored(int slot, bool may_change) {
  Link& link = links_[slot];
  Body& body = state_.bodies[slot];
  may_change_[slot] = static_cast<char>(may_change);
  link.is_resting = false;
  links_.forget_coating(slot);
  read_traits(link, body);
  body.has_surface = body.has_surface || !link.belt.is_zero();
  if (body.is_dynamic() && !body.awake) read_mass_and_forces(state_, link, body);
  state_.activate(slot);
}

void Objects::woke(int slot) {
  Link& link = links_[slot];
  Body& body = state_.bodies[slot];
  link.source->setActivationState(ACTIVE_TAG);
  link.source->setDeactivationTime(0);
  link.is_resting = link.was_lifted = link.is_held = body.is_carried = false;
  link.holding_push = {};
}

void Objects::fell_asleep(int slot) {
  Link& link = links_[slot];
  Body& body = state_.bodies[slot];
  links_.forget_coating(slot);
  link.velocity = link.short_frames = {};
  link.has_weight = false;
  link.lift = Vec3(0);
  set_velocity(*link.body, {});
  link.body->clearForces();
  link.body->setInterpolationLinearVelocity({0, 0, 0});
  link.body->setInterpolationAngularVelocity({0, 0, 0});
  link.body->setActivationState(ISLAND_SLEEPING);
  // Whatever wakes it in the middle of a step finds it under gravity alone.
  read_mass_and_forces(state_, link, body);
  if (body.is_carried) carried_sleepers_.push_back(slot);
}

}  // namespace impactlab::robust::detail
