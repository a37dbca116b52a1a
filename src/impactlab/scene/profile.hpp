#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string_view>

namespace impactlab::scene {

struct Fields;

enum class Profile : std::uint8_t { stock, recipe, robust };

inline constexpr std::array<std::string_view, 3> profile_names{"stock", "recipe", "robust"};

/// The switches that a profile presets. With all of them off, the world is Bullet's own.
enum class Fix : std::uint8_t {
  // The usual recipes.
  center_hulls,
  swept_sphere,
  blast_step,
  slippery_splinters,
  kinematic_flags,
  wake_on_set,
  roll_spheres_only,
  sticky_by_mass,
  // The cures of impactlab::robust.
  continuous_collision,
  exact_bounce,
  exact_mass,
  exact_surfaces,
  exact_flight,
  exact_spin,
  careful_sleep,
  smooth_meshes,
  heavy_on_light,
  round_friction,
  force_breaking,
  kinematic_contact,
  sticky_links,
  exact_rays,
};

inline constexpr std::size_t fix_count = static_cast<std::size_t>(Fix::exact_rays) + 1;

/// A profile and its exceptions.
struct Fixes {
  Profile profile = Profile::robust;
  std::array<std::optional<bool>, fix_count> exceptions;

  bool has(Fix fix) const;
  /// Whether any cure is on, so that the world is an impactlab::robust one.
  bool any_cure() const;
};

void describe(Fixes& fixes, Fields& fields);

}  // namespace impactlab::scene
