#pragma once

namespace impactlab::robust {

/// The cures, each with the fault that it removes. Switching one off brings its fault back.
struct Fixes {
  /// Fault: fast bodies pass through thin ones. Cause: contacts are only looked for where a step
  /// ends. Cost: a search for the time of impact, for fast bodies only.
  bool continuous_collision = true;

  /// Fault: a bounce depends on the step rate and on where in a step the impact falls. Cause: it is
  /// applied at the start of a step, and overlap is turned into speed. Cost: the same search, for
  /// bodies that are about to bounce.
  bool exact_bounce = true;

  /// Fault: hulls, capsules and compounds turn too sluggishly, and about their origin. Cause: they
  /// get the inertia of their bounding box. Read by `Body`; costs nothing while stepping.
  bool exact_mass = true;

  /// Fault: hulls float, and boxes have rounded edges. Cause: the collision margin is part of the
  /// shape. Costs nothing.
  bool exact_surfaces = true;

  /// Fault: bodies fall too far. Cause: a step moves them at the speed that they have at its end.
  /// Costs nothing.
  bool exact_flight = true;

  /// Fault: fast spin is slowed. Cause: a step turns a body by at most 45 degrees, and the
  /// gyroscopic term loses energy. Cost: a few rotations a step for each body in free flight.
  bool exact_spin = true;

  /// Fault: drifting bodies freeze, unsupported ones hang in the air, and pushes are ignored.
  /// Cause: sleep looks at speed alone, and nothing wakes a body but a collision. Cost: one
  /// comparison a step for each sleeping body.
  bool careful_sleep = true;

  /// Fault: bodies hop on flat triangle meshes. Cause: each triangle's edges act as if it stood
  /// alone. Cost: a look at the neighbouring triangles at each edge contact.
  bool smooth_meshes = true;

  /// Fault: a heavy body sinks through a light one and stretches its joints. Cause: an iterative
  /// solver needs about as many passes as the ratio of the masses. Cost: a direct solution for
  /// islands with such ratios, and for towers, ropes and chains.
  bool heavy_on_light = true;

  /// Fault: a ball spins on the spot for ever, and rolling bodies swerve. Cause: spinning friction
  /// is tied to rolling friction, and neither follows the load. Cost: three more rows for each pair
  /// that has either.
  bool round_friction = true;

  /// Fault: a joint's strength grows with the step rate, and once broken its bodies fall through
  /// each other. Cause: breaking compares impulses, and only disables the joint. Cost: a short
  /// history of each joint's load.
  bool force_breaking = true;

  /// Fault: doors swing through thin bodies, shoot squeezed ones away, and keep their neighbours
  /// awake. Cause: a kinematic body jumps to its new pose and always counts as moving. Cost: a
  /// sweep for each moving kinematic body.
  bool kinematic_contact = true;

  /// Fault: rays miss a shape that they start close to, and hit margins. Cause: one iterative
  /// search in single precision serves all convex shapes. Costs nothing.
  bool exact_rays = true;

  bool operator==(const Fixes&) const = default;
};

}  // namespace impactlab::robust
