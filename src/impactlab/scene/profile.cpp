#include "impactlab/scene/profile.hpp"

#include "impactlab/scene/fields.hpp"

namespace impactlab::scene {
namespace {

struct Switch {
  std::string_view key;
  Profile profile;  ///< The one that has it on.
  std::string_view help;
};

using enum Profile;

/// In the order of Fix.
constexpr std::array<Switch, fix_count> switches{{
    {"center_hulls", recipe, "Shifts a hull's points so that its origin is its centre of mass."},
    {"swept_sphere", recipe,
     "Bullet's CCD, with a motion threshold of the body's radius and a sphere of 0.4 of it."},
    {"blast_step", recipe,
     "One extra step of 1 ms after a blast, which flings overlapping splinters apart."},
    {"slippery_splinters", recipe, "Splinters have no friction for their first 60 ms."},
    {"kinematic_flags", recipe,
     "Kinematic bodies never sleep, and their broadphase box follows them while paused."},
    {"wake_on_set", recipe, "Wakes a body whenever its velocity is set."},
    {"roll_spheres_only", recipe, "Leaves rolling friction off every shape but spheres."},
    {"sticky_by_mass", recipe,
     "A sticky link breaks at an impulse of `sticky.strength` times the pair's mass."},
    {"continuous_collision", robust,
     "Finds impacts within a step, for every shape and with rotation."},
    {"exact_bounce", robust,
     "Bounces at the time of impact, whatever the step rate, and never adds energy."},
    {"exact_mass", robust, "The true centre of mass, inertia and principal axes of every shape."},
    {"exact_surfaces", robust, "Bodies touch where they are drawn, whatever their margin."},
    {"exact_flight", robust, "Free flight follows its parabola."},
    {"exact_spin", robust, "Fast spin turns at its full rate."},
    {"careful_sleep", robust,
     "Only bodies at rest sleep, and a push or a lost support wakes them."},
    {"smooth_meshes", robust, "Bodies slide over the inner edges of a mesh without a bump."},
    {"heavy_on_light", robust, "A light body carries a much heavier one."},
    {"round_friction", robust, "Rolling and spinning friction work apart, on every round shape."},
    {"force_breaking", robust,
     "A joint breaks at a force or torque at any step rate, and is then removed."},
    {"kinematic_contact", robust,
     "Kinematic bodies strike, carry and squeeze without flinging, and let neighbours sleep."},
    {"sticky_links", robust,
     "Sticky bodies link without a bounce or a gap, and let go at a force."},
    {"exact_rays", robust, "Rays hit from any distance and angle."},
}};

}  // namespace

bool Fixes::has(Fix fix) const {
  const auto index = static_cast<std::size_t>(fix);
  return exceptions[index].value_or(switches[index].profile == profile);
}

bool Fixes::any_cure() const {
  for (std::size_t index = 0; index < fix_count; ++index) {
    if (switches[index].profile == robust && has(static_cast<Fix>(index))) return true;
  }
  return false;
}

void describe(Fixes& fixes, Fields& fields) {
  for (std::size_t index = 0; index < fix_count; ++index) {
    const Switch& entry = switches[index];
    fields.add(fixes.exceptions[index], {.key = entry.key,
                                         .help = entry.help,
                                         .fallback = entry.profile == fixes.profile ? 1.0 : 0.0});
  }
}

}  // namespace impactlab::scene
