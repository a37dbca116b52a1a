#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <vector>

// What a capture holds, in SI units. The plain structs are stored as they lie in memory, so their
// members are the file format, which docs/capture-format.md describes.

namespace impactlab::capture {

/// Bodies, shapes and joints each count up from 0, and no number is used twice.
using Id = std::uint32_t;
inline constexpr Id no_id = ~Id{0};

using Vector = std::array<float, 3>;

struct Pose {
  Vector position{};
  std::array<float, 4> orientation{0, 0, 0, 1};  ///< x y z w.
};

struct World {
  enum Flag : std::uint32_t { split_impulse = 1, tick_callback = 2 };

  Vector gravity{};
  std::uint32_t flags = split_impulse;
  std::uint32_t iterations = 10;
  std::uint32_t actions = 0;  ///< Vehicles, character controllers and the like.
};

enum class ShapeKind : std::uint32_t {
  none,  ///< Empty, soft, or too large to record.
  box,
  sphere,
  capsule,
  cylinder,
  hull,
  mesh,
  heightfield,
  plane,
  compound
};

/// With its local scaling applied.
struct Shape {
  struct Head {
    Id id = 0;
    ShapeKind kind = ShapeKind::none;
    std::int32_t bullet_type = 0;  ///< Of BroadphaseNativeTypes.
    float margin = 0;
    /// A box's sides; a round shape's radius and the height of its straight part; a height field's
    /// spacing in X and Z; a plane's normal.
    Vector size{};
    float offset = 0;           ///< A plane's, along its normal.
    std::uint32_t axis = 1;     ///< Of a capsule or a cylinder.
    std::uint32_t columns = 0;  ///< A height field's samples along X.
  };
  struct Child {
    Id shape = 0;  ///< Lower than the compound's own.
    Pose pose;
    Vector scale{1, 1, 1};
  };

  Head head;
  std::vector<Vector> points;
  std::vector<std::array<std::uint32_t, 3>> triangles;
  std::vector<float> heights;
  std::vector<Child> children;
};

/// What seldom changes about a collision object.
struct Properties {
  enum Flag : std::uint32_t {
    dynamic = 1U << 0U,
    kinematic = 1U << 1U,  ///< With neither of these it is static.
    asleep = 1U << 2U,
    never_sleeps = 1U << 3U,
    disabled = 1U << 4U,  ///< DISABLE_SIMULATION.
    trigger = 1U << 5U,   ///< CF_NO_CONTACT_RESPONSE.
    material_callback = 1U << 6U,
    anisotropic = 1U << 7U,
    character = 1U << 8U,
    link = 1U << 9U,  ///< Of a multibody.
    /// It was new and fast, and had already been through a step when it was first seen.
    arrived_flying = 1U << 10U,
    soft = 1U << 11U,  ///< Its contacts have a stiffness.
  };

  Id id = 0;
  Id shape = 0;
  std::uint32_t flags = 0;
  std::int32_t group = 0;
  std::int32_t mask = 0;
  float friction = 0;
  float restitution = 0;
  float rolling_friction = 0;
  float spinning_friction = 0;
  float ccd_threshold = 0;
  float ccd_radius = 0;
  float inverse_mass = 0;
  Vector inverse_inertia{};
  float linear_damping = 0;
  float angular_damping = 0;
  float sleep_speed = 0;
  float sleep_spin = 0;
  Vector linear_factor{1, 1, 1};
  Vector angular_factor{1, 1, 1};
  Vector gravity{};

  bool has(std::uint32_t any) const { return (flags & any) != 0; }
};

/// The pose is that of the centre of mass, which is the origin of the shape.
struct Motion {
  Id id = 0;
  Pose pose;
  Vector velocity{};
  Vector angular_velocity{};
};

/// A constraint in Bullet's own terms. A hinge turns about its frames' Z; a slider and a cone lie
/// along X, and a cone's spans are in `angular_high`.
struct Constraint {
  enum Flag : std::uint32_t {
    disabled = 1,
    reference_a = 2,
    angular_only = 4,
    clamped = 8,  ///< Its impulse is limited, as when the game drags a body with it.
  };
  /// X, Y and Z along, then about.
  using Axes = std::array<float, 6>;

  Id id = 0;
  std::int32_t bullet_type = 0;  ///< Of btTypedConstraintType.
  Id a = no_id;                  ///< Without a body, its frame is in the world.
  Id b = no_id;
  std::uint32_t flags = 0;
  Pose frame_a;
  Pose frame_b;
  Axes low{};  ///< An axis is free where low is the greater.
  Axes high{};
  Axes stiffness{};
  Axes damping{};
  std::uint32_t motors = 0;  ///< A bit for each axis that is driven.
  float motor_speed = 0;     ///< A hinge's or a slider's.
  float motor_force = 0;
  float breaking_impulse = 0;
};

/// From the btJointFeedback that the game has given a constraint.
struct Load {
  Id joint = 0;
  float force = 0;
  float torque = 0;
};

struct Contact {
  Id a = 0;
  Id b = 0;
  Vector point{};      ///< On `b`.
  Vector normal{};     ///< From `b` towards `a`.
  float distance = 0;  ///< Negative in an overlap.
  float impulse = 0;   ///< Along the normal, in the last of Bullet's steps.
};

struct Note {
  double time = 0;
  Id body = no_id;
  std::string text;
};

}  // namespace impactlab::capture
