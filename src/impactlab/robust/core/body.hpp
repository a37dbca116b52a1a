#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "impactlab/robust/collision/collider.hpp"
#include "impactlab/robust/core/path.hpp"

namespace impactlab::robust::detail {

struct Joint;

enum class Kind : unsigned char { fixed, kinematic, dynamic };

/// Where a body is at some moment, and how it moves.
struct BodyState {
  Pose pose;
  Quat rotation{1, 0, 0, 0};
  Twist velocity;

  void place(const Vec3& position, const Quat& orientation) {
    rotation = normalize(orientation);
    pose = {mat3_cast(rotation), position};
  }
};

/// What a body has done lately, by which it is judged to be at rest.
struct Rest {
  /// Where it was when it last moved too far, and how long ago.
  struct Anchor {
    Vec3 position{0};
    Quat rotation{1, 0, 0, 0};
    double time = 0;
  };

  Anchor tight;
  Anchor wide;
  double travel = 0;     ///< The length of its way since `wide` was set.
  double excursion = 0;  ///< The farthest that it has been from there.
  double still_time = 0;
  Vec3 haunt{0};  ///< Where it was when it last got anywhere, and how long ago.
  double haunt_time = 0;
};

/// The engine's copy of one of the game's objects. Its own state is that at the start of a step
/// until the solver has run, and then that at the end of its path.
struct Body : BodyState {
  /// One of the pairs that a body is in.
  struct PairLink {
    int other;
    int pair;
  };

  Kind kind = Kind::fixed;
  bool awake = false;        ///< For a kinematic body: moving.
  bool changed = false;      ///< Added, moved or edited by the game since the last step.
  bool reshaped = false;     ///< Its contacts are worthless.
  bool sensor = false;       ///< Reports contacts, but pushes nothing.
  bool filters = false;      ///< Ignores some other bodies.
  bool vetoes = false;       ///< Has a rule of its own for what it ignores.
  bool has_surface = false;  ///< Its contacts may need a `Surface`.
  bool is_carried = false;   ///< One of the game's actions holds it up, as wheels on rays do.
  bool supported = false;    ///< Something that does not move held it in the last step.
  bool has_contact = false;  ///< One of its own contacts bore a load in the last step.
  bool is_listed = false;    ///< In `State::active`.
  /// Counts up from 1 as bodies are added; 0 in a free slot. Whatever needs an order takes this
  /// one, which other bodies cannot change.
  std::uint64_t id = 0;
  std::shared_ptr<const Collider> collider;
  Vec3 acceleration{0};  ///< From gravity and the game's forces.
  Vec3 torque{0};

  /// A pose, and how far its surface may move from there before it needs another look.
  struct Checked {
    Vec3 position{0};
    Quat rotation{1, 0, 0, 0};
    double slack = 0;
  };
  Checked checked;  ///< Against its fat AABB. A negative slack says that it lacks pairs.
  Checked stirred;  ///< For its dormant pairs.

  double mass = 0;
  Vec3 inverse_mass{0};     ///< Along each world axis.
  Vec3 angular_factor{1};   ///< The root of Bullet's, as it counts on both sides of the inertia.
  double watch_margin = 0;  ///< Within which the game wants to know of its neighbours.
  Inertia inertia;
  double linear_damping = 0;  ///< The share of speed that a second takes away.
  double angular_damping = 0;

  std::vector<PairLink> pairs;
  std::vector<Joint*> joints;  ///< Those in force.
  int sleeping_island = -1;
  double direct_time = 0;  ///< For how much longer its island is solved directly.
  double frequency = 0;    ///< Of its geometric stiffness in the last slice, in rad/s.

  Path path;

  Rest rest;
  bool may_sleep = true;
  double linear_sleep_scale = 1;  ///< The game's thresholds, over Bullet's usual ones.
  double angular_sleep_scale = 1;

  bool exists() const { return id != 0; }
  bool is_dynamic() const { return kind == Kind::dynamic; }
  bool is_simulated() const { return awake && is_dynamic(); }
  bool flies() const { return is_simulated() && !supported && joints.empty(); }

  /// The matrix R for which R Rᵀ is the inverse inertia in world axes.
  Mat3 inverse_inertia_root(const Mat3& basis, const Vec3& inverse) const {
    const Vec3 root = sqrt(inverse);
    return {basis[0] * angular_factor * root.x, basis[1] * angular_factor * root.y,
            basis[2] * angular_factor * root.z};
  }

  Vec3 spin_from(const Vec3& angular_impulse) const {
    return pose.basis * ((angular_impulse * pose.basis) * inertia.inverse) * sign(angular_factor);
  }

  Pose pose_at(double time) const { return !awake || time >= path.end ? pose : path.pose_at(time); }

  /// Only once the solver has given it a path.
  BodyState state_at(double time) const {
    if (!awake) return *this;
    BodyState state;
    state.place(path.position_at(time), path.tumble.at(time - path.start));
    state.velocity = path.velocity_at(time, inertia, state.pose.basis);
    return state;
  }

  void move_to(double time) { static_cast<BodyState&>(*this) = state_at(time); }

  void stop() {
    velocity = {};
    path = Path::at_rest(pose.origin, rotation);
  }
};

}  // namespace impactlab::robust::detail
