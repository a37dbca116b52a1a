#pragma once

#include "impactlab/robust/bullet/constraints.hpp"
#include "impactlab/robust/core/saved_fields.hpp"

// The records of a saved state. In them a body or a joint is named by its rank: its place in the
// order of adding.

namespace impactlab::robust::detail {

void fields(auto& archive, btVector3& vector) {
  archive.bytes(vector.m_floats, 3 * sizeof(btScalar));
}

void fields(auto& archive, btTransform& transform) {
  btMatrix3x3& basis = transform.getBasis();
  archive(basis[0], basis[1], basis[2], transform.getOrigin());
}

void fields(auto& archive, GameTwist& twist) {
  archive(twist.linear, twist.angular);
}

/// A value that is seldom other than `usual` is saved only when it is.
template <class Value>
void seldom(auto& archive, Value& value, const Value& usual, bool is_usual) {
  archive(is_usual);
  if (!is_usual) {
    archive(value);
  } else if (archive.reads) {
    value = usual;
  }
}

template <class Value>
void seldom(auto& archive, Value& value, const Value& usual = {}) {
  seldom(archive, value, usual, value == usual);
}

struct SavedBody {
  // As Bullet's object has them.
  btTransform transform;
  btTransform interpolation;
  GameTwist velocity;
  GameTwist interpolation_velocity;
  GameTwist force;
  int activation = 0;
  btScalar deactivation_time = 0;

  // As its link has them.
  btTransform seen_transform;
  btTransform motion_state;
  GameTwist seen_velocity;
  GameTwist short_frames;
  GameTwist holding_push;
  GameTwist belt;
  Vec3 pace{0};
  bool was_lifted = false;
  bool is_held = false;
  bool may_change = false;

  // As the engine has them.
  Kind kind = Kind::fixed;
  bool awake = false;
  bool changed = false;
  bool reshaped = false;
  bool is_carried = false;
  bool supported = false;
  bool has_contact = false;
  Vec3 position{0};
  Quat rotation{1, 0, 0, 0};
  Twist own_velocity;
  Aabb fat;
  Body::Checked checked;
  Body::Checked stirred;
  Rest rest;
  double watch_margin = 0;
  double direct_time = 0;
  double frequency = 0;
  int island = -1;  ///< The rank of the first body that it sleeps with.
  int place = 0;    ///< Among those.
};

void fields(auto& archive, SavedBody& body) {
  archive(body.transform, body.activation, body.deactivation_time, body.may_change, body.awake,
          body.changed, body.reshaped, body.position, body.rotation, body.fat, body.checked,
          body.stirred, body.watch_margin);
  archive.ranged(body.kind, Kind::fixed, Kind::dynamic);
  const auto near = [&](btTransform& other) {
    seldom(archive, other, body.transform, !archive.reads && same(other, body.transform));
  };
  near(body.interpolation);
  near(body.seen_transform);
  seldom(archive, body.velocity);
  seldom(archive, body.seen_velocity, body.velocity);
  seldom(archive, body.interpolation_velocity, body.velocity);
  seldom(archive, body.force);
  if (body.kind == Kind::fixed) return;
  archive(body.own_velocity);
  if (body.kind == Kind::kinematic) return archive(body.motion_state, body.belt, body.pace);
  seldom(archive, body.short_frames);
  seldom(archive, body.holding_push);
  archive(body.was_lifted, body.is_held, body.is_carried, body.supported, body.has_contact,
          body.rest, body.direct_time, body.frequency, body.island, body.place);
}

struct SavedJoint {
  Constraints::Condition condition = Constraints::Condition::whole;
  bool is_enabled = false;
  bool is_dragged = false;
  double still_time = 0;
  btScalar applied_impulse = 0;
  int a = -1;  ///< Both are -1 unless it is in force.
  int b = -1;
  int place_a = 0;  ///< In each body's list of joints.
  int place_b = 0;
  JointDefinition definition;
  JointMemory memory;
  LoadHistory history;
};

void fields(auto& archive, SavedJoint& joint) {
  archive.ranged(joint.condition, Constraints::Condition::whole, Constraints::Condition::gone);
  archive(joint.is_enabled, joint.is_dragged, joint.still_time, joint.applied_impulse, joint.a,
          joint.b, joint.place_a, joint.place_b, joint.definition, joint.memory,
          joint.history.samples);
}

/// What a saved pair has besides its own fields.
struct PairHead {
  int a = 0;
  int b = 0;
  int link_a = 0;
  int link_b = 0;
  PairStatus status = PairStatus::loose;
};

void fields(auto& archive, PairHead& head) {
  archive(head.a, head.b, head.link_a, head.link_b);
  archive.ranged(head.status, PairStatus::dormant, PairStatus::connects);
}

}  // namespace impactlab::robust::detail
