#include "impactlab/fracture/world/load_reader.hpp"

#include <BulletCollision/CollisionShapes/btCollisionShape.h>
#include <BulletCollision/NarrowPhaseCollision/btPersistentManifold.h>

#include <algorithm>
#include <utility>

#include "impactlab/fracture/world/joints.hpp"

namespace impactlab::fracture::detail {
namespace {

/// Bodies that meet slower than this only press on each other, in m/s.
constexpr double least_hit_speed = 0.25;
/// For this long, in seconds, a new part grinding on its own kin is still the break that made it.
constexpr double parting_time = 0.15;
constexpr double same_side = 0.9;

struct WorldAccess : btDiscreteDynamicsWorld {
  static auto moving_bodies() { return &WorldAccess::m_nonStaticRigidBodies; }
};

bool is_awake(const btCollisionObject& object) {
  return object.isActive() && (!object.isStaticObject() || object.isKinematicObject());
}

/// Whether loads that last can harm it.
bool bears_loads(const RigidPart* part) {
  return part != nullptr && (!part->lattice.bonds.empty() || part->structure->members.size() > 1);
}

/// What has come to rest on a part is read for long enough to be judged at its full weight.
bool is_watched(const RigidPart& part) {
  return part.structure->is_stirred ||
         (bears_loads(&part) && part.structure->quiet_for < 2 * load_time);
}

/// Adds to the patch of the same source and side, or else makes one.
void merge(std::vector<Patch>& patches, const Patch& patch) {
  const auto same = std::ranges::find_if(patches, [&](const Patch& other) {
    return other.source == patch.source &&
           (patch.normal == Vec3(0) || dot(other.normal, patch.normal) > same_side);
  });
  if (same == patches.end()) return patches.push_back(patch);
  same->region.add(patch.region);
  same->on_source.add(patch.on_source);
  same->load += patch.load;
}

/// What a joint applies to the body of one side, in the world and about its origin. Bullet may
/// leave out or scale the feedback on a static body, so that comes from the other side.
Wrench wrench_on(btTypedConstraint& joint, const btJointFeedback& feedback, int side, double unit) {
  const int known = body_on(joint, side).getInvMass() > 0 ? side : 1 - side;
  Wrench wrench = Wrench::at(
      to_si(body_on(joint, known).getCenterOfMassPosition(), unit),
      to_si(known == 0 ? feedback.m_appliedForceBodyA : feedback.m_appliedForceBodyB, unit));
  wrench.torque += to_si(known == 0 ? feedback.m_appliedTorqueBodyA : feedback.m_appliedTorqueBodyB,
                         unit * unit);
  return wrench * (known == side ? 1 : -1);
}

double inverse_mass_at(const btCollisionObject& object, const btVector3& point,
                       const btVector3& normal) {
  const btRigidBody* body = btRigidBody::upcast(&object);
  return body != nullptr && body->getInvMass() > 0 ? body->computeImpulseDenominator(point, normal)
                                                   : 0;
}

btVector3 velocity_now(const btCollisionObject& object, const btVector3& arm) {
  const btRigidBody* body = btRigidBody::upcast(&object);
  return body != nullptr ? body->getVelocityInLocalPoint(arm) : btVector3(0, 0, 0);
}

/// The mean side of its box, or of its volume's cube for a part.
double size_of(const btCollisionObject& object, const RigidPart* part, double unit) {
  if (part != nullptr) return part->size();
  if (object.isStaticOrKinematicObject()) return 1e3;
  btVector3 low;
  btVector3 high;
  object.getCollisionShape()->getAabb(btTransform::getIdentity(), low, high);
  const Vec3 sides = to_si(high - low, unit);
  return std::cbrt(sides.x * sides.y * sides.z);
}

}  // namespace

void LoadReader::before_step() {
  ++step_;

  joints_.clear();
  btDiscreteDynamicsWorld& world = parts_.world;
  if (parts_.all().empty()) return;
  motions_.resize(world.getNumCollisionObjects());
  const auto& bodies = world.*WorldAccess::moving_bodies();
  for (int i = 0; i < bodies.size(); ++i) {
    const btRigidBody& body = *bodies[i];
    if (!body.isActive()) continue;

    motions_[body.getWorldArrayIndex()] = {
        &body,
        {to_si(body.getLinearVelocity(), parts_.unit), to_si(body.getAngularVelocity())},
        step_};
  }

  auto earlier = std::exchange(feedbacks_, {});
  for (int i = 0; i < world.getNumConstraints(); ++i) {
    btTypedConstraint* joint = world.getConstraint(i);
    if (!bears_loads(parts_.find(&joint->getRigidBodyA())) &&
        !bears_loads(parts_.find(&joint->getRigidBodyB())))
      continue;
    joints_.push_back(joint);
    if (joint->getJointFeedback() != nullptr) continue;
    auto known = earlier.extract(joint);
    joint->setJointFeedback(
        (feedbacks_[joint] = known ? std::move(known.mapped()) : zero_feedback()).get());
  }
}

const LoadReader::Motion* LoadReader::motion_of(const btCollisionObject& object) const {
  const auto index = static_cast<std::size_t>(object.getWorldArrayIndex());
  return index < motions_.size() && motions_[index].object == &object ? &motions_[index] : nullptr;
}

Vec3 LoadReader::velocity_before(const btCollisionObject& object, const btVector3& arm) const {
  if (object.isKinematicObject()) return to_si(velocity_now(object, arm), parts_.unit);
  const Motion* motion = motion_of(object);
  return motion != nullptr && motion->step == step_ ? motion->before.at(to_si(arm, parts_.unit))
                                                    : Vec3(0);
}

/// Spares a world whose breakables stand apart the reading of its contacts.
bool LoadReader::is_anything_near(double length) const {
  constexpr std::size_t most_boxes = 16;
  const auto box_of = [](const btCollisionObject& object) {
    return Aabb{to_si(object.getBroadphaseHandle()->m_aabbMin),
                to_si(object.getBroadphaseHandle()->m_aabbMax)};
  };
  std::vector<Aabb> boxes;
  for (const auto& part : parts_.all()) {
    if (is_awake(*part->body())) return true;
    if (boxes.size() < most_boxes) boxes.emplace_back();
    boxes.back().add(box_of(*part->body()));
  }
  const auto& bodies = parts_.world.*WorldAccess::moving_bodies();
  for (int i = 0; i < bodies.size(); ++i) {
    const btRigidBody& body = *bodies[i];
    if (!body.isActive()) continue;
    const Aabb box = box_of(body);
    const double stride = body.getLinearVelocity().length() * length;
    if (std::ranges::any_of(boxes, [&](const Aabb& each) { return each.overlaps(box, stride); }))
      return true;
  }
  return false;
}

void LoadReader::read_manifold(const btPersistentManifold& manifold, RigidPart& part, int side,
                               double length) {
  const btCollisionObject& other = side == 0 ? *manifold.getBody1() : *manifold.getBody0();
  if (!other.hasContactResponse()) return;
  if (const RigidPart* kin = parts_.find(&other); kin != nullptr &&
                                                  kin->breakable == part.breakable &&
                                                  std::min(kin->age, part.age) < parting_time)
    return;
  const double unit = parts_.unit;
  double scale = side == 0 ? unit : -unit;
  if (is_awake(other) || is_awake(*part.body())) {
    part.structure->is_stirred = true;
  } else if (!bears_loads(&part)) {
    return;
  } else if (const Motion* last = motion_of(other); last != nullptr && last->length > 0) {
    // A sleeping contact has the impulse of its last step.
    scale *= length / last->length;
  }
  const Pose into_asset = to_si(part.asset_in_body(), unit).inverse();
  const Mat3 basis = part.place().basis;
  for (int i = 0; i < manifold.getNumContacts(); ++i) {
    const btManifoldPoint& contact = manifold.getContactPoint(i);
    if (!(contact.m_appliedImpulse > 0)) continue;
    const btVector3 impulse = contact.m_normalWorldOnB * contact.m_appliedImpulse +
                              contact.m_lateralFrictionDir1 * contact.m_appliedImpulseLateral1 +
                              contact.m_lateralFrictionDir2 * contact.m_appliedImpulseLateral2;
    const Vec3 point =
        into_asset(to_si(side == 0 ? contact.m_localPointA : contact.m_localPointB, unit));
    const Vec3 on_other = to_si(side == 0 ? contact.m_localPointB : contact.m_localPointA, unit);
    merge(part.touches, {&other,
                         to_si(contact.m_normalWorldOnB, side == 0 ? 1 : -1) * basis,
                         {point, point},
                         Wrench::at(point, to_si(impulse, scale) * basis),
                         {on_other, on_other}});
  }
}

std::optional<Hit> LoadReader::as_hit(RigidPart& part, const Patch& patch) const {
  const double unit = parts_.unit;
  // Manifolds hold their objects as constant, though the world changes them.
  auto& other = *static_cast<btCollisionObject*>(const_cast<void*>(patch.source));
  const btRigidBody& body = *part.body();
  const Pose place = part.place();
  const Vec3 normal = place.basis * patch.normal;
  const btVector3 arm = to_game(place.basis * (patch.region.center() - part.center()), unit);
  const btVector3 other_arm = hitter_arm(part, patch, other);
  const Vec3 approach = velocity_before(other, other_arm) - velocity_before(body, arm);
  const double speed = dot(approach, normal);
  if (speed < least_hit_speed) return std::nullopt;

  const double inverse_mass =
      inverse_mass_at(body, body.getCenterOfMassPosition() + arm, to_game(normal)) +
      inverse_mass_at(other, other.getWorldTransform().getOrigin() + other_arm, to_game(normal));
  const double impulse = dot(patch.load.force, patch.normal);
  const double closing =
      dot(to_si(velocity_now(other, other_arm) - velocity_now(body, arm), unit), normal);
  // A contact that only grazed has not begun to stop anything.
  const bool goes_on = closing > 0 && closing < 0.8 * speed && inverse_mass > 0 && impulse > 0;
  double completion = goes_on ? 1 + closing / (inverse_mass * impulse) : 1;
  // Any more than a full rebound is a wedge, or the weight of what lies behind.
  if (inverse_mass > 0 && impulse > 0)
    completion = std::min(completion, 2 * speed / (inverse_mass * impulse));
  const RigidPart* breakable = parts_.find(&other);
  const Motion* motion = motion_of(other);
  const bool is_known = breakable == nullptr && motion != nullptr && motion->step == step_;
  return Hit{.part = &part,
             .patch = patch,
             .completion = completion,
             .hitter = &other,
             .speed = speed,
             .strongest = breakable != nullptr
                              ? breakable->piece_tension() * std::pow(breakable->size(), 2)
                              : infinity,
             .full_speed = length(approach),
             .size = size_of(other, breakable, unit),
             .motion_before = is_known ? std::optional(motion->before) : std::nullopt};
}

void LoadReader::read_joints(double length) {
  const auto is_weld = [&](btTypedConstraint* joint) {
    const RigidPart* owner = parts_.find(&joint->getRigidBodyA());
    return owner != nullptr && std::ranges::any_of(owner->welds, [&](const Weld& weld) {
             return weld.joint.get() == joint;
           });
  };
  for (btTypedConstraint* joint : joints_) {
    const btJointFeedback* feedback = joint->getJointFeedback();
    if (feedbacks_.contains(joint)) joint->setJointFeedback(nullptr);
    if (!joint->isEnabled() || feedback == nullptr) continue;
    for (int side = 0; side < 2; ++side) {
      RigidPart* part = parts_.find(&body_on(*joint, side));
      if (!bears_loads(part)) continue;
      part->structure->is_stirred |= is_awake(body_on(*joint, 1 - side));
      if (is_weld(joint)) continue;
      const Vec3 pivot = to_si(part->asset_in_body().invXform(pivot_on(*joint, side)), parts_.unit);
      part->touches.push_back(
          {joint,
           Vec3(0),
           {pivot, pivot},
           wrench_on(*joint, *feedback, side, parts_.unit).placed(part->place().inverse()) *
               length});
    }
  }
}

void LoadReader::read_welds(RigidPart& part, double length) const {
  Structure& structure = *part.structure;
  for (const Weld& weld : part.welds) {
    if (!is_dynamic_mount(part.lattice.mounts[weld.mount])) continue;
    structure.graph();
    structure.weld_impulses[structure.members[part.member].mount_nodes[weld.mount]] +=
        wrench_on(*weld.joint, *weld.feedback, 0, parts_.unit).placed(structure.place().inverse()) *
        length;
  }
}

std::vector<Hit> LoadReader::after_step(double length) {
  for (const auto& part : parts_.all()) part->structure->is_stirred = false;
  for (const auto& part : parts_.all()) part->structure->is_stirred |= is_awake(*part->body());
  for (Motion& motion : motions_) {
    if (motion.step == step_) motion.length = length;
  }
  read_joints(length);
  const bool is_pulled =
      std::ranges::any_of(parts_.all(), [](const auto& part) { return is_watched(*part); });
  if (is_pulled || (!parts_.all().empty() && is_anything_near(length))) {
    btDispatcher& dispatcher = *parts_.world.getDispatcher();
    for (int i = 0, count = dispatcher.getNumManifolds(); i < count; ++i) {
      const btPersistentManifold& manifold = *dispatcher.getManifoldByIndexInternal(i);
      for (int side = 0; side < 2; ++side) {
        RigidPart* part = parts_.find(side == 0 ? manifold.getBody0() : manifold.getBody1());
        if (part != nullptr && (part->may_break() || bears_loads(part)))
          read_manifold(manifold, *part, side, length);
      }
    }
  }

  std::vector<Hit> hits;
  for (const auto& part : parts_.all()) {
    Structure& structure = *part->structure;
    if (is_watched(*part)) {
      if (part->member == 0 && bears_loads(part.get())) structure.pressed_for += length;
      read_welds(*part, length);
      for (const Patch& patch : part->touches) {
        if (auto hit = patch.normal != Vec3(0) ? as_hit(*part, patch) : std::nullopt) {
          hits.push_back(*hit);
        } else if (bears_loads(part.get())) {
          merge(part->pressed, patch);
        }
      }
    }
    part->touches.clear();
  }
  for (const auto& part : parts_.all()) {
    Structure& structure = *part->structure;
    if (part->member == 0)
      structure.quiet_for = structure.is_stirred ? 0 : structure.quiet_for + length;
  }
  return hits;
}

}  // namespace impactlab::fracture::detail
