#pragma once

namespace impactlab::robust {

/// The engine's tolerances and budgets. Lengths are in metres whatever the game's unit, and times
/// in seconds.
struct Settings {
  /// Metres per unit of the game's numbers: 0.01 for a world in centimetres.
  double length_unit = 1;

  /// The solver cuts a step into substeps no longer than this, so that stacks and joints behave
  /// alike at every step rate.
  double max_substep = 1.0 / 300;

  /// Surfaces nearer than this, plus a step's fall from rest, have contacts.
  double contact_margin = 2e-3;

  /// Contacts are made ahead of a moving body over its own thickness, or this if more. Faster
  /// movement is left to the search for the time of impact.
  double speculative_distance = 0.02;

  /// The overlap that resting bodies may keep, so that their contacts do not come and go. Thin
  /// bodies get less: a sixteenth of their thickness.
  double slop = 5e-4;

  /// Deeper overlaps are removed no faster than this, in m/s.
  double max_depenetration_speed = 1;

  /// Where iteration lets a joint open, or a contact sink, by more than this in one step, the
  /// island is solved directly instead.
  double iteration_tolerance = 2e-3;

  /// A supported body may sleep once no part of it has moved by `sleep_distance` for `sleep_time`.
  /// Small bodies get less distance: a tenth of their radius. One that lies alone on a face, all
  /// but still, needs a fifth of the time.
  double sleep_distance = 2e-3;
  double sleep_time = 0.5;

  /// A ragdoll's head would nod for ever on a joint without friction. So in a figure that lies on
  /// something and hangs from nothing, a joint that is limited in every direction has dry friction:
  /// this share of the torque that holds the lighter part out level. It may be zero.
  double limb_friction = 0.05;

  /// Likewise, a splinter that leans on a wall would rock on two perfect corners. So a slender
  /// body's corners grip as if they had this radius, or an eighth of its thickness if less. It may
  /// be zero.
  double corner_radius = 1e-3;

  // Guesses at what the game means.

  /// A kinematic body whose velocity would change by more than this from one step to the next, in
  /// m/s, was teleported, and sweeps nothing on its way. Infinity makes every jump a movement.
  double teleport_speed = 60;

  /// A collision margin up to this is taken for Bullet's need, and left out of the shape. A larger
  /// one rounds the shape by design, and is kept. Zero keeps all margins, and infinity none.
  double ignored_margin = 0.04;

  // Budgets. Each holds for one island in one step; `World::over_budget` counts those that ran out.

  /// How often a fast jointed island may look for contacts and be solved. Islands of over 128
  /// bodies get fewer, in proportion.
  int max_slices = 64;

  /// What factoring an island may cost, in products of two 6 x 6 blocks. A heap gets no more than
  /// 24 for each body.
  int max_direct_cost = 160000;

  /// Bounces between dynamic bodies that are resolved at their own times. The weaker of any more
  /// happen at the start of the step.
  int max_bounces = 32;

  /// With more fast bodies than this in each other's way, as in an explosion, only the fastest of
  /// their collisions with each other are searched for. Static and kinematic bodies always are.
  int max_fast_bodies = 96;

  /// How many bodies of about its own size a body may have contacts with. With more, it keeps the
  /// nearest sixth of that number. A flying body that more than that sixth pass too fast for
  /// contacts has none with them.
  int max_partners = 96;

  /// A body with more impacts than this waits where it is for the next step.
  int max_impacts = 256;

  bool operator==(const Settings&) const = default;
};

}  // namespace impactlab::robust
