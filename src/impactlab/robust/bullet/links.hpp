#pragma once

#include <BulletDynamics/Dynamics/btRigidBody.h>

#include <optional>
#include <span>
#include <vector>

#include "impactlab/robust/bullet/convert.hpp"
#include "impactlab/robust/bullet/shapes.hpp"

namespace impactlab::robust::detail {

/// Bullet's own comparison includes the unused fourth element.
inline bool same(const btVector3& a, const btVector3& b) {
  return a.x() == b.x() && a.y() == b.y() && a.z() == b.z();
}

inline bool same(const btTransform& a, const btTransform& b) {
  return same(a.getOrigin(), b.getOrigin()) && same(a.getBasis()[0], b.getBasis()[0]) &&
         same(a.getBasis()[1], b.getBasis()[1]) && same(a.getBasis()[2], b.getBasis()[2]);
}

/// A velocity, or a force and a torque, in the game's units and precision.
struct GameTwist {
  btVector3 linear{0, 0, 0};
  btVector3 angular{0, 0, 0};

  bool is_zero() const { return linear.isZero() && angular.isZero(); }
  bool operator==(const GameTwist& other) const {
    return same(linear, other.linear) && same(angular, other.angular);
  }
  Twist as_velocity(double unit) const { return {from_bullet(linear, unit), from_bullet(angular)}; }
  Twist as_force(double unit) const {
    return {from_bullet(linear, unit), from_bullet(angular, square(unit))};
  }
};

inline GameTwist velocity_of(const btRigidBody& body) {
  return {body.getLinearVelocity(), body.getAngularVelocity()};
}

inline GameTwist force_on(const btRigidBody& body) {
  return {body.getTotalForce(), body.getTotalTorque()};
}

inline void set_velocity(btRigidBody& body, const GameTwist& velocity) {
  body.setLinearVelocity(velocity.linear);
  body.setAngularVelocity(velocity.angular);
}

/// One of the game's objects, and what it held when we last looked.
struct Link {
  btCollisionObject* source = nullptr;  ///< Null in a free slot.
  btRigidBody* body = nullptr;          ///< Null for ghosts and plain collision objects.
  bool is_ghost = false;
  bool is_watched = false;  ///< See `Host::watches`.
  bool is_resting = false;  ///< Asleep or static, so that a glance shows whether it has changed.
  bool has_rule = false;    ///< It ignores some objects, by a list or by its own code.
  int flags = 0;
  int group = 0;
  int mask = 0;
  btScalar inverse_mass = 0;
  ShapeSignature shape;
  btTransform transform = btTransform::getIdentity();
  btVector3 gravity{0, 0, 0};
  GameTwist velocity;

  // Of a dynamic body.
  GameTwist force;
  GameTwist short_frames;   ///< What frames that took no step add to that force.
  bool has_weight = false;  ///< Bullet's sum of its forces includes gravity.
  bool was_lifted = false;  ///< In the last step.
  bool is_held = false;     ///< It sleeps, and has had its `holding_push` since the last step.
  Vec3 lift{0};             ///< The acceleration that stands for this step's upward push.
  GameTwist holding_push;

  // Of a kinematic body.
  btTransform motion_state = btTransform::getIdentity();
  GameTwist belt;  ///< The velocity that it claims while it stays.
  Vec3 pace{0};    ///< How fast it last seemed to move, teleports included.
};

/// What each of a body's pairs asks of it in every step.
struct Coating {
  btScalar friction;
  btScalar restitution;
  btScalar rolling_friction;
  btScalar spinning_friction;
  int group;
  int mask;

  static Coating of(const btCollisionObject& object) {
    const btBroadphaseProxy& proxy = *object.getBroadphaseHandle();
    return {object.getFriction(),         object.getRestitution(),
            object.getRollingFriction(),  object.getSpinningFriction(),
            proxy.m_collisionFilterGroup, proxy.m_collisionFilterMask};
  }
};

/// The links of a world, by slot.
class Links {
 public:
  Link& operator[](int slot) { return links_[slot]; }
  const Link& operator[](int slot) const { return links_[slot]; }
  int size() const { return static_cast<int>(links_.size()); }

  /// That of an awake body is copied when it is read, to spare a heap many trips to memory.
  Coating coating(int slot) const {
    return coatings_[slot] ? *coatings_[slot] : Coating::of(*links_[slot].source);
  }
  void copy_coating(int slot) { coatings_[slot] = Coating::of(*links_[slot].source); }
  void forget_coating(int slot) { coatings_[slot].reset(); }

  /// The slot of an object, or -1 if it is not in this world.
  int slot_of(const btCollisionObject& source) const {
    const int index = source.getWorldArrayIndex();
    const bool is_ours =
        index >= 0 && index < std::ssize(slots_) && links_[slots_[index]].source == &source;
    return is_ours ? slots_[index] : -1;
  }
  int slot_of(const btBroadphaseProxy& proxy) const {
    return slot_of(*static_cast<const btCollisionObject*>(proxy.m_clientObject));
  }

  /// Call after Bullet has listed the object.
  Link& add(int slot, btCollisionObject& source) {
    if (slot >= size()) links_.resize(slot + 1);
    coatings_.resize(links_.size());
    slots_.push_back(slot);
    return links_[slot] = {.source = &source, .body = btRigidBody::upcast(&source)};
  }

  /// Call before Bullet puts its last object in this one's place.
  void remove(int slot) {
    slots_[links_[slot].source->getWorldArrayIndex()] = slots_.back();
    slots_.pop_back();
    links_[slot] = {};
    forget_coating(slot);
  }

 private:
  std::vector<Link> links_;
  std::vector<std::optional<Coating>> coatings_;
  std::vector<int> slots_;  ///< By place in Bullet's array of objects.
};

/// Slots whose bodies have moved since something was last brought up to date.
class MovedSlots {
 public:
  void add(std::span<const int> slots) {
    for (const int slot : slots) {
      if (slot >= std::ssize(is_listed_)) is_listed_.resize(slot + 1);
      if (std::exchange(is_listed_[slot], 1) == 0) slots_.push_back(slot);
    }
  }
  bool contains(int slot) const { return slot < std::ssize(is_listed_) && is_listed_[slot] != 0; }
  std::span<const int> all() const { return slots_; }
  void clear() {
    for (const int slot : slots_) is_listed_[slot] = 0;
    slots_.clear();
  }

 private:
  std::vector<int> slots_;
  std::vector<char> is_listed_;
};

}  // namespace impactlab::robust::detail
